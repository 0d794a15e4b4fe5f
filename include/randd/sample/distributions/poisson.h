/* Poisson counts: by inversion for a small mean, else by rejection. */
#include "core/distributions/common/hat.h"
#include "core/distributions/common/inversion.h"
#include "core/math/saddle.h"

typedef struct {
    rd_hat hat;
    double mean, inverse_mean;
} poisson_constants;

RD_INLINE double poisson_log_weight(const void *constants, double k)
{
    const poisson_constants *c = (const poisson_constants *)constants;
    return rd_poisson_term(k + 1, (k + 1) - c->mean, c->inverse_mean);
}

RD_INLINE bool poisson_large(const poisson_constants *c, const uint32_t *w, double *count)
{
    rd_proposal proposal = rd_hat_propose(&c->hat, w);
    *count = proposal.count;
    return (proposal.count >= 0) & (poisson_log_weight(c, proposal.count) > proposal.threshold);
}

RD_REJECTING_WIDTHS(poisson_large, poisson_constants, hat.mode)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_INVERSION_SAMPLERS(DIRECT)              \
    RD_WIDTHS(REJECTING, poisson_large, poisson_constants, 4)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double mean = plan->arguments[0].real;
    if (rd_too_rare(plan, mean))
        return rd_refuse_parameter(plan, 0, RD_RARE_RULE("it"), error);
    if (mean < RD_INVERSION_MEAN) {
        rd_inversion inversion = rd_inversion_of(1, 0, mean);
        RD_USE_INVERSION(plan, inversion);
        return RANDD_OK;
    }
    poisson_constants *c = RD_USE_WIDTH(plan, poisson_large);
    c->mean = mean;
    c->inverse_mean = 1 / mean;
    c->hat = rd_hat_of(&(rd_concave_law){mean, 1, mean, poisson_log_weight, c});
    return RANDD_OK;
}

const rd_distribution rd_distribution_poisson = {
    .name = "poisson",
    .summary = "The number of events that occur at random with mean lambda.",
    .reach = "Both tails to a probability of 2^-52, and below lambda 15 the upper tail to 2^-64. "
             "With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32},
    .parameters = {{.name = "lambda",
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .narrow_bounds = {0, RD_LARGEST_MEAN_I32},
                    .condition = "with mrg32k3a, 0 or at least 2^-32"}},
    .prepare = prepare,
};
#endif
