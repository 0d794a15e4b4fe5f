/* The binomial counts of a multinomial's steps, for a p of at most 1/2. It is a distribution, but
 * is in no catalogue: binomial's own hat is quicker in bulk, and takes twice as long to set up. */
#ifndef RD_SAMPLE_COMMON_HALVING_H
#define RD_SAMPLE_COMMON_HALVING_H

#include <randd/sample/common/inversion.h>
#include <randd/sample/common/transformed.h>
#include <randd/sample/math/saddle.h>

enum {
    RD_HALVING_HAT = RD_INVERSION_END
};

typedef struct {
    rd_inversion inversion;
    rd_transformed_hat hat;
    double trials, p;
    double inverse_means[2];
} rd_halving_constants;

RD_INLINE rd_choice rd_halving_setup(rd_halving_constants *c, rd_inputs in)
{
    const double n = c->trials = in.arguments[0].real, p = c->p = in.arguments[1].real;
    const double mean = rd_mul(n + 1, p), variance = rd_mul(mean, 1 - p), inverse = 1 / variance;
    c->hat = rd_transformed_hat_of(mean, rd_sqrt(variance));
    c->inverse_means[0] = rd_mul(1 - p, inverse);
    c->inverse_means[1] = rd_mul(p, inverse);
    rd_choice choice = rd_inversion_setup(&c->inversion, in, n, -1, p / (1 - p));
    choice.variant = rd_mul(n, p) < RD_INVERSION_MEAN ? choice.variant : (uint32_t)RD_HALVING_HAT;
    return choice;
}

RD_INLINE rd_result rd_halving_attempt(const rd_halving_constants *c, rd_attempt a)
{
    if (a.variant != RD_HALVING_HAT)
        return rd_invert(&c->inversion, a);
    const rd_proposal proposal = rd_transformed_propose(&c->hat, a.w);
    const double k = proposal.count, excess = rd_fma(c->trials + 1, -c->p, k + 0.5);
    const double log_weight =
        rd_poisson_term(k + 1, 0.5 + excess, c->inverse_means[0]) +
        rd_poisson_term((c->trials + 1) - k, 0.5 - excess, c->inverse_means[1]);
    return rd_accept_if((rd_min(k, c->trials - k) >= 0) & (log_weight > proposal.threshold),
                        rd_count(k));
}

RD_INLINE rd_result rd_halving_fallback(const rd_halving_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_count(c->hat.whole);
}

RD_INLINE rd_reach rd_halving_reach(const rd_argument *a)
{
    return rd_reach_of(0, a[0].real);
}

#ifdef RD_DESCRIPTIONS
/* Its parameters and variants have the shapes of binomial's, so a plan for that serves it. */
RD_CONSTEXPR const rd_distribution rd_halving_distribution = {
    .dtypes = {RD_I64},
    .parameters = {{.name = "n"}, {.name = "p"}},
    .variants = {[RD_INVERSION_SHORT] = {.words = 4, .elements = 1},
                 [RD_INVERSION_LONG] = {.words = 4, .elements = 1},
                 [RD_HALVING_HAT] = {.kind = RD_REJECTING, .words = 4, .elements = 1}},
};
#endif

#endif
