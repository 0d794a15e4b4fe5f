/* Logarithmic counts, as Kemp's mixture of geometric ones (1981). Nothing is rejected. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_LOG_SERIES_H
#define RD_SAMPLE_DISTRIBUTIONS_LOG_SERIES_H

#include <randd/sample/common/count.h>
#include <randd/sample/math/exp.h>
#include <randd/sample/math/log.h>
#include <randd/sample/math/uniform.h>

typedef struct {
    double rate; /* log(1 - p) */
} rd_log_series_constants;

RD_INLINE rd_choice rd_log_series_setup(rd_log_series_constants *c, rd_inputs in)
{
    double p = in.arguments[0].real;
    c->rate = rd_log1p(-p);
    return rd_too_rare(in, p) ? rd_refuse("p", RD_RARE_RULE("it")) : rd_choose(0);
}

/* log(1 - exp(x)) for x from -40 to 0, with no cancellation at either end. At 0 it is about -709.
 */
RD_INLINE double rd_log_one_minus_exp(double x)
{
    rd_exp_split power = rd_exp_split_of(x);
    double scale = rd_two_to(power.k);
    return rd_log_with_excess(rd_abs(rd_fma(power.fraction, scale, scale - 1)),
                              -rd_fma(power.fraction, scale, scale));
}

RD_INLINE rd_result rd_log_series_attempt(const rd_log_series_constants *c, rd_attempt a)
{
    double slope = rd_log_one_minus_exp(rd_mul(rd_uniform_open(a.w[2], a.w[3]), c->rate));
    double failures = rd_log(rd_uniform_fine(a.w)) / slope;
    /* Doubles run out of low bits. From 2^44 the law is flat within 1e-9 across 256 counts, so
     * those come from a byte that is independent of both uniforms. */
    bool is_huge = failures >= RD_POW2(44);
    double whole = floor(rd_mul(failures, rd_select(is_huge, RD_POW2(-8), 1)));
    uint64_t count = rd_count(whole).integer[0], filled = count << 8 | (a.w[3] & 0xFF);
    return rd_integer(1 + (is_huge ? filled : count));
}

RD_INLINE rd_reach rd_log_series_reach(const rd_argument *a)
{
    return rd_reach_of(0, floor(-45.1 / rd_log(a[0].real)) + 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_log_series_distribution = {
    .name = "log-series",
    .summary = "The logarithmic series: k from 1, with probability in proportion to p^k / k. At "
               "p = 0 it is 1.",
    .reach = "To a tail probability of 2^-62. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "p",
                    .required = true,
                    .bounds = {0, 1 - RD_POW2(-53)},
                    .narrow_bounds = {0, 0.999999979},
                    .condition = "with mrg32k3a, 0 or at least 2^-32"}},
    .variants = {{.words = 4, .elements = 1}},
};
#endif

#endif
