#include "core/inline.h"

#include <immintrin.h>

typedef __m512i vector;

RD_INLINE vector broadcast(uint32_t word)
{
    return _mm512_set1_epi32((int)word);
}

RD_INLINE vector count_by_twos(uint32_t first)
{
    return _mm512_add_epi32(broadcast(first), _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14));
}

RD_INLINE vector multiply(vector a, vector b)
{
    return _mm512_mul_epu32(a, b);
}

RD_INLINE vector upper_halves(vector a)
{
    return _mm512_shuffle_epi32(a, _MM_PERM_DDBB);
}

RD_INLINE vector xor3(vector late, vector a, vector b)
{
    return _mm512_ternarylogic_epi32(late, a, b, 0x96);
}

RD_INLINE vector interleave(vector even, vector odd)
{
    return _mm512_mask_shuffle_epi32(even, 0xAAAA, odd, _MM_PERM_CCAA);
}

RD_INLINE vector load(const uint32_t *words)
{
    return _mm512_load_si512((const vector *)words);
}

RD_INLINE void store(uint32_t *words, vector a)
{
    _mm512_store_si512((vector *)words, a);
}

#include "core/cpu/philox_simd.h"

const rd_cpu_philox rd_philox_avx512 = {sequence, encrypt_lanes};
