/* The public functions for permutations. Each takes the same time for any index, and no memory. */
#ifndef RD_SAMPLE_SHUFFLE_H
#define RD_SAMPLE_SHUFFLE_H

#include <randd/sample/distributions/permutation.h>

RD_INLINE uint64_t rd_permutation_at(uint64_t seed, uint64_t stream, uint64_t index, uint64_t n,
                                     bool inverse)
{
    if (RD_UNLIKELY(index >= n || n > 1ULL << 63))
        return RD_U64_MAX;
    const rd_permutation_constants c = rd_permutation_of(n, inverse);
    return rd_permute(&c, rd_stream_block(seed, stream, 0), index);
}

/* Where item index goes in this stream's shuffle of 0 to n - 1. Every bit is set unless n is from 1
 * to 2^63, and index is below it. */
RD_INLINE uint64_t randd_permutation_at(uint64_t seed, uint64_t stream, uint64_t index, uint64_t n)
{
    return rd_permutation_at(seed, stream, index, n, false);
}

/* Which item comes to place index. */
RD_INLINE uint64_t randd_permutation_inverse_at(uint64_t seed, uint64_t stream, uint64_t index,
                                                uint64_t n)
{
    return rd_permutation_at(seed, stream, index, n, true);
}

#endif
