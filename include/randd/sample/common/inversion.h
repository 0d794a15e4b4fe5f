/* Inversion for counts that stay below 64: the count is how many of its tail probabilities exceed
 * one uniform. Comparing with them all is quicker, in vector code, than searching. */
#ifndef RD_CORE_DISTRIBUTIONS_COMMON_INVERSION_H
#define RD_CORE_DISTRIBUTIONS_COMMON_INVERSION_H

#include "core/distributions/common/count.h"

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

RD_INLINE uint64_t rd_invert(const rd_inversion *c, const uint32_t *w, int length)
{
    double u = rd_uniform_fine(w);
    uint64_t count = 0;
    RD_UNROLL
    for (int k = 0; k < length; k++)
        count += (uint64_t)(u < c->above[k]);
    return c->base + (count ^ c->flip);
}

RD_INLINE uint64_t rd_invert_short(const rd_inversion *c, const uint32_t *w)
{
    return rd_invert(c, w, RD_SHORT_TAIL);
}

RD_INLINE uint64_t rd_invert_long(const rd_inversion *c, const uint32_t *w)
{
    return rd_invert(c, w, RD_LONG_TAIL);
}

RD_DIRECT_WIDTHS(rd_invert_short, rd_inversion)
RD_DIRECT_WIDTHS(rd_invert_long, rd_inversion)

#define RD_INVERSION_SAMPLERS(DIRECT)                   \
    RD_WIDTHS(DIRECT, rd_invert_short, rd_inversion, 4) \
    RD_WIDTHS(DIRECT, rd_invert_long, rd_inversion, 4)

#ifdef RD_DESCRIBE
/* For the law with P(k + 1) / P(k) = (first + step k) scale / (k + 1). */
static inline rd_inversion rd_inversion_of(double first, double step, double scale)
{
    rd_inversion inversion = {{0}, 0, 0};
    double weight = 1;
    int length = 0;
    for (; length < RD_LONG_TAIL && weight > 0x1p-100; length++) {
        weight *= (first + step * length) * scale / (length + 1);
        inversion.above[length] = weight;
    }
    for (int k = length - 1; k > 0; k--)
        inversion.above[k - 1] += inversion.above[k];
    double normaliser = 1 / (1 + inversion.above[0]);
    for (int k = 0; k < length; k++)
        inversion.above[k] *= normaliser;
    return inversion;
}

/* Both samplers give the same values; no uniform is below what the short one leaves out. */
#define RD_USE_INVERSION(plan, inversion)                                                 \
    (*((inversion).above[RD_SHORT_TAIL] < 0x1p-65 ? RD_USE_WIDTH(plan, rd_invert_short)   \
                                                  : RD_USE_WIDTH(plan, rd_invert_long)) = \
         (inversion))
#endif

#endif
