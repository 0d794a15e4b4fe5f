/* x / (x + y) for gamma variates x and y. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_BETA_H
#define RD_SAMPLE_DISTRIBUTIONS_BETA_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/gamma.h>

enum {
    RD_BETA_PLAIN,
    RD_BETA_BOOSTED
};

typedef struct {
    rd_gamma_shape a, b;
} rd_beta_constants;

RD_INLINE rd_choice rd_beta_setup(rd_beta_constants *c, rd_inputs in)
{
    double a = in.arguments[0].real, b = in.arguments[1].real;
    c->a = rd_gamma_shape_of(a);
    c->b = rd_gamma_shape_of(b);
    return rd_choose(a < 1 || b < 1 ? RD_BETA_BOOSTED : RD_BETA_PLAIN);
}

/* From the smaller share, so that values near 1 are rounded once. */
RD_INLINE double rd_beta_share(double x, double y)
{
    double smaller = rd_min(x, y) / (x + y);
    return rd_select(x < y, smaller, 1 - smaller);
}

RD_INLINE rd_result rd_beta_attempt(const rd_beta_constants *c, rd_attempt a)
{
    double x[2];
    bool accepted = rd_gamma_attempt_two(&c->a, &c->b, a.w, rd_may_branch(a), x);
    if (a.variant == RD_BETA_BOOSTED) {
        /* Only the boosts' ratio matters. Applied to the side it shrinks, it cannot give 0 / 0. */
        double log_ratio = rd_gamma_log_boost(&c->a, a.w + 4) - rd_gamma_log_boost(&c->b, a.w + 6);
        double shrink = rd_exp(-rd_abs(log_ratio));
        x[0] = rd_mul(x[0], rd_select(log_ratio < 0, shrink, 1));
        x[1] = rd_mul(x[1], rd_select(log_ratio < 0, 1, shrink));
    }
    return rd_accept_if(accepted, rd_real(rd_beta_share(x[0], x[1])));
}

RD_INLINE rd_result rd_beta_fallback(const rd_beta_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_real(rd_beta_share(c->a.d, c->b.d));
}

RD_INLINE rd_reach rd_beta_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_of(0, 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_beta_distribution = {
    .name = "beta",
    .summary = "Beta with mean a / (a + b).",
    .reach = RD_TAIL_REACH " With small shapes, values round to 0 and 1." RD_SPACING(
        "a (a + b) / b is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "a", .required = true, .bounds = {1e-300, 1e300}},
                   {.name = "b", .required = true, .bounds = {1e-300, 1e300}}},
    .variants = {[RD_BETA_PLAIN] = {.kind = RD_REJECTING, .words = 4, .elements = 1},
                 [RD_BETA_BOOSTED] = {.kind = RD_REJECTING, .words = 8, .elements = 1}},
};
#endif

#endif
