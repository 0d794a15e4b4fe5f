/* A noncentral chi-square variate over a central one, each divided by its degrees of freedom. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_NONCENTRAL_F_H
#define RD_SAMPLE_DISTRIBUTIONS_NONCENTRAL_F_H

#include <randd/sample/common/noncentral.h>

typedef struct {
    rd_noncentral above;
    rd_gamma_shape below;
    double per_above, per_below; /* 1 / dfnum and 2 / dfden */
    double largest;
} rd_noncentral_f_constants;

/* For any s up to dfden / 2, P(F > x) is at most (e m / x)^s, where m^s bounds the numerator's s-th
 * moment. This is the x that makes it 1e-16. */
RD_INLINE double rd_noncentral_f_bound(double m, double s)
{
    return rd_mul(m, rd_exp(1 + 37 / s));
}

RD_INLINE rd_choice rd_noncentral_f_setup(rd_noncentral_f_constants *c, rd_inputs in)
{
    double dfnum = in.arguments[0].real, nonc = in.arguments[2].real;
    double below = rd_mul(in.arguments[1].real, 0.5);
    bool is_plain = (dfnum >= 3) & (below >= 1), narrow = in.dtype == RD_F32;
    c->above = rd_noncentral_of(dfnum, nonc, is_plain);
    c->below = rd_gamma_shape_of(below);
    c->per_above = 1 / dfnum;
    c->per_below = 1 / below;
    c->largest = narrow ? RD_F32_MAX : RD_F64_MAX;
    /* Up to s = 1, the mean will do as m. */
    if (rd_noncentral_f_bound(rd_fma(nonc, c->per_above, 1), rd_min(below, 1)) > c->largest)
        return rd_refuse(
            "nonc",
            narrow ? "in f32, (1 + nonc / dfnum) exp(1 + 74 / min(dfden, 2)) must be below 2^128"
                   : "(1 + nonc / dfnum) exp(1 + 74 / min(dfden, 2)) must be below 2^1024");
    return rd_choose(is_plain ? RD_NONCENTRAL_PLAIN : RD_NONCENTRAL_GENERAL);
}

RD_INLINE rd_result rd_noncentral_f_attempt(const rd_noncentral_f_constants *c, rd_attempt a)
{
    double x[2];
    bool accepted = rd_gamma_attempt_two(&c->above.shape, &c->below, a.w, rd_may_branch(a), x);
    double scale = c->per_above / rd_mul(x[1], c->per_below), ratio;
    if (a.variant == RD_NONCENTRAL_PLAIN) {
        double z[2];
        rd_nonzero_normals(a.w + 4, z);
        ratio = rd_mul(rd_fma(2, x[0], rd_noncentral_plain_part(&c->above, z[0])), scale);
    } else {
        /* Each term is boosted last, and the first by its root twice, since the numerator or a
         * boost can underflow where the ratio does not. */
        double log_below = rd_gamma_log_boost(&c->below, a.w + 12);
        double root =
            rd_exp(rd_mul(rd_gamma_log_boost(&c->above.shape, a.w + 10) - log_below, 0.5));
        double part = rd_mul(rd_noncentral_general_part(&c->above, a.w + 4), scale);
        ratio =
            rd_fma(rd_mul(rd_mul(2 * x[0], scale), root), root, rd_mul(part, rd_exp(-log_below)));
    }
    return rd_accept_if(accepted, rd_real(rd_min(ratio, c->largest)));
}

RD_INLINE rd_result rd_noncentral_f_fallback(const rd_noncentral_f_constants *c, uint32_t variant)
{
    (void)c, (void)variant;
    return rd_real(1);
}

/* The numerator's cumulants are below those of a gamma variate with its mean and scale 4. */
RD_INLINE rd_reach rd_noncentral_f_reach(const rd_argument *a)
{
    double s = rd_min(rd_mul(a[1].real, 0.5), 37);
    return rd_reach_of(0, rd_noncentral_f_bound(1 + rd_fma(4, s, a[2].real) / a[0].real, s));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_noncentral_f_distribution = {
    .name = "noncentral-f",
    .summary = "Noncentral F with dfnum and dfden degrees of freedom, whose numerator has the "
               "noncentrality nonc.",
    .reach = RD_TAIL_REACH " A value too small for the dtype rounds to 0; fewer than 1e-16 are too "
                           "large, and give its largest number." RD_SPACING(
                               "both dfnum + nonc and dfden are above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "dfnum", .required = true, .bounds = {1e-100, 1e300}},
                   {.name = "dfden",
                    .required = true,
                    .bounds = {0.11, 1e300},
                    .narrow_bounds = {0.85, 1e300}},
                   {.name = "nonc",
                    .required = true,
                    .bounds = {0, 1e300},
                    .condition = "(1 + nonc / dfnum) exp(1 + 74 / min(dfden, 2)) below 2^1024 "
                                 "(f32: 2^128)"}},
    .variants = {[RD_NONCENTRAL_PLAIN] = {.kind = RD_REJECTING, .words = 8, .elements = 1},
                 [RD_NONCENTRAL_GENERAL] = {.kind = RD_REJECTING, .words = 16, .elements = 1}},
};
#endif

#endif
