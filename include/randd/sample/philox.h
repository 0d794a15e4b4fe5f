/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), one block at a time. */
#ifndef RD_SAMPLE_PHILOX_H
#define RD_SAMPLE_PHILOX_H

#include <randd/sample/inline.h>

#define RD_PHILOX_ROUNDS 10
#define RD_PHILOX_M0 0xD2511F53U
#define RD_PHILOX_M1 0xCD9E8D57U
#define RD_PHILOX_W0 0x9E3779B9U
#define RD_PHILOX_W1 0xBB67AE85U

typedef struct rd_quad {
    uint32_t w[4];
} rd_quad;

RD_INLINE uint64_t rd_wide_product(uint32_t a, uint32_t b)
{
#ifdef __CUDA_ARCH__ /* nvcc would do all of Philox in 64 bits */
    return (uint64_t)__umulhi(a, b) << 32 | (a * b);
#else
    return (uint64_t)a * b;
#endif
}

RD_INLINE rd_quad rd_philox(rd_quad x, uint32_t key0, uint32_t key1)
{
    RD_UNROLL
    for (int round = 0; round < RD_PHILOX_ROUNDS; round++) {
        uint64_t first = rd_wide_product(RD_PHILOX_M0, x.w[0]);
        uint64_t second = rd_wide_product(RD_PHILOX_M1, x.w[2]);
        x.w[0] = (uint32_t)(second >> 32) ^ x.w[1] ^ key0;
        x.w[1] = (uint32_t)second;
        x.w[2] = (uint32_t)(first >> 32) ^ x.w[3] ^ key1;
        x.w[3] = (uint32_t)first;
        key0 += RD_PHILOX_W0;
        key1 += RD_PHILOX_W1;
    }
    return x;
}

/* With the seed as the key, this gives words 4 * block to 4 * block + 3 of a stream. */
RD_INLINE rd_quad rd_philox_counter(uint64_t stream, uint64_t block)
{
    rd_quad counter = {
        {(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)stream, (uint32_t)(stream >> 32)}};
    return counter;
}

RD_INLINE rd_quad rd_stream_block(uint64_t seed, uint64_t stream, uint64_t block)
{
    return rd_philox(rd_philox_counter(stream, block), (uint32_t)seed, (uint32_t)(seed >> 32));
}

#if defined __x86_64__ && !defined __CUDACC__
#include <emmintrin.h>

/* The same in SSE2, which takes longer but leaves the integer units to the code around it. */
RD_INLINE rd_quad rd_stream_block_aside(uint64_t seed, uint64_t stream, uint64_t block)
{
    const __m128i multipliers = _mm_set_epi64x(RD_PHILOX_M1, RD_PHILOX_M0);
    const __m128i steps = _mm_set_epi64x(RD_PHILOX_W1, RD_PHILOX_W0);
    __m128i x = _mm_set_epi64x((int64_t)stream, (int64_t)block);
    __m128i key = _mm_set_epi64x((int64_t)(seed >> 32), (int64_t)(seed & RD_U32_MAX));
#pragma GCC unroll 10
    for (int round = 0; round < RD_PHILOX_ROUNDS; round++) {
        __m128i keyed = _mm_xor_si128(_mm_srli_epi64(x, 32), key);
        __asm__("" : "+x"(keyed)); /* so that only one xor follows the product */
        x = _mm_xor_si128(_mm_shuffle_epi32(_mm_mul_epu32(x, multipliers), 0x1B), keyed);
        key = _mm_add_epi32(key, steps);
    }
    rd_quad quad;
    memcpy(&quad, &x, sizeof quad);
    return quad;
}
#else
#define rd_stream_block_aside rd_stream_block
#endif

#endif
