/* The Rayleigh distribution, by inversion. */
#include "core/distributions/common/real.h"

RD_INLINE double rayleigh_quantile(const double *scale, double u)
{
    return *scale * rd_sqrt(2 * rd_exponential_quantile(u));
}

RD_INVERT(rayleigh, double)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, rayleigh, double, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    *RD_USE_REAL(plan, rayleigh) = plan->arguments[0].real;
    return RANDD_OK;
}

const rd_distribution rd_distribution_rayleigh = {
    .name = "rayleigh",
    .summary = "Rayleigh with mode scale.",
    .reach = RD_TAIL_REACH " Values run from 1.5e-8 to 8.5 scales.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "scale", .preset = 1, RD_SCALE_BOUNDS}},
    .prepare = prepare,
};
#endif
