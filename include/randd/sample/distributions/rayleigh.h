/* The Rayleigh distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_RAYLEIGH_H
#define RD_SAMPLE_DISTRIBUTIONS_RAYLEIGH_H

#include <randd/sample/common/real.h>

typedef struct {
    double scale;
} rd_rayleigh_constants;

RD_INLINE rd_choice rd_rayleigh_setup(rd_rayleigh_constants *c, rd_inputs in)
{
    c->scale = in.arguments[0].real;
    return rd_choose(0);
}

RD_INLINE rd_result rd_rayleigh_invert(const rd_rayleigh_constants *c, double u)
{
    return rd_real(rd_mul(c->scale, rd_sqrt(2 * rd_exponential_quantile(u))));
}

RD_INLINE rd_result rd_rayleigh_attempt(const rd_rayleigh_constants *c, rd_attempt a)
{
    return rd_rayleigh_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_rayleigh_reach(const rd_argument *a)
{
    return rd_reach_of(0, rd_mul(8.58, a[0].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_rayleigh_distribution = {
    .name = "rayleigh",
    .summary = "Rayleigh with mode scale.",
    .reach = RD_TAIL_REACH " Values run from 1.5e-8 to 8.5 scales.",
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "scale", .default_value = 1, RD_SCALE_BOUNDS}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
