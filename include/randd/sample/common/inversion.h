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
    RD_LONG_TAIL = 64
};

/* Below this mean, a Poisson or binomial count reaches RD_LONG_TAIL less often than 2^-65. */
#define RD_INVERSION_MEAN 15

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
        return rd_choose(RD_INVERSION_LONG);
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

RD_INLINE uint64_t rd_count_by_search(rd_count_law law, double u)
{
    double rate =
        law.step == 0 ? -law.scale : rd_mul(law.step, rd_log1p(rd_mul(-law.step, law.scale)));
    /* P(k), P(above k) - u and the margin are all kept times k!, which spares a division. */
    double mass = rd_exp(rd_mul(law.first, rate));
    double gap = (1 - u) - mass, margin = RD_SEARCH_MARGIN, k = 0;
    while (gap > margin) {
        mass = rd_mul(mass, rd_count_growth(law, k));
        k += 1;
        gap = rd_mul(gap, k) - mass;
        margin = rd_mul(margin, k);
    }
    return RD_UNLIKELY(gap >= -margin) ? rd_count_by_table(law, u) : rd_count(k).integer[0];
}

RD_INLINE rd_result rd_invert(const rd_inversion *c, rd_attempt a)
{
    int length = a.variant == RD_INVERSION_SHORT ? RD_SHORT_TAIL : RD_LONG_TAIL;
    double u = rd_uniform_fine(a.w);
    uint64_t count = 0;
    if (a.single) {
        count = rd_count_by_search(c->law, u);
    } else {
        RD_UNROLL
        for (int k = 0; k < length; k++)
            count += (uint64_t)(u < c->above[k]);
    }
    return rd_integer(c->base + (count ^ c->flip));
}

#endif
