/* Words to uniform numbers. */
#ifndef RD_SAMPLE_MATH_UNIFORM_H
#define RD_SAMPLE_MATH_UNIFORM_H

#include <randd/sample/math/basic.h>

/* curand_uniform: from 2^-33 to 1. */
RD_INLINE float rd_uniform_closedf(uint32_t word)
{
    return rd_fmaf((float)word, RD_POW2F(-32), RD_POW2F(-33));
}

/* The 53 bits that cuRAND takes from two words. */
RD_INLINE uint64_t rd_join_53(uint32_t first, uint32_t second)
{
    return first ^ (uint64_t)second << 21;
}

/* curand_uniform2_double: (n + 1/2) / 2^53 rounded once, from 2^-54 to 1. */
RD_INLINE double rd_uniform_closed(uint32_t first, uint32_t second)
{
    uint64_t n = rd_join_53(first, second);
#ifdef __AVX512DQ__ /* the one target that converts vectors of 64-bit integers quickly */
    return rd_fma((double)(int64_t)n, RD_POW2(-53), RD_POW2(-54));
#elif !defined RD_EXACT_FLAGS /* a caller of single values */
    return rd_mul((double)(int64_t)(2 * n + 1), RD_POW2(-54));
#else
    double upper = rd_from_bits(rd_bits(1.0) | n >> 1) - 1.25;
    double lower = rd_from_bits(rd_bits(0.25 + RD_POW2(-54)) | (n & 1) << 1);
    return upper + lower;
#endif
}

/* An odd multiple of 2^-53, within 2^-53 of rd_uniform_closed. It is never 0, 1/2 or 1, and both
 * 1 - u and u - 1/2 are exact. */
RD_INLINE double rd_uniform_open(uint32_t first, uint32_t second)
{
    return rd_from_bits(rd_bits(1.0) | rd_join_53(first, second) >> 1) - (1 - RD_POW2(-53));
}

/* The same from one word: an odd multiple of 2^-33. */
RD_INLINE double rd_uniform_coarse(uint32_t word)
{
    return rd_from_bits(rd_bits(1.0) | (uint64_t)word << 20) - (1 - RD_POW2(-33));
}

/* The last two times 2^53, as angles for rd_sincos_turn. */
RD_INLINE uint64_t rd_turn_open(uint32_t first, uint32_t second)
{
    return rd_join_53(first, second) | 1;
}

RD_INLINE uint64_t rd_turn_coarse(uint32_t word)
{
    return rd_join_53(1U << 20, word);
}

#endif
