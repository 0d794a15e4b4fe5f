/* One trial, decided by 64 bits. */
#include "core/distributions/common/count.h"

typedef struct {
    uint64_t threshold; /* the probability of the rarer outcome, times 2^64 */
    uint64_t usual;     /* the other outcome */
} bernoulli_constants;

RD_INLINE uint64_t bernoulli(const bernoulli_constants *c, const uint32_t *w)
{
    return (uint64_t)(rd_join_64(w) < c->threshold) ^ c->usual;
}

RD_DIRECT_WIDTHS(bernoulli, bernoulli_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_WIDTHS(DIRECT, bernoulli, bernoulli_constants, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double p = plan->arguments[0].real;
    double rarer = rd_min(p, 1 - p);
    if (rd_too_rare(plan, rarer))
        return rd_refuse_parameter(plan, 0, RD_RARE_RULE("each of p and 1 - p"), error);
    bernoulli_constants *c = RD_USE_WIDTH(plan, bernoulli);
    c->threshold = (uint64_t)round(rarer * 0x1p64);
    c->usual = p > 0.5;
    return RANDD_OK;
}

const rd_distribution rd_distribution_bernoulli = {
    .name = "bernoulli",
    .summary = "1 with probability p, else 0.",
    .reach = "p is rounded to a multiple of 2^-64, which moves 1e-15 by less than 0.003%. With "
             "mrg32k3a it holds to 2^-32.",
    .dtypes = {RD_I64, RD_I32},
    .parameters = {{.name = "p",
                    .required = true,
                    .bounds = {0, 1},
                    .condition = "with mrg32k3a, p and 1 - p each 0 or at least 2^-32"}},
    .prepare = prepare,
};
#endif
