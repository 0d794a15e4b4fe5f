/* Negative binomial counts: by inversion where they stay small, else by rejection from n = 1, where
 * the law is log-concave, and as a mixture of geometric counts below that. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_NEGATIVE_BINOMIAL_H
#define RD_SAMPLE_DISTRIBUTIONS_NEGATIVE_BINOMIAL_H

#include <randd/sample/common/hat.h>
#include <randd/sample/common/inversion.h>
#include <randd/sample/math/saddle.h>

enum {
    RD_NEGATIVE_BINOMIAL_HAT = RD_INVERSION_END,
    RD_NEGATIVE_BINOMIAL_MIXTURE
};

typedef struct {
    rd_inversion inversion;

    rd_hat hat;
    double p, inverse_p, inverse_q;
    double earlier;                   /* n - 1, the successes before the last */
    double earlier_q, earlier_q_rest; /* that times 1 - p, and what rounding took from it */

    double inverse_n, inverse_rest; /* of n and 1 - n */
    double odds;                    /* p / (1 - p) */
} rd_negative_binomial_constants;

/* The binomial probability of k failures among the trials before the last. */
RD_INLINE double rd_negative_binomial_log_weight(const rd_negative_binomial_constants *c, double k)
{
    double total = c->earlier + (k + 1);
    double inverse_total = 1 / total;
    double excess = rd_fma(k + 1, c->p, -c->earlier_q) - c->earlier_q_rest;
    double successes =
        rd_deviance_of(c->earlier, -excess, rd_mul(inverse_total, c->inverse_p)).value;
    return rd_poisson_term(k + 1, excess, rd_mul(inverse_total, c->inverse_q)) +
           (rd_stirling_error(total) - successes);
}

RD_INLINE rd_choice rd_negative_binomial_setup_hat(rd_negative_binomial_constants *c, double n,
                                                   double p)
{
    double q = 1 - p;
    c->p = p;
    c->inverse_p = 1 / p;
    c->inverse_q = 1 / q;
    c->earlier = n - 1;
    c->earlier_q = rd_fma(c->earlier, -p, c->earlier);
    /* Either q or this difference is exact. */
    c->earlier_q_rest = p >= 0.5 ? rd_fma(c->earlier, q, -c->earlier_q)
                                 : rd_fma(c->earlier, -p, c->earlier - c->earlier_q);
    rd_hat_fit fit = rd_hat_fit_of(c->earlier_q, p, rd_mul(n, q) / rd_mul(p, p));
    RD_UNROLL
    for (int i = 0; i < RD_CONTACTS; i++)
        fit.heights[i] = rd_negative_binomial_log_weight(c, fit.contacts[i]);
    c->hat = rd_hat_of(&fit);
    return rd_choose(RD_NEGATIVE_BINOMIAL_HAT);
}

/* No variant can give more. */
RD_INLINE double rd_negative_binomial_farthest(double n, double p)
{
    double failures = rd_mul(n, 1 - p);
    return (failures + rd_mul(30, rd_sqrt(failures)) + 50) / p;
}

RD_INLINE rd_choice rd_negative_binomial_setup(rd_negative_binomial_constants *c, rd_inputs in)
{
    double n = in.arguments[0].real, p = in.arguments[1].real;
    double q = 1 - p;
    double farthest = rd_negative_binomial_farthest(n, p);
    if (farthest > RD_LARGEST_COUNT)
        return rd_refuse("p", "mean + 30 standard deviations + 50 / p must be at most 1e15");
    if (farthest > RD_I32_MAX && in.dtype == RD_I32)
        return rd_refuse("p", "in i32, mean + 30 standard deviations + 50 / p must be below 2^31");
    if (rd_too_rare(in, rd_mul(n, -rd_log(p))))
        return rd_refuse("p", RD_RARE_RULE("-n log(p)"));
    if (p >= 0.75 && rd_mul(n, q) < rd_mul(7, p))
        return rd_inversion_setup(&c->inversion, in, n, 1, q);
    if (n >= 1)
        return rd_negative_binomial_setup_hat(c, n, p);
    c->inverse_n = 1 / n;
    c->inverse_rest = 1 / (1 - n);
    c->odds = p / (1 - p);
    return rd_choose(RD_NEGATIVE_BINOMIAL_MIXTURE);
}

/* A gamma(n) rate is an exponential times a beta(n, 1 - n), so the count is geometric with mean
 * beta / odds. Only Johnk's method for the beta rejects, and at least pi / 4 of attempts pass. */
RD_INLINE rd_result rd_geometric_mixture(const rd_negative_binomial_constants *c, const uint32_t *w)
{
    double x = rd_exp(rd_max(rd_mul(rd_log(rd_uniform_open(w[0], w[1])), c->inverse_n), -600));
    double y = rd_exp(rd_max(rd_mul(rd_log(rd_uniform_open(w[2], w[3])), c->inverse_rest), -600));
    double count = floor(-rd_log(rd_uniform_fine(w + 4)) / rd_log1p(rd_mul(c->odds, x + y) / x));
    return rd_accept_if(x + y <= 1, rd_count(count));
}

RD_INLINE rd_result rd_negative_binomial_attempt(const rd_negative_binomial_constants *c,
                                                 rd_attempt a)
{
    if (a.variant < RD_INVERSION_END)
        return rd_invert(&c->inversion, a);
    if (a.variant == RD_NEGATIVE_BINOMIAL_MIXTURE)
        return rd_geometric_mixture(c, a.w);
    rd_proposal proposal = rd_hat_propose(&c->hat, a.w);
    bool likely = rd_negative_binomial_log_weight(c, proposal.count) > proposal.threshold;
    return rd_accept_if((proposal.count >= 0) & likely, rd_count(proposal.count));
}

RD_INLINE rd_result rd_negative_binomial_fallback(const rd_negative_binomial_constants *c,
                                                  uint32_t variant)
{
    return rd_count(variant == RD_NEGATIVE_BINOMIAL_HAT ? c->hat.mode : 0);
}

RD_INLINE rd_reach rd_negative_binomial_reach(const rd_argument *a)
{
    return rd_reach_of(0, floor(rd_negative_binomial_farthest(a[0].real, a[1].real)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_negative_binomial_distribution = {
    .name = "negative-binomial",
    .summary = "The number of failures before the n-th success, where each trial succeeds with "
               "probability p. n need not be whole.",
    .reach = "Both tails to a probability of 2^-52. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "n", .required = true, .bounds = {1e-100, RD_LARGEST_COUNT}},
                   {.name = "p",
                    .required = true,
                    .bounds = {1e-12, 1},
                    .condition = "mean + 30 standard deviations + 50 / p at most 1e15, or in i32 "
                                 "below 2^31; with mrg32k3a, -n log(p) 0 or at least 2^-32"}},
    .variants = {[RD_INVERSION_SHORT] = {.words = 4, .elements = 1},
                 [RD_INVERSION_LONG] = {.words = 4, .elements = 1},
                 [RD_NEGATIVE_BINOMIAL_HAT] = {.kind = RD_REJECTING, .words = 4, .elements = 1},
                 [RD_NEGATIVE_BINOMIAL_MIXTURE] = {.kind = RD_REJECTING,
                                                   .words = 8,
                                                   .elements = 1}},
};
#endif

#endif
