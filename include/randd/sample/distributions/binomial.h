/* Binomial counts of the rarer outcome: by inversion for a small mean, else by rejection. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_BINOMIAL_H
#define RD_SAMPLE_DISTRIBUTIONS_BINOMIAL_H

#include <randd/sample/common/hat.h>
#include <randd/sample/common/inversion.h>
#include <randd/sample/math/saddle.h>

enum {
    RD_BINOMIAL_HAT = RD_INVERSION_END
};

typedef struct {
    rd_inversion inversion;
    rd_hat hat;
    double trials, p;
    double base, sign;                 /* the value is base + sign * count */
    double inverse_mean, inverse_rest; /* of (trials + 2) p and (trials + 2) (1 - p) */
} rd_binomial_constants;

/* Successes and failures as two Poisson counts with a fixed sum. */
RD_INLINE double rd_binomial_log_weight(const rd_binomial_constants *c, double k)
{
    double excess = rd_fma(c->trials + 2, -c->p, k + 1);
    return rd_poisson_term(k + 1, excess, c->inverse_mean) +
           rd_poisson_term((c->trials + 1) - k, -excess, c->inverse_rest);
}

RD_INLINE rd_choice rd_binomial_setup_hat(rd_binomial_constants *c, double n, double p,
                                          bool mirrored)
{
    double q = 1 - p;
    c->trials = n;
    c->p = p;
    c->base = mirrored ? n : 0;
    c->sign = mirrored ? -1 : 1;
    c->inverse_mean = 1 / rd_mul(n + 2, p);
    c->inverse_rest = 1 / rd_mul(n + 2, q);
    rd_hat_fit fit = rd_hat_fit_of(rd_mul(n + 1, p) / q, 1 / q, rd_mul(rd_mul(n, p), q));
    RD_UNROLL
    for (int i = 0; i < RD_CONTACTS; i++)
        fit.heights[i] = rd_binomial_log_weight(c, fit.contacts[i]);
    c->hat = rd_hat_of(&fit);
    return rd_choose(RD_BINOMIAL_HAT);
}

RD_INLINE rd_choice rd_binomial_setup(rd_binomial_constants *c, rd_inputs in)
{
    double n = in.arguments[0].real, p = in.arguments[1].real;
    double rarer = rd_min(p, 1 - p);
    if (in.dtype == RD_I32 && n > RD_I32_MAX && rd_mul(n, p) > RD_LARGEST_MEAN_I32)
        return rd_refuse("n", "in i32, n must be below 2^31 or n p at most 2.14e9");
    if (rd_too_rare(in, rd_mul(n, rarer)))
        return rd_refuse("p", RD_RARE_RULE("each of n p and n (1 - p)"));
    if (rd_mul(n, rarer) >= RD_INVERSION_MEAN)
        return rd_binomial_setup_hat(c, n, rarer, p > 0.5);
    rd_choice choice = rd_inversion_setup(&c->inversion, in, n, -1, rarer / (1 - rarer));
    if (p > 0.5) {
        c->inversion.base = in.arguments[0].integer + 1;
        c->inversion.flip = RD_U64_MAX;
    }
    return choice;
}

RD_INLINE rd_result rd_binomial_attempt(const rd_binomial_constants *c, rd_attempt a)
{
    if (a.variant != RD_BINOMIAL_HAT)
        return rd_invert(&c->inversion, a);
    rd_proposal proposal = rd_hat_propose(&c->hat, a.w);
    bool possible = rd_min(proposal.count, c->trials - proposal.count) >= 0;
    bool likely = rd_binomial_log_weight(c, proposal.count) > proposal.threshold;
    return rd_accept_if(possible & likely, rd_count(rd_fma(c->sign, proposal.count, c->base)));
}

RD_INLINE rd_result rd_binomial_fallback(const rd_binomial_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_count(c->base + rd_mul(c->sign, c->hat.mode));
}

RD_INLINE rd_reach rd_binomial_reach(const rd_argument *a)
{
    double mean = rd_mul(a[0].real, a[1].real);
    return rd_reach_of(0, rd_min(a[0].real, rd_greatest_count(mean, rd_mul(mean, 1 - a[1].real))));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_binomial_distribution = {
    .name = "binomial",
    .summary = "The number of successes in n trials that each succeed with probability p.",
    .reach = "Both tails to a probability of 2^-52, and where n p or n (1 - p) is below 15 the "
             "longer tail to 2^-64. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS, RD_BOOL},
    .parameters = {{.name = "n",
                    .type = RD_INTEGER,
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .condition = "in i32, n below 2^31 or n p at most 2.14e9"},
                   {.name = "p",
                    .required = true,
                    .bounds = {0, 1},
                    .condition = "with mrg32k3a, n p and n (1 - p) each 0 or at least 2^-32"}},
    .variants = {[RD_INVERSION_SHORT] = {.words = 4, .elements = 1},
                 [RD_INVERSION_LONG] = {.words = 4, .elements = 1},
                 [RD_BINOMIAL_HAT] = {.kind = RD_REJECTING, .words = 4, .elements = 1}},
};
#endif

#endif
