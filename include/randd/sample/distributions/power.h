/* The power distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_POWER_H
#define RD_SAMPLE_DISTRIBUTIONS_POWER_H

#include <randd/sample/common/real.h>

typedef struct {
    double exponent; /* 1 / shape */
} rd_power_constants;

RD_INLINE rd_choice rd_power_setup(rd_power_constants *c, rd_inputs in)
{
    c->exponent = 1 / in.arguments[0].real;
    return rd_choose(0);
}

RD_INLINE rd_result rd_power_invert(const rd_power_constants *c, double u)
{
    return rd_real(rd_exp(rd_mul(rd_log(u), c->exponent)));
}

RD_INLINE rd_result rd_power_attempt(const rd_power_constants *c, rd_attempt a)
{
    return rd_power_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

/* Every dtype has both ends, so rounding cannot pass them. */
RD_INLINE rd_reach rd_power_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_of(0, 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_power_distribution = {
    .name = "power",
    .summary = "The power distribution, whose density from 0 to 1 is shape x^(shape - 1).",
    .reach = RD_TAIL_REACH
    " Values can round to either end." RD_SPACING("shape is above 1e13 (f32: 1e6)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "shape", .required = true, .bounds = {1e-300, 1e300}}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
