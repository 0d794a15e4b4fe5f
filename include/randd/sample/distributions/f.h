/* The ratio of two gamma variates, each over its shape. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_F_H
#define RD_SAMPLE_DISTRIBUTIONS_F_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/gamma.h>

enum {
    RD_F_PLAIN,
    RD_F_BOOSTED
};

typedef struct {
    rd_gamma_shape above, below;
    double per_above, per_below; /* 1 / shape */
    double largest;
} rd_f_constants;

RD_INLINE rd_choice rd_f_setup(rd_f_constants *c, rd_inputs in)
{
    double above = rd_mul(in.arguments[0].real, 0.5), below = rd_mul(in.arguments[1].real, 0.5);
    c->above = rd_gamma_shape_of(above);
    c->below = rd_gamma_shape_of(below);
    c->per_above = 1 / above;
    c->per_below = 1 / below;
    c->largest = in.dtype == RD_F32 ? RD_F32_MAX : RD_F64_MAX;
    return rd_choose(above < 1 || below < 1 ? RD_F_BOOSTED : RD_F_PLAIN);
}

RD_INLINE rd_result rd_f_attempt(const rd_f_constants *c, rd_attempt a)
{
    double x[2];
    bool accepted = rd_gamma_attempt_two(&c->above, &c->below, a.w, rd_may_branch(a), x);
    double ratio = rd_mul(x[0], c->per_above) / rd_mul(x[1], c->per_below);
    if (a.variant == RD_F_BOOSTED) {
        double log_boost =
            rd_gamma_log_boost(&c->above, a.w + 4) - rd_gamma_log_boost(&c->below, a.w + 6);
        ratio = rd_min(rd_mul(ratio, rd_exp(log_boost)), c->largest);
    }
    return rd_accept_if(accepted, rd_real(ratio));
}

RD_INLINE rd_result rd_f_fallback(const rd_f_constants *c, uint32_t variant)
{
    (void)c, (void)variant;
    return rd_real(1);
}

RD_INLINE rd_reach rd_f_reach(const rd_argument *a)
{
    /* For any s up to dfden / 2, P(F > x) is at most (e (1 + 2 s / dfnum) / x)^s. */
    double s = rd_min(rd_mul(a[1].real, 0.5), 37);
    return rd_reach_of(0, rd_mul(1 + 2 * s / a[0].real, rd_exp(1 + 37 / s)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_f_distribution = {
    .name = "f",
    .summary = "Fisher's F with dfnum and dfden degrees of freedom.",
    .reach = RD_TAIL_REACH " A value too small for the dtype rounds to 0; fewer than 1e-16 are too "
                           "large, and give its largest number." RD_SPACING(
                               "both dfnum and dfden are above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "dfnum", .required = true, .bounds = {1e-100, 1e300}},
                   {.name = "dfden",
                    .required = true,
                    .bounds = {0.11, 1e300},
                    .narrow_bounds = {0.85, 1e300}}},
    .variants = {[RD_F_PLAIN] = {.kind = RD_REJECTING, .words = 4, .elements = 1},
                 [RD_F_BOOSTED] = {.kind = RD_REJECTING, .words = 8, .elements = 1}},
};
#endif

#endif
