/* The Pareto distribution of the second kind (Lomax), by inversion. */
#include "core/distributions/common/real.h"

RD_INLINE double pareto_quantile(const double *power, double u)
{
    return rd_expm1(rd_exponential_quantile(u) * *power);
}

RD_INVERT(pareto, double)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, pareto, double, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    *RD_USE_REAL(plan, pareto) = 1 / plan->arguments[0].real;
    return RANDD_OK;
}

const rd_distribution rd_distribution_pareto = {
    .name = "pareto",
    .summary = "Pareto in NumPy's form, which starts at 0: add 1 for the classical one.",
    .reach = RD_TAIL_REACH " No shape in range can overflow.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {0.06, 1e280},
                    .narrow_bounds = {0.42, 1e20}}},
    .prepare = prepare,
};
#endif
