/* x / (x + y) for gamma variates x and y. */
#include "core/distributions/common/real.h"
#include "core/math/gamma.h"

typedef struct {
    rd_gamma_shape a, b;
} beta_constants;

/* From the smaller share, so that values near 1 are rounded once. */
RD_INLINE double beta_share(double x, double y)
{
    double smaller = rd_min(x, y) / (x + y);
    return rd_select(x < y, smaller, 1 - smaller);
}

RD_INLINE bool beta_f64(const beta_constants *c, const uint32_t *w, double *out)
{
    double gammas[2];
    bool accepted = rd_gamma_attempt_two(&c->a, &c->b, w, gammas);
    out[0] = beta_share(gammas[0], gammas[1]);
    return accepted;
}

RD_INLINE void beta_f64_give_up(const beta_constants *c, double *out)
{
    out[0] = beta_share(c->a.d, c->b.d);
}

/* Only the ratio of the boosts matters. Applied to the side it shrinks, it cannot give 0 / 0. */
RD_INLINE bool boosted_beta_f64(const beta_constants *c, const uint32_t *w, double *out)
{
    double gammas[2];
    bool accepted = rd_gamma_attempt_two(&c->a, &c->b, w, gammas);
    double log_ratio = rd_gamma_log_boost(&c->a, w + 4) - rd_gamma_log_boost(&c->b, w + 6);
    double shrink = rd_exp(-rd_abs(log_ratio));
    out[0] = beta_share(gammas[0] * rd_select(log_ratio < 0, shrink, 1),
                        gammas[1] * rd_select(log_ratio < 0, 1, shrink));
    return accepted;
}

#define boosted_beta_f64_give_up beta_f64_give_up

RD_ROUND_REJECTING(beta, beta_constants, 1)
RD_ROUND_REJECTING(boosted_beta, beta_constants, 1)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)            \
    RD_BOTH_DTYPES(REJECTING, beta, beta_constants, 4, 1) \
    RD_BOTH_DTYPES(REJECTING, boosted_beta, beta_constants, 8, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double a = plan->arguments[0].real;
    double b = plan->arguments[1].real;
    *(a < 1 || b < 1 ? RD_USE_REAL(plan, boosted_beta) : RD_USE_REAL(plan, beta)) =
        (beta_constants){rd_gamma_shape_of(a), rd_gamma_shape_of(b)};
    return RANDD_OK;
}

const rd_distribution rd_distribution_beta = {
    .name = "beta",
    .summary = "Beta with mean a / (a + b).",
    .reach = RD_TAIL_REACH " With small shapes, values round to 0 and 1." RD_SPACING(
        "a (a + b) / b is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "a", .required = true, .bounds = {1e-300, 1e300}},
                   {.name = "b", .required = true, .bounds = {1e-300, 1e300}}},
    .prepare = prepare,
};
#endif
