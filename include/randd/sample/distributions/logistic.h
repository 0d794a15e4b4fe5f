/* The logistic distribution, by inversion. */
#include "core/distributions/common/real.h"

RD_INLINE double logistic_quantile(const rd_placement *c, double u)
{
    return rd_place(c, rd_log(u / (1 - u)));
}

RD_INVERT(logistic, rd_placement)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, logistic, rd_placement, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    *RD_USE_REAL(plan, logistic) = rd_placement_of(plan);
    return RANDD_OK;
}

const rd_distribution rd_distribution_logistic = {
    .name = "logistic",
    .summary = "Logistic with mean loc.",
    .reach = RD_TAIL_REACH " Values end 36.7 scales from loc." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "loc", RD_LOCATION_BOUNDS},
                   {.name = "scale", .preset = 1, RD_SCALE_BOUNDS}},
    .prepare = prepare,
};
#endif
