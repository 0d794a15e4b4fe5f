/* One trial, decided by 64 bits. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_BERNOULLI_H
#define RD_SAMPLE_DISTRIBUTIONS_BERNOULLI_H

#include <randd/sample/common/count.h>

typedef struct {
    uint64_t threshold; /* the probability of the rarer outcome, times 2^64 */
    uint64_t usual;     /* the other outcome */
    double p;
} rd_bernoulli_constants;

RD_INLINE rd_choice rd_bernoulli_setup(rd_bernoulli_constants *c, rd_inputs in)
{
    double p = in.arguments[0].real;
    double rarer = rd_min(p, 1 - p);
    if (rd_too_rare(in, rarer))
        return rd_refuse("p", RD_RARE_RULE("each of p and 1 - p"));
    /* In halves, since AVX2 can neither round nor convert so large a number. */
    double scaled = rd_mul(rarer, RD_POW2(32)), upper = floor(scaled);
    double doubled = floor(rd_mul(scaled - upper, RD_POW2(33)));
    c->threshold = (rd_count(upper).integer[0] << 32) + ((rd_count(doubled).integer[0] + 1) >> 1);
    c->usual = p > 0.5;
    c->p = p;
    return rd_choose(0);
}

RD_INLINE rd_result rd_bernoulli_attempt(const rd_bernoulli_constants *c, rd_attempt a)
{
    return rd_integer((uint64_t)(rd_join_64(a.w) < c->threshold) ^ c->usual);
}

RD_INLINE rd_result rd_bernoulli_invert(const rd_bernoulli_constants *c, double u)
{
    return rd_count(rd_select(1 - u < c->p, 1, 0));
}

RD_INLINE rd_reach rd_bernoulli_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_of(0, 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_bernoulli_distribution = {
    .name = "bernoulli",
    .summary = "1 with probability p, else 0.",
    .reach = "p is rounded to a multiple of 2^-64, which moves 1e-15 by less than 0.003%. With "
             "mrg32k3a it holds to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS, RD_BOOL},
    .parameters = {{.name = "p",
                    .required = true,
                    .bounds = {0, 1},
                    .condition = "with mrg32k3a, p and 1 - p each 0 or at least 2^-32"}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
