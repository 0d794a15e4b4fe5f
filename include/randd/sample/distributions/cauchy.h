/* The Cauchy distribution, by inversion. */
#include "core/distributions/common/real.h"
#include "core/math/trig.h"

RD_INLINE double cauchy_quantile(const rd_placement *c, double u)
{
    rd_direction direction = rd_sincospi(u - 0.5);
    return rd_place(c, direction.sine / direction.cosine);
}

RD_INVERT(cauchy, rd_placement)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, cauchy, rd_placement, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    *RD_USE_REAL(plan, cauchy) = rd_placement_of(plan);
    return RANDD_OK;
}

const rd_distribution rd_distribution_cauchy = {
    .name = "cauchy",
    .summary = "Cauchy with median loc and quartiles at one scale from it.",
    .reach = RD_TAIL_REACH " Values end 2.8e15 scales from loc." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters =
        {{.name = "loc", RD_LOCATION_BOUNDS},
         {.name = "scale", .preset = 1, .bounds = {0, 1e291}, .narrow_bounds = {0, 1e22}}},
    .prepare = prepare,
};
#endif
