/* Binomial counts of the rarer outcome: by inversion for a small mean, else by rejection. */
#include "core/distributions/common/hat.h"
#include "core/distributions/common/inversion.h"
#include "core/math/saddle.h"

typedef struct {
    rd_hat hat;
    double trials, p;
    double base, sign, mode;           /* the value is base + sign * count */
    double inverse_mean, inverse_rest; /* of (trials + 2) p and (trials + 2) (1 - p) */
} binomial_constants;

/* Successes and failures as two Poisson counts with a fixed sum. */
RD_INLINE double binomial_log_weight(const void *constants, double k)
{
    const binomial_constants *c = (const binomial_constants *)constants;
    double excess = rd_fma(c->trials + 2, -c->p, k + 1);
    return rd_poisson_term(k + 1, excess, c->inverse_mean) +
           rd_poisson_term((c->trials + 1) - k, -excess, c->inverse_rest);
}

RD_INLINE bool binomial_large(const binomial_constants *c, const uint32_t *w, double *value)
{
    rd_proposal proposal = rd_hat_propose(&c->hat, w);
    *value = rd_fma(c->sign, proposal.count, c->base);
    bool possible = rd_min(proposal.count, c->trials - proposal.count) >= 0;
    return possible & (binomial_log_weight(c, proposal.count) > proposal.threshold);
}

RD_REJECTING_WIDTHS(binomial_large, binomial_constants, mode)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_INVERSION_SAMPLERS(DIRECT)              \
    RD_WIDTHS(REJECTING, binomial_large, binomial_constants, 4)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    N,
    P
};

static void prepare_inversion(rd_plan *plan, double n, double p, bool mirrored)
{
    rd_inversion inversion = rd_inversion_of(n, -1, p / (1 - p));
    if (mirrored) {
        inversion.base = plan->arguments[N].integer + 1;
        inversion.flip = UINT64_MAX;
    }
    RD_USE_INVERSION(plan, inversion);
}

static void prepare_rejection(rd_plan *plan, double n, double p, bool mirrored)
{
    double q = 1 - p;
    binomial_constants *c = RD_USE_WIDTH(plan, binomial_large);
    c->trials = n;
    c->p = p;
    c->inverse_mean = 1 / ((n + 2) * p);
    c->inverse_rest = 1 / ((n + 2) * q);
    c->hat =
        rd_hat_of(&(rd_concave_law){(n + 1) * p / q, 1 / q, n * p * q, binomial_log_weight, c});
    c->base = mirrored ? n : 0;
    c->sign = mirrored ? -1 : 1;
    c->mode = c->base + c->sign * c->hat.mode;
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double n = plan->arguments[N].real;
    double p = plan->arguments[P].real;
    double rarer = rd_min(p, 1 - p);
    if (plan->dtype == RD_I32 && n > INT32_MAX && n * p > RD_LARGEST_MEAN_I32)
        return rd_refuse_parameter(plan, N, "in i32, n must be below 2^31 or n p at most 2.14e9",
                                   error);
    if (rd_too_rare(plan, n * rarer))
        return rd_refuse_parameter(plan, P, RD_RARE_RULE("each of n p and n (1 - p)"), error);
    if (n * rarer < RD_INVERSION_MEAN)
        prepare_inversion(plan, n, rarer, p > 0.5);
    else
        prepare_rejection(plan, n, rarer, p > 0.5);
    return RANDD_OK;
}

const rd_distribution rd_distribution_binomial = {
    .name = "binomial",
    .summary = "The number of successes in n trials that each succeed with probability p.",
    .reach = "Both tails to a probability of 2^-52, and where n p or n (1 - p) is below 15 the "
             "longer tail to 2^-64. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32},
    .parameters = {{.name = "n",
                    .type = RD_INTEGER,
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .condition = "in i32, n below 2^31 or n p at most 2.14e9"},
                   {.name = "p",
                    .required = true,
                    .bounds = {0, 1},
                    .condition = "with mrg32k3a, n p and n (1 - p) each 0 or at least 2^-32"}},
    .prepare = prepare,
};
#endif
