/* Negative binomial counts: by inversion where they stay small, else by rejection from n = 1, where
 * the law is log-concave, and as a mixture of geometric counts below that. */
#include "core/distributions/common/hat.h"
#include "core/distributions/common/inversion.h"
#include "core/math/saddle.h"

typedef struct {
    rd_hat hat;
    double p, inverse_p, inverse_q;
    double earlier;                   /* n - 1, the successes before the last */
    double earlier_q, earlier_q_rest; /* that times 1 - p, and what rounding took from it */
} concave_constants;

/* The binomial probability of k failures among the trials before the last. */
RD_INLINE double concave_log_weight(const void *constants, double k)
{
    const concave_constants *c = (const concave_constants *)constants;
    double total = c->earlier + (k + 1);
    double inverse_total = 1 / total;
    double excess = rd_fma(k + 1, c->p, -c->earlier_q) - c->earlier_q_rest;
    double successes = rd_deviance_of(c->earlier, -excess, inverse_total * c->inverse_p).value;
    return rd_poisson_term(k + 1, excess, inverse_total * c->inverse_q) +
           (rd_stirling_error(total) - successes);
}

RD_INLINE bool concave(const concave_constants *c, const uint32_t *w, double *count)
{
    rd_proposal proposal = rd_hat_propose(&c->hat, w);
    *count = proposal.count;
    return (proposal.count >= 0) & (concave_log_weight(c, proposal.count) > proposal.threshold);
}

typedef struct {
    double inverse_n, inverse_rest; /* of n and 1 - n */
    double odds;                    /* p / (1 - p) */
    double mode;
} mixed_constants;

/* A gamma(n) rate is an exponential times a beta(n, 1 - n), so the count is geometric with mean
 * beta / odds. Only Johnk's method for the beta rejects, and at least pi / 4 of attempts pass. */
RD_INLINE bool mixed(const mixed_constants *c, const uint32_t *w, double *count)
{
    double x = rd_exp(rd_max(rd_log(rd_uniform_open(w[0], w[1])) * c->inverse_n, -600));
    double y = rd_exp(rd_max(rd_log(rd_uniform_open(w[2], w[3])) * c->inverse_rest, -600));
    *count = floor(-rd_log(rd_uniform_fine(w + 4)) / rd_log1p(c->odds * (x + y) / x));
    return x + y <= 1;
}

RD_REJECTING_WIDTHS(concave, concave_constants, hat.mode)
RD_REJECTING_WIDTHS(mixed, mixed_constants, mode)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)          \
    RD_INVERSION_SAMPLERS(DIRECT)                       \
    RD_WIDTHS(REJECTING, concave, concave_constants, 4) \
    RD_WIDTHS(REJECTING, mixed, mixed_constants, 8)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    N,
    P
};

static void prepare_concave(rd_plan *plan, double n, double p)
{
    double q = 1 - p;
    concave_constants *c = RD_USE_WIDTH(plan, concave);
    c->p = p;
    c->inverse_p = 1 / p;
    c->inverse_q = 1 / q;
    c->earlier = n - 1;
    c->earlier_q = rd_fma(c->earlier, -p, c->earlier);
    /* Either q or this difference is exact. */
    c->earlier_q_rest = p >= 0.5 ? rd_fma(c->earlier, q, -c->earlier_q)
                                 : rd_fma(c->earlier, -p, c->earlier - c->earlier_q);
    c->hat = rd_hat_of(&(rd_concave_law){c->earlier_q, p, n * q / (p * p), concave_log_weight, c});
}

static void prepare_mixed(rd_plan *plan, double n, double p)
{
    mixed_constants *c = RD_USE_WIDTH(plan, mixed);
    c->inverse_n = 1 / n;
    c->inverse_rest = 1 / (1 - n);
    c->odds = p / (1 - p);
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double n = plan->arguments[N].real;
    double p = plan->arguments[P].real;
    double q = 1 - p;
    /* No sampler here can give more. */
    double farthest = (n * q + 30 * rd_sqrt(n * q) + 50) / p;
    if (farthest > RD_LARGEST_COUNT)
        return rd_refuse_parameter(
            plan, P, "mean + 30 standard deviations + 50 / p must be at most 1e15", error);
    if (farthest > INT32_MAX && plan->dtype == RD_I32)
        return rd_refuse_parameter(
            plan, P, "in i32, mean + 30 standard deviations + 50 / p must be below 2^31", error);
    if (rd_too_rare(plan, n * -rd_log(p)))
        return rd_refuse_parameter(plan, P, RD_RARE_RULE("-n log(p)"), error);
    if (p >= 0.75 && n * q < 7 * p) {
        rd_inversion inversion = rd_inversion_of(n, 1, q);
        RD_USE_INVERSION(plan, inversion);
    } else if (n >= 1) {
        prepare_concave(plan, n, p);
    } else {
        prepare_mixed(plan, n, p);
    }
    return RANDD_OK;
}

const rd_distribution rd_distribution_negative_binomial = {
    .name = "negative-binomial",
    .summary = "The number of failures before the n-th success, where each trial succeeds with "
               "probability p. n need not be whole.",
    .reach = "Both tails to a probability of 2^-52. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32},
    .parameters = {{.name = "n", .required = true, .bounds = {1e-100, RD_LARGEST_COUNT}},
                   {.name = "p",
                    .required = true,
                    .bounds = {1e-12, 1},
                    .condition = "mean + 30 standard deviations + 50 / p at most 1e15, or in i32 "
                                 "below 2^31; with mrg32k3a, -n log(p) 0 or at least 2^-32"}},
    .prepare = prepare,
};
#endif
