/* The Gumbel distribution, by inversion. */
#include "core/distributions/common/real.h"

RD_INLINE double gumbel_quantile(const rd_placement *c, double u)
{
    return rd_place(c, -rd_log(-rd_log(u)));
}

RD_INVERT(gumbel, rd_placement)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, gumbel, rd_placement, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    *RD_USE_REAL(plan, gumbel) = rd_placement_of(plan);
    return RANDD_OK;
}

const rd_distribution rd_distribution_gumbel = {
    .name = "gumbel",
    .summary = "Gumbel, the law of maxima, with mode loc.",
    .reach = RD_TAIL_REACH " Values end 3.6 scales below loc and 36.7 above." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "loc", RD_LOCATION_BOUNDS},
                   {.name = "scale", .preset = 1, RD_SCALE_BOUNDS}},
    .prepare = prepare,
};
#endif
