/* What the integer distributions share. They compute in 64 bits and keep the low half for a 32-bit
 * dtype, so the dtype cannot change a value. */
#ifndef RD_SAMPLE_COMMON_COUNT_H
#define RD_SAMPLE_COMMON_COUNT_H

#include <randd/sample/distribution.h>
#include <randd/sample/math/basic.h>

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
    double upper = rd_from_bits(rd_bits(RD_POW2(20)) | n >> 32) - RD_POW2(20);
    double lower =
        rd_from_bits(rd_bits(RD_POW2(-12)) | (n & RD_U32_MAX)) - (RD_POW2(-12) - RD_POW2(-65));
    return upper + lower;
}

/* Of a whole number from 0 to below 2^52. AVX2 has no conversion to 64-bit integers. */
RD_INLINE rd_result rd_count(double whole)
{
    return rd_integer(rd_bits(whole + RD_POW2(52)) ^ rd_bits(RD_POW2(52)));
}

/* Of a Poisson or binomial count. A hat passes none whose log-probability is 74 below its peak, and
 * by Bernstein's inequality this one's is. Inversion stops sooner. */
RD_INLINE double rd_greatest_count(double mean, double variance)
{
    return mean > 0 ? floor(mean + 76.0 / 3 + rd_sqrt(rd_fma(152, variance, 76.0 * 76 / 9))) : 0;
}

#define RD_RARE_RULE(what) "with mrg32k3a, " what " must be 0 or at least 2^-32"

/* Whether an event can happen, yet is too rare for the engine to resolve. */
RD_INLINE bool rd_too_rare(rd_inputs in, double probability)
{
    return in.coarse && probability > 0 && probability < RD_POW2(-32);
}

#endif
