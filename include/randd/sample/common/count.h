/* What the integer distributions share. They compute in 64 bits and keep the low half for a 32-bit
 * dtype, so the dtype cannot change a value. */
#ifndef RD_CORE_DISTRIBUTIONS_COMMON_COUNT_H
#define RD_CORE_DISTRIBUTIONS_COMMON_COUNT_H

#include "core/math/basic.h"
#include "core/sampler.h"

/* No parameter or mean is larger, so every count is exact in a double. */
#define RD_LARGEST_COUNT 1e15
/* A mean that leaves 160 standard deviations of a Poisson count below 2^31. */
#define RD_LARGEST_MEAN_I32 2.14e9

/* Two words as one number. Adding the first to the upper half fills the gaps that mrg32k3a leaves
 * among single words, one of which is 0. */
RD_INLINE uint64_t rd_join_64(const uint32_t *w)
{
    uint32_t upper = w[0] + w[1];
    return (uint64_t)upper << 32 | w[0];
}

/* (rd_join_64 + 1/2) / 2^64 rounded once, from 2^-65 to 1. */
RD_INLINE double rd_uniform_fine(const uint32_t *w)
{
    uint64_t n = rd_join_64(w);
    double upper = rd_from_bits(rd_bits(0x1p20) | n >> 32) - 0x1p20;
    double lower = rd_from_bits(rd_bits(0x1p-12) | (n & UINT32_MAX)) - (0x1p-12 - 0x1p-65);
    return upper + lower;
}

/* For a whole number from 0 to below 2^52. AVX2 has no conversion to 64-bit integers. */
RD_INLINE uint64_t rd_to_integer(double whole)
{
    return rd_bits(whole + 0x1p52) ^ rd_bits(0x1p52);
}

/* Makes the samplers name_64 and name_32 from uint64_t name(const C *, const uint32_t *). */
#define RD_DIRECT_WIDTH(name, C, bits)                                                 \
    RD_INLINE void name##_##bits(const C *c, const uint32_t *w, uint##bits##_t out[1]) \
    {                                                                                  \
        out[0] = (uint##bits##_t)name(c, w);                                           \
    }
#define RD_DIRECT_WIDTHS(name, C) RD_DIRECT_WIDTH(name, C, 64) RD_DIRECT_WIDTH(name, C, 32)

/* The same from bool name(const C *, const uint32_t *, double *) and the field to give up with. */
#define RD_REJECTING_WIDTH(name, C, fallback, bits)                                    \
    RD_INLINE bool name##_##bits(const C *c, const uint32_t *w, uint##bits##_t out[1]) \
    {                                                                                  \
        double count;                                                                  \
        bool accepted = name(c, w, &count);                                            \
        out[0] = (uint##bits##_t)rd_to_integer(count);                                 \
        return accepted;                                                               \
    }                                                                                  \
    RD_INLINE void name##_##bits##_give_up(const C *c, uint##bits##_t out[1])          \
    {                                                                                  \
        out[0] = (uint##bits##_t)rd_to_integer(c->fallback);                           \
    }
#define RD_REJECTING_WIDTHS(name, C, fallback) \
    RD_REJECTING_WIDTH(name, C, fallback, 64) RD_REJECTING_WIDTH(name, C, fallback, 32)

/* Both, for RD_SAMPLERS. */
#define RD_WIDTHS(KIND, name, C, words) \
    KIND(name##_64, C, uint64_t, words, 1) KIND(name##_32, C, uint32_t, words, 1)

#ifdef RD_DESCRIBE
#define RD_USE_WIDTH(plan, name) \
    (rd_dtype_bytes((plan)->dtype) == 8 ? RD_USE(plan, name##_64) : RD_USE(plan, name##_32))

#define RD_RARE_RULE(what) "with mrg32k3a, " what " must be 0 or at least 2^-32"

/* Whether an event can happen, yet is too rare for the engine to resolve. */
static inline bool rd_too_rare(const rd_plan *plan, double probability)
{
    return plan->engine->id == RD_MRG32K3A && probability > 0 && probability < 0x1p-32;
}
#endif

#endif
