/* Inversion for counts that stay below 64: the count is how many of its tail probabilities exceed
 * one uniform. Comparing with them all is quicker, in vector code, than searching. */
#ifndef RD_SAMPLE_COMMON_INVERSION_H
#define RD_SAMPLE_COMMON_INVERSION_H

#include <randd/sample/common/count.h>

enum {
    RD_SHORT_TAIL = 16,
    RD_LONG_TAIL = 64
};

/* Below this mean, a Poisson or binomial count reaches RD_LONG_TAIL less often than 2^-65. */
#define RD_INVERSION_MEAN 15

typedef struct {
    double above[RD_LONG_TAIL]; /* the probability of a count above each index */
    uint64_t base, flip;        /* the value is base + (count ^ flip) */
} rd_inversion;

/* The first variants of a distribution that inverts. Both give the same values. */
enum {
    RD_INVERSION_SHORT,
    RD_INVERSION_LONG,
    RD_INVERSION_END
};

/* For the law with P(k + 1) / P(k) = (first + step k) scale / (k + 1). */
RD_FUNCTION rd_choice rd_inversion_setup(rd_inversion *c, double first, double step, double scale)
{
    memset(c, 0, sizeof *c);
    double weight = 1;
    int length = 0;
    for (; length < RD_LONG_TAIL && weight > 0x1p-100; length++) {
        weight *= (first + step * length) * scale / (length + 1);
        c->above[length] = weight;
    }
    for (int k = length - 1; k > 0; k--)
        c->above[k - 1] += c->above[k];
    double normaliser = 1 / (1 + c->above[0]);
    for (int k = 0; k < length; k++)
        c->above[k] *= normaliser;
    /* No uniform is below 2^-65. */
    return rd_choose(c->above[RD_SHORT_TAIL] < 0x1p-65 ? RD_INVERSION_SHORT : RD_INVERSION_LONG);
}

RD_INLINE rd_result rd_invert(const rd_inversion *c, rd_attempt a)
{
    int length = a.variant == RD_INVERSION_SHORT ? RD_SHORT_TAIL : RD_LONG_TAIL;
    double u = rd_uniform_fine(a.w);
    uint64_t count = 0;
    RD_UNROLL
    for (int k = 0; k < length; k++)
        count += (uint64_t)(u < c->above[k]);
    return rd_integer(c->base + (count ^ c->flip));
}

#endif
