/* The gamma distribution. */
#include "core/distributions/common/scaled_gamma.h"

#ifdef RD_DESCRIBE
enum {
    SHAPE,
    SCALE
};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double shape = plan->arguments[SHAPE].real;
    double scale = plan->arguments[SCALE].real;
    if (shape * scale > (plan->dtype == RD_F32 ? RD_MAX_SCALEF : RD_MAX_SCALE))
        return rd_refuse_parameter(plan, SCALE,
                                   plan->dtype == RD_F32
                                       ? "in f32, shape * scale must be at most 1e36"
                                       : "shape * scale must be at most 1e306",
                                   error);
    use_gamma(plan, shape, scale);
    return RANDD_OK;
}

const rd_distribution rd_distribution_gamma = {
    .name = "gamma",
    .summary = "Gamma with mean shape * scale, by Marsaglia and Tsang's method.",
    .reach = RD_TAIL_REACH
    " A value too small for the dtype rounds to 0: over 1% of them below "
    "shape 0.0062 (f32: 0.045). Use log-gamma there." RD_SPACING("shape is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {0, 1e300},
                    .narrow_bounds = {0, RD_MAX_SCALEF}},
                   {.name = "scale",
                    .preset = 1,
                    RD_SCALE_BOUNDS,
                    .condition = "shape * scale within the same bounds"}},
    .prepare = prepare,
};
#endif
