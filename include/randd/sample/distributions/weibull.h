/* The Weibull distribution, by inversion. */
#include "core/distributions/common/real.h"

typedef struct {
    double power;
    rd_log_scale scale;
} weibull_constants;

RD_INLINE double weibull_quantile(const weibull_constants *c, double u)
{
    return rd_scaled_exp(rd_log(rd_exponential_quantile(u)) * c->power, c->scale);
}

RD_INVERT(weibull, weibull_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_BOTH_DTYPES(DIRECT, weibull, weibull_constants, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    SHAPE,
    SCALE
};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double shape = plan->arguments[SHAPE].real;
    double scale = plan->arguments[SCALE].real;
    weibull_constants c = {1 / shape, rd_log_scale_of(scale)};
    if (rd_fma(rd_log(37), c.power, c.scale.log) > rd_log(plan->dtype == RD_F32 ? 1e38 : 1e308))
        return rd_refuse_parameter(plan, SCALE,
                                   plan->dtype == RD_F32
                                       ? "in f32, scale * 37^(1 / shape) must be at most 1e38"
                                       : "scale * 37^(1 / shape) must be at most 1e308",
                                   error);
    /* From shape 1 the power cannot underflow, and adding log(scale) would round its bits away. */
    if (shape >= 1)
        c.scale = (rd_log_scale){.factor = scale};
    *RD_USE_REAL(plan, weibull) = c;
    return RANDD_OK;
}

const rd_distribution rd_distribution_weibull = {
    .name = "weibull",
    .summary = "Weibull: scale times an exponential to the power 1 / shape.",
    .reach = RD_TAIL_REACH
    " A value too small for the dtype rounds to 0." RD_SPACING("shape is above 1e13 (f32: 1e6)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {0.006, 1e300},
                    .narrow_bounds = {0.042, 1e300}},
                   {.name = "scale",
                    .preset = 1,
                    RD_SCALE_BOUNDS,
                    .condition = "scale * 37^(1 / shape) at most 1e308 (f32: 1e38)"}},
    .prepare = prepare,
};
#endif
