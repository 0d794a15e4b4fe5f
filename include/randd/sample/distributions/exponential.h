/* The exponential distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_EXPONENTIAL_H
#define RD_SAMPLE_DISTRIBUTIONS_EXPONENTIAL_H

#include <randd/sample/common/real.h>

enum {
    RD_EXPONENTIAL_F64,
    RD_EXPONENTIAL_F32
};

typedef struct {
    double scale;
    float half_scale;
} rd_exponential_constants;

RD_INLINE rd_choice rd_exponential_setup(rd_exponential_constants *c, rd_inputs in)
{
    c->scale = in.arguments[0].real;
    if (in.dtype != RD_F32)
        return rd_choose(RD_EXPONENTIAL_F64);
    c->half_scale = rd_narrow(rd_mul(c->scale, 0.5));
    return rd_choose(RD_EXPONENTIAL_F32);
}

RD_INLINE rd_result rd_exponential_invert(const rd_exponential_constants *c, double u)
{
    return rd_real(rd_mul(c->scale, rd_exponential_quantile(u)));
}

RD_INLINE rd_result rd_exponential_attempt(const rd_exponential_constants *c, rd_attempt a)
{
    if (a.variant == RD_EXPONENTIAL_F64)
        return rd_exponential_invert(c, rd_uniform_open(a.w[0], a.w[1]));
    /* 1 - u has lost the low bits of a small u, so there the logarithm is taken from u itself. */
    rd_splitf split = rd_splitf_of(rd_uniform_closedf(~a.w[0]));
    split.fraction = rd_selectf(split.exponent == 0, -rd_uniform_closedf(a.w[0]), split.fraction);
    return rd_float(rd_mulf(c->half_scale, rd_minus_two_log_of_splitf(split)));
}

RD_INLINE rd_reach rd_exponential_reach(const rd_argument *a)
{
    return rd_reach_of(0, rd_mul(22.9, a[0].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_exponential_distribution = {
    .name = "exponential",
    .summary = "Exponential with mean scale.",
    .reach = "From 1.1e-16 to 36.7 scales; in f32, from 1.2e-10 (mrg32k3a: 3.5e-10) to 22.8.",
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "scale", .default_value = 1, RD_SCALE_BOUNDS}},
    .variants = {[RD_EXPONENTIAL_F64] = {.words = 2, .elements = 1, .bytes = 8},
                 [RD_EXPONENTIAL_F32] = {.words = 1, .elements = 1, .bytes = 4}},
};
#endif

#endif
