/* Poisson counts: by inversion for a small mean, else by rejection. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_POISSON_H
#define RD_SAMPLE_DISTRIBUTIONS_POISSON_H

#include <randd/sample/common/hat.h>
#include <randd/sample/common/inversion.h>
#include <randd/sample/math/saddle.h>

enum {
    RD_POISSON_HAT = RD_INVERSION_END
};

typedef struct {
    rd_inversion inversion;
    rd_hat hat;
    double mean, inverse_mean;
} rd_poisson_constants;

RD_INLINE double rd_poisson_log_weight(const rd_poisson_constants *c, double k)
{
    return rd_poisson_term(k + 1, (k + 1) - c->mean, c->inverse_mean);
}

RD_INLINE rd_choice rd_poisson_setup(rd_poisson_constants *c, rd_inputs in)
{
    double mean = in.arguments[0].real;
    if (rd_too_rare(in, mean))
        return rd_refuse("lambda", RD_RARE_RULE("it"));
    if (mean < RD_INVERSION_MEAN)
        return rd_inversion_setup(&c->inversion, in, 1, 0, mean);
    c->mean = mean;
    c->inverse_mean = 1 / mean;
    rd_hat_fit fit = rd_hat_fit_of(mean, 1, mean);
    RD_UNROLL
    for (int i = 0; i < RD_CONTACTS; i++)
        fit.heights[i] = rd_poisson_log_weight(c, fit.contacts[i]);
    c->hat = rd_hat_of(&fit);
    return rd_choose(RD_POISSON_HAT);
}

RD_INLINE rd_result rd_poisson_attempt(const rd_poisson_constants *c, rd_attempt a)
{
    if (a.variant != RD_POISSON_HAT)
        return rd_invert(&c->inversion, a);
    rd_proposal proposal = rd_hat_propose(&c->hat, a.w);
    bool likely = rd_poisson_log_weight(c, proposal.count) > proposal.threshold;
    return rd_accept_if((proposal.count >= 0) & likely, rd_count(proposal.count));
}

RD_INLINE rd_result rd_poisson_fallback(const rd_poisson_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_count(c->hat.mode);
}

RD_INLINE rd_reach rd_poisson_reach(const rd_argument *a)
{
    return rd_reach_of(0, rd_greatest_count(a[0].real, a[0].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_poisson_distribution = {
    .name = "poisson",
    .summary = "The number of events that occur at random with mean lambda.",
    .reach = "Both tails to a probability of 2^-52, and below lambda 15 the upper tail to 2^-64. "
             "With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "lambda",
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .narrow_bounds = {0, RD_LARGEST_MEAN_I32},
                    .condition = "with mrg32k3a, 0 or at least 2^-32"}},
    .variants = {[RD_INVERSION_SHORT] = {.words = 4, .elements = 1},
                 [RD_INVERSION_LONG] = {.words = 4, .elements = 1},
                 [RD_POISSON_HAT] = {.kind = RD_REJECTING, .words = 4, .elements = 1}},
};
#endif

#endif
