/* The noncentral chi-square distribution. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_NONCENTRAL_CHI_SQUARE_H
#define RD_SAMPLE_DISTRIBUTIONS_NONCENTRAL_CHI_SQUARE_H

#include <randd/sample/common/noncentral.h>

typedef rd_noncentral rd_noncentral_chi_square_constants;

RD_INLINE rd_choice rd_noncentral_chi_square_setup(rd_noncentral_chi_square_constants *c,
                                                   rd_inputs in)
{
    double df = in.arguments[0].real;
    *c = rd_noncentral_of(df, in.arguments[1].real, df >= 3);
    return rd_choose(df >= 3 ? RD_NONCENTRAL_PLAIN : RD_NONCENTRAL_GENERAL);
}

RD_INLINE rd_result rd_noncentral_chi_square_attempt(const rd_noncentral_chi_square_constants *c,
                                                     rd_attempt a)
{
    double x[2];
    bool accepted = rd_gamma_attempt_with_normal(&c->shape, a.w, rd_may_branch(a), x);
    if (a.variant == RD_NONCENTRAL_PLAIN)
        return rd_accept_if(accepted, rd_real(rd_fma(2, x[0], rd_noncentral_plain_part(c, x[1]))));
    double boost = rd_exp(rd_gamma_log_boost(&c->shape, a.w + 10));
    return rd_accept_if(accepted,
                        rd_real(rd_fma(2 * x[0], boost, rd_noncentral_general_part(c, a.w + 4))));
}

RD_INLINE rd_result rd_noncentral_chi_square_fallback(const rd_noncentral_chi_square_constants *c,
                                                      uint32_t variant)
{
    (void)variant;
    return rd_real(rd_fma(2, c->shape.d, c->nonc));
}

RD_INLINE rd_reach rd_noncentral_chi_square_reach(const rd_argument *a)
{
    double radius = rd_sqrt(a[1].real) + RD_NORMAL_REACH;
    return rd_reach_of(0, rd_fma(radius, radius, 2 * rd_greatest_gamma(rd_mul(a[0].real, 0.5))));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_noncentral_chi_square_distribution = {
    .name = "noncentral-chi-square",
    .summary = "Noncentral chi-square with df degrees of freedom, which need not be whole, and "
               "mean df + nonc.",
    .reach = RD_TAIL_REACH " A value too small for the dtype rounds to 0, as many do if both df "
                           "and nonc are small." RD_SPACING("df + nonc is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "df",
                    .required = true,
                    .bounds = {DBL_TRUE_MIN, 1e300},
                    .narrow_bounds = {DBL_TRUE_MIN, RD_MAX_SCALEF}},
                   {.name = "nonc",
                    .required = true,
                    .bounds = {0, 1e300},
                    .narrow_bounds = {0, RD_MAX_SCALEF}}},
    .variants = {[RD_NONCENTRAL_PLAIN] = {.kind = RD_REJECTING, .words = 4, .elements = 1},
                 [RD_NONCENTRAL_GENERAL] = {.kind = RD_REJECTING, .words = 12, .elements = 1}},
};
#endif

#endif
