/* Gamma with shape df / 2 and scale 2. */
#include "core/distributions/common/scaled_gamma.h"

#ifdef RD_DESCRIBE
static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    use_gamma(plan, plan->arguments[0].real / 2, 2);
    return RANDD_OK;
}

const rd_distribution rd_distribution_chi_square = {
    .name = "chi-square",
    .summary = "Chi-square with df degrees of freedom, which need not be whole.",
    .reach = RD_TAIL_REACH " A value too small for the dtype rounds to 0: over 1% of them below df "
                           "0.013 (f32: 0.089)." RD_SPACING("df is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "df",
                    .required = true,
                    .bounds = {DBL_TRUE_MIN, 1e300},
                    .narrow_bounds = {DBL_TRUE_MIN, RD_MAX_SCALEF}}},
    .prepare = prepare,
};
#endif
