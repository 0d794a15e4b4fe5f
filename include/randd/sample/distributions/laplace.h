/* The Laplace distribution, by inversion. */
#include "core/distributions/common/real.h"

RD_INLINE double laplace_quantile(const rd_placement *c, double u)
{
    double size = rd_exponential_quantile(2 * rd_abs(u - 0.5));
    return rd_place(c, rd_flip_sign(size, rd_bits(u - 0.5)));
}

RD_INVERT(laplace, rd_placement)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, laplace, rd_placement, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    *RD_USE_REAL(plan, laplace) = rd_placement_of(plan);
    return RANDD_OK;
}

const rd_distribution rd_distribution_laplace = {
    .name = "laplace",
    .summary = "Laplace: an exponential of this scale on either side of loc.",
    .reach = RD_TAIL_REACH " Values end 36 scales from loc." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "loc", RD_LOCATION_BOUNDS},
                   {.name = "scale", .preset = 1, RD_SCALE_BOUNDS}},
    .prepare = prepare,
};
#endif
