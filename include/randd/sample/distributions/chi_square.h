/* Gamma with shape df / 2 and scale 2. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_CHI_SQUARE_H
#define RD_SAMPLE_DISTRIBUTIONS_CHI_SQUARE_H

#include <randd/sample/distributions/gamma.h>

typedef rd_gamma_constants rd_chi_square_constants;

RD_INLINE rd_choice rd_chi_square_setup(rd_chi_square_constants *c, rd_inputs in)
{
    return rd_gamma_setup_unchecked(c, in, rd_mul(in.arguments[0].real, 0.5), 2);
}

RD_INLINE rd_result rd_chi_square_attempt(const rd_chi_square_constants *c, rd_attempt a)
{
    return rd_gamma_attempt(c, a);
}

RD_INLINE rd_result rd_chi_square_fallback(const rd_chi_square_constants *c, uint32_t variant)
{
    return rd_gamma_fallback(c, variant);
}

RD_INLINE rd_reach rd_chi_square_reach(const rd_argument *a)
{
    return rd_reach_of(0, 2 * rd_greatest_gamma(rd_mul(a[0].real, 0.5)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_chi_square_distribution = {
    .name = "chi-square",
    .summary = "Chi-square with df degrees of freedom, which need not be whole.",
    .reach = RD_TAIL_REACH " A value too small for the dtype rounds to 0: over 1% of them below df "
                           "0.013 (f32: 0.089)." RD_SPACING("df is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "df",
                    .required = true,
                    .bounds = {DBL_TRUE_MIN, 1e300},
                    .narrow_bounds = {DBL_TRUE_MIN, RD_MAX_SCALEF}}},
    .variants = RD_GAMMA_VARIANTS,
};
#endif

#endif
