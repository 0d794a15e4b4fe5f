#include <randd/sample/inline.h>

#include <immintrin.h>

typedef __m256i vector;

enum {
    MAX_GROUPS = 3 /* in flight, to hide the multiplier's latency; more would spill */
};

RD_INLINE vector broadcast(uint32_t word)
{
    return _mm256_set1_epi32((int)word);
}

RD_INLINE vector add(vector a, vector b)
{
    return _mm256_add_epi32(a, b);
}

RD_INLINE vector count_from(uint32_t first)
{
    return add(broadcast(first), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

RD_INLINE vector multiply(vector a, vector b)
{
    return _mm256_mul_epu32(a, b);
}

RD_INLINE vector odd_words(vector a)
{
    return _mm256_srli_epi64(a, 32);
}

RD_INLINE vector xor2(vector a, vector b)
{
    return _mm256_xor_si256(a, b);
}

RD_INLINE vector xor3(vector late, vector a, vector b)
{
    return xor2(late, xor2(a, b));
}

/* In every four words, two of a and then two of b. */
#define PICK(a, b, order) \
    _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), order))

RD_INLINE vector load(const uint32_t *words)
{
    return _mm256_load_si256((const vector *)words);
}

RD_INLINE void store(uint32_t *words, vector a)
{
    _mm256_store_si256((vector *)words, a);
}

#include "core/cpu/philox_simd.h"

const rd_cpu_philox rd_philox_avx2 = {sequence, count_rows, encrypt_lanes};
