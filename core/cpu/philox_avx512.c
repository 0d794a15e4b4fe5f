#include <randd/sample/inline.h>

#include <immintrin.h>

typedef __m512i vector;

enum {
    MAX_GROUPS = 4 /* in flight, to hide the multiplier's latency; more would spill */
};

RD_INLINE vector broadcast(uint32_t word)
{
    return _mm512_set1_epi32((int)word);
}

RD_INLINE vector add(vector a, vector b)
{
    return _mm512_add_epi32(a, b);
}

RD_INLINE vector count_from(uint32_t first)
{
    return add(broadcast(first),
               _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

RD_INLINE vector multiply(vector a, vector b)
{
    return _mm512_mul_epu32(a, b);
}

RD_INLINE vector odd_words(vector a)
{
    return _mm512_srli_epi64(a, 32);
}

RD_INLINE vector xor2(vector a, vector b)
{
    return _mm512_xor_si512(a, b);
}

RD_INLINE vector xor3(vector late, vector a, vector b)
{
    return _mm512_ternarylogic_epi32(late, a, b, 0x96);
}

/* In every four words, two of a and then two of b. */
#define PICK(a, b, order) \
    _mm512_castps_si512(_mm512_shuffle_ps(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b), order))

RD_INLINE vector load(const uint32_t *words)
{
    return _mm512_load_si512((const vector *)words);
}

RD_INLINE void store(uint32_t *words, vector a)
{
    _mm512_store_si512((vector *)words, a);
}

#include "core/cpu/philox_simd.h"

const rd_cpu_philox rd_philox_avx512 = {sequence, count_rows, encrypt_lanes};
