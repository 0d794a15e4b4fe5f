/* The engine's words, unchanged. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_BITS_H
#define RD_SAMPLE_DISTRIBUTIONS_BITS_H

#include <randd/sample/distribution.h>

enum {
    RD_BITS_32,
    RD_BITS_64
};

typedef struct {
    char unused;
} rd_bits_constants;

RD_INLINE rd_choice rd_bits_setup(rd_bits_constants *c, rd_inputs in)
{
    (void)c;
    return rd_choose(in.dtype == RD_U64 ? RD_BITS_64 : RD_BITS_32);
}

RD_INLINE rd_result rd_bits_attempt(const rd_bits_constants *c, rd_attempt a)
{
    (void)c;
    return rd_integer(a.variant == RD_BITS_64 ? (uint64_t)a.w[1] << 32 | a.w[0] : a.w[0]);
}

RD_INLINE rd_reach rd_bits_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_of(0, RD_U32_MAX);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_bits_distribution = {
    .name = "bits",
    .summary = "The engine's words. In u64 the earlier word is the low half.",
    .reach = "Every value, but mrg32k3a never gives 210 of the 2^32 words.",
    .dtypes = {RD_U32, RD_U64},
    .variants = {[RD_BITS_32] = {.words = 1, .elements = 1, .bytes = 4},
                 [RD_BITS_64] = {.words = 2, .elements = 1, .bytes = 8}},
};
#endif

#endif
