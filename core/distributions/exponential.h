/* The exponential distribution, by inversion. */
#include "core/distributions/common/real.h"

RD_INLINE void exponential_f64(const double *scale, const uint32_t *w, double *out)
{
    out[0] = *scale * rd_exponential_quantile(rd_uniform_open(w[0], w[1]));
}

/* 1 - u has lost the low bits of a small u, so there the logarithm is taken from u itself. */
RD_INLINE void exponential_f32(const float *half_scale, const uint32_t *w, float *out)
{
    rd_splitf split = rd_splitf_of(rd_uniform_closedf(~w[0]));
    split.fraction = rd_selectf(split.exponent == 0, -rd_uniform_closedf(w[0]), split.fraction);
    out[0] = *half_scale * rd_minus_two_log_of_splitf(split);
}

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)    \
    DIRECT(exponential_f64, double, double, 2, 1) \
    DIRECT(exponential_f32, float, float, 1, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    if (plan->dtype == RD_F32)
        *RD_USE(plan, exponential_f32) = (float)(plan->arguments[0].real / 2);
    else
        *RD_USE(plan, exponential_f64) = plan->arguments[0].real;
    return RANDD_OK;
}

const rd_distribution rd_distribution_exponential = {
    .name = "exponential",
    .summary = "Exponential with mean scale.",
    .reach = "From 1.1e-16 to 36.7 scales; in f32, from 1.2e-10 (mrg32k3a: 3.5e-10) to 22.8.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "scale", .preset = 1, RD_SCALE_BOUNDS}},
    .prepare = prepare,
};
#endif
