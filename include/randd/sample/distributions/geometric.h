/* Geometric counts: an exponential variate, rounded down. */
#include "core/distributions/common/count.h"
#include "core/math/log.h"

typedef struct {
    double scale; /* 1 / log(1 - p) */
} geometric_constants;

RD_INLINE uint64_t geometric(const geometric_constants *c, const uint32_t *w)
{
    return rd_to_integer(floor(rd_log(rd_uniform_fine(w)) * c->scale) + 1);
}

RD_DIRECT_WIDTHS(geometric, geometric_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_WIDTHS(DIRECT, geometric, geometric_constants, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double p = plan->arguments[0].real;
    if (rd_too_rare(plan, rd_min(p, 1 - p)))
        return rd_refuse_parameter(plan, 0, RD_RARE_RULE("each of p and 1 - p"), error);
    RD_USE_WIDTH(plan, geometric)->scale = p < 1 ? 1 / rd_log1p(-p) : 0;
    return RANDD_OK;
}

const rd_distribution rd_distribution_geometric = {
    .name = "geometric",
    .summary = "The number of trials up to the first success, where each succeeds with probability "
               "p. It starts at 1.",
    .reach = "To a tail probability of 2^-64, which is about 45 / p. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32},
    .parameters = {{.name = "p",
                    .required = true,
                    .bounds = {1e-12, 1},
                    .narrow_bounds = {2.1e-8, 1},
                    .condition = "with mrg32k3a, p and 1 - p each 0 or at least 2^-32"}},
    .prepare = prepare,
};
#endif
