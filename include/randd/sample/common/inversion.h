/* Inversion for counts that stay below 64: the count is how many of its tail probabilities exceed
 * one uniform. Comparing with them all is quicker, in vector code, than searching. A single
 * value is found by a search, since the table would take far longer to make. */
#ifndef RD_SAMPLE_COMMON_INVERSION_H
#define RD_SAMPLE_COMMON_INVERSION_H

#include <randd/sample/common/count.h>
#include <randd/sample/math/exp.h>
#include <randd/sample/math/log.h>

enum {
    RD_SHORT_TAIL = 16,
    RD_LONG_TAIL = 64,
    /* A vector loop searches so many counts, which is enough for all but one value in 1,000. */
    RD_SHORT_SEARCH = 11,
    RD_LONG_SEARCH = 29
};

/* Below this mean, a Poisson or binomial count reaches RD_LONG_TAIL less often than 2^-65. */
#define RD_INVERSION_MEAN 15
/* Below this one, a vector loop makes the short search. */
#define RD_SHORT_SEARCH_MEAN 3

/* P(k + 1) / P(k) = (first + step k) scale / (k + 1), where step is -1, 0 or 1. */
typedef struct {
    double first, step, scale;
} rd_count_law;

typedef struct {
    double above[RD_LONG_TAIL]; /* the probability of a count above each index */
    uint64_t base, flip;        /* the value is base + (count ^ flip) */
    rd_count_law law;
} rd_inversion;

/* The first variants of a distribution that inverts. Both give the same values. */
enum {
    RD_INVERSION_SHORT,
    RD_INVERSION_LONG,
    RD_INVERSION_END
};

/* (k + 1) P(k + 1) / P(k) */
RD_INLINE double rd_count_growth(rd_count_law law, double k)
{
    return rd_mul(law.first + rd_mul(law.step, k), law.scale);
}

RD_FUNCTION void rd_tabulate_tails(rd_count_law law, double *above)
{
    memset(above, 0, RD_LONG_TAIL * sizeof *above);
    double weight = 1;
    int length = 0;
    for (; length < RD_LONG_TAIL && weight > RD_POW2(-100); length++)
        above[length] = weight = rd_mul(weight, rd_count_growth(law, length) / (length + 1));
    for (int k = length - 1; k > 0; k--)
        above[k - 1] += above[k];
    double normaliser = 1 / (1 + above[0]);
    for (int k = 0; k < length; k++)
        above[k] = rd_mul(above[k], normaliser);
}

RD_INLINE rd_choice rd_inversion_setup(rd_inversion *c, rd_inputs in, double first, double step,
                                       double scale)
{
    const rd_count_law law = {first, step, scale};
    c->law = law;
    c->base = c->flip = 0;
    if (in.single)
        return rd_choose(in.per_value && rd_mul(first, scale) < RD_SHORT_SEARCH_MEAN
                             ? RD_INVERSION_SHORT
                             : RD_INVERSION_LONG);
    rd_tabulate_tails(law, c->above);
    /* No uniform is below 2^-65. */
    if (c->above[RD_SHORT_TAIL] < RD_POW2(-65))
        return rd_choose(RD_INVERSION_SHORT);
    return rd_choose(RD_INVERSION_LONG);
}

RD_OUTLINE uint64_t rd_count_by_table(rd_count_law law, double u)
{
    double above[RD_LONG_TAIL];
    rd_tabulate_tails(law, above);
    uint64_t count = 0;
    while (count < RD_LONG_TAIL && u < above[count])
        count++;
    return count;
}

/* The search sums from 0 and the table from the far end, so their tails differ by rounding. P(0) is
 * exp(x) for an x within 4 ulp and below 21 in size, so it is within a relative 2e-14. Each of up
 * to 64 steps adds at most 6 roundings on either side, which is under 1e-13 in all. Only a uniform
 * within this margin of a tail needs the table. */
#define RD_SEARCH_MARGIN 1e-12

/* P(count), P(above count) - u and the margin are all kept times count!, which spares a division.
 */
typedef struct {
    double count, mass, gap, margin;
} rd_count_search;

RD_INLINE rd_count_search rd_count_search_start(rd_count_law law, double u)
{
    double rate =
        law.step == 0 ? -law.scale : rd_mul(law.step, rd_log1p(rd_mul(-law.step, law.scale)));
    double mass = rd_exp(rd_mul(law.first, rate));
    rd_count_search search = {0, mass, (1 - u) - mass, RD_SEARCH_MARGIN};
    return search;
}

RD_INLINE rd_count_search rd_count_search_step(rd_count_law law, rd_count_search search)
{
    search.mass = rd_mul(search.mass, rd_count_growth(law, search.count));
    search.count += 1;
    search.gap = rd_mul(search.gap, search.count) - search.mass;
    search.margin = rd_mul(search.margin, search.count);
    return search;
}

RD_INLINE uint64_t rd_count_by_search(rd_count_law law, double u)
{
    rd_count_search search = rd_count_search_start(law, u);
    while (search.gap > search.margin)
        search = rd_count_search_step(law, search);
    return RD_UNLIKELY(search.gap >= -search.margin) ? rd_count_by_table(law, u)
                                                     : rd_count(search.count).integer[0];
}

/* The same with no branch. It rejects if the count is not plainly one of the first length. */
RD_INLINE rd_result rd_count_by_fixed_search(rd_count_law law, double u, int length)
{
    rd_count_search search = rd_count_search_start(law, u);
    uint64_t at_least = 0, at_most = 0;
    RD_UNROLL
    for (int k = 0; k < length; k++) {
        at_least += (uint64_t)(search.gap > search.margin);
        at_most += (uint64_t)(search.gap >= -search.margin);
        search = rd_count_search_step(law, search);
    }
    return rd_accept_if((at_least == at_most) & ((int64_t)at_most < length), rd_integer(at_least));
}

RD_INLINE rd_result rd_invert(const rd_inversion *c, rd_attempt a)
{
    bool is_short = a.variant == RD_INVERSION_SHORT;
    double u = rd_uniform_fine(a.w);
    rd_result result = rd_integer(0);
    if (a.in_lanes) {
        result = rd_count_by_fixed_search(c->law, u, is_short ? RD_SHORT_SEARCH : RD_LONG_SEARCH);
    } else if (a.single) {
        result.integer[0] = rd_count_by_search(c->law, u);
    } else {
        int length = is_short ? RD_SHORT_TAIL : RD_LONG_TAIL;
        RD_UNROLL
        for (int k = 0; k < length; k++)
            result.integer[0] += (uint64_t)(u < c->above[k]);
    }
    result.integer[0] = c->base + (result.integer[0] ^ c->flip);
    return result;
}

#endif
