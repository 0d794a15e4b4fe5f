/* Geometric counts: an exponential variate, rounded down. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_GEOMETRIC_H
#define RD_SAMPLE_DISTRIBUTIONS_GEOMETRIC_H

#include <randd/sample/common/count.h>
#include <randd/sample/math/log.h>

typedef struct {
    double scale; /* 1 / log(1 - p) */
} rd_geometric_constants;

RD_INLINE rd_choice rd_geometric_setup(rd_geometric_constants *c, rd_inputs in)
{
    double p = in.arguments[0].real;
    if (rd_too_rare(in, rd_min(p, 1 - p)))
        return rd_refuse("p", RD_RARE_RULE("each of p and 1 - p"));
    c->scale = p < 1 ? 1 / rd_log1p(-p) : 0;
    return rd_choose(0);
}

RD_INLINE rd_result rd_geometric_from_tail(const rd_geometric_constants *c, double tail)
{
    return rd_count(floor(rd_mul(rd_log(tail), c->scale)) + 1);
}

RD_INLINE rd_result rd_geometric_attempt(const rd_geometric_constants *c, rd_attempt a)
{
    return rd_geometric_from_tail(c, rd_uniform_fine(a.w));
}

RD_INLINE rd_result rd_geometric_invert(const rd_geometric_constants *c, double u)
{
    return rd_geometric_from_tail(c, 1 - u);
}

RD_INLINE rd_reach rd_geometric_reach(const rd_argument *a)
{
    return rd_reach_of(0, a[0].real < 1 ? floor(-45.1 / rd_log1p(-a[0].real)) + 1 : 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_geometric_distribution = {
    .name = "geometric",
    .summary = "The number of trials up to the first success, where each succeeds with probability "
               "p. It starts at 1.",
    .reach = "To a tail probability of 2^-64, which is about 45 / p. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "p",
                    .required = true,
                    .bounds = {1e-12, 1},
                    .narrow_bounds = {2.1e-8, 1},
                    .condition = "with mrg32k3a, p and 1 - p each 0 or at least 2^-32"}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
