/* The Weibull distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_WEIBULL_H
#define RD_SAMPLE_DISTRIBUTIONS_WEIBULL_H

#include <randd/sample/common/real.h>

typedef struct {
    double power;
    rd_log_scale scale;
} rd_weibull_constants;

RD_INLINE rd_choice rd_weibull_setup(rd_weibull_constants *c, rd_inputs in)
{
    double shape = in.arguments[0].real, scale = in.arguments[1].real;
    bool narrow = in.dtype == RD_F32;
    c->power = 1 / shape;
    c->scale = rd_log_scale_of(scale);
    if (rd_fma(rd_log(37), c->power, c->scale.log) > rd_log(narrow ? 1e38 : 1e308))
        return rd_refuse("scale", narrow ? "in f32, scale * 37^(1 / shape) must be at most 1e38"
                                         : "scale * 37^(1 / shape) must be at most 1e308");
    /* From shape 1 the power cannot underflow, and adding log(scale) would round its bits away. */
    if (shape >= 1) {
        c->scale.factor = scale;
        c->scale.log = 0;
    }
    return rd_choose(0);
}

RD_INLINE rd_result rd_weibull_invert(const rd_weibull_constants *c, double u)
{
    return rd_real(rd_scaled_exp(rd_mul(rd_log(rd_exponential_quantile(u)), c->power), c->scale));
}

RD_INLINE rd_result rd_weibull_attempt(const rd_weibull_constants *c, rd_attempt a)
{
    return rd_weibull_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_weibull_reach(const rd_argument *a)
{
    return rd_reach_of(0, rd_mul(a[1].real, rd_exp(rd_log(RD_EXPONENTIAL_REACH) / a[0].real)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_weibull_distribution = {
    .name = "weibull",
    .summary = "Weibull: scale times an exponential to the power 1 / shape.",
    .reach = RD_TAIL_REACH
    " A value too small for the dtype rounds to 0." RD_SPACING("shape is above 1e13 (f32: 1e6)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {0.006, 1e300},
                    .narrow_bounds = {0.042, 1e300}},
                   {.name = "scale",
                    .default_value = 1,
                    RD_SCALE_BOUNDS,
                    .condition = "scale * 37^(1 / shape) at most 1e308 (f32: 1e38)"}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
