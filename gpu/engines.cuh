/* The engines on the device. */
#ifndef RD_GPU_ENGINES_CUH
#define RD_GPU_ENGINES_CUH

#include "gpu/kernels.h"

#include <cuda_runtime.h>
#include <nv/target>

#ifndef QUALIFIERS
#define QUALIFIERS static __forceinline__ __device__
#endif
#include <curand_philox4x32_x.h>

namespace
{

__device__ __forceinline__ uint32_t thread_in_warp()
{
    return threadIdx.x % RD_WARP_THREADS;
}

__device__ __forceinline__ rd_quad as_quad(uint4 words)
{
    return {{words.x, words.y, words.z, words.w}};
}

__device__ __forceinline__ uint4 philox_block(uint64_t seed, uint64_t stream, uint32_t block_high,
                                              uint32_t block_low)
{
    return curand_Philox4x32_10(make_uint4(block_low, block_high, stream, stream >> 32),
                                make_uint2(seed, seed >> 32));
}

/* Four words that start skip words into this block. */
__device__ __forceinline__ uint4 philox_quad(uint64_t seed, uint64_t stream, uint64_t block,
                                             uint32_t skip)
{
    uint4 a = philox_block(seed, stream, block >> 32, block);
    if (skip == 0)
        return a;
    uint4 b = philox_block(seed, stream, (block + 1) >> 32, block + 1);
    return skip == 1   ? make_uint4(a.y, a.z, a.w, b.x)
           : skip == 2 ? make_uint4(a.z, a.w, b.x, b.y)
                       : make_uint4(a.w, b.x, b.y, b.z);
}

/* Where in a tile this thread's run of a serial engine's quads starts. Each such engine has
 * next_word, jump, and jump_to_runs. The last moves a rectangle's first state to the threads' runs
 * in the tile at this row and quad, and the whole warp calls it. */
struct run {
    uint32_t row, quad;

    __device__ __forceinline__ explicit run(const rd_tiling &tiling)
    {
        row = thread_in_warp() >> tiling.row_threads_log2;
        quad = (thread_in_warp() - (row << tiling.row_threads_log2)) * tiling.run_quads;
    }
};

/* Bit n is set if jump n is needed. */
__device__ __forceinline__ uint64_t jump_bits(uint32_t rows, uint32_t quads)
{
    return uint64_t(rows) << RD_FIRST_ROW_JUMP | quads;
}

__device__ __forceinline__ uint32_t next_word(rd_xorwow *state)
{
    return rd_xorwow_next(state);
}

/* Streams are a multiple of 2^32 words apart. */
__device__ __forceinline__ uint32_t weyl_step(uint32_t jump)
{
    return jump < RD_FIRST_ROW_JUMP ? 4 * RD_XORWOW_INCREMENT << jump : 0;
}

__device__ __forceinline__ void jump(rd_xorwow *state, const rd_gpu_jumps *jumps, uint32_t n)
{
    uint32_t sum[RD_XORWOW_WORDS] = {};
    const auto *sums = jumps->xorwow[n].by_nibble;
    /* Unrolled, this would be most of each kernel's code. */
#pragma unroll 1
    for (uint32_t word = 0; word < RD_XORWOW_WORDS; word++, sums += 8) {
        RD_UNROLL
        for (uint32_t nibble = 0; nibble < 8; nibble++) {
            uint32_t value = state->shift[0] >> 4 * nibble & 15;
            RD_UNROLL
            for (uint32_t i = 0; i < RD_XORWOW_WORDS; i++)
                sum[i] ^= __ldg(&sums[nibble][i][value]);
        }
        RD_UNROLL
        for (uint32_t i = 1; i < RD_XORWOW_WORDS; i++)
            state->shift[i - 1] = state->shift[i];
    }
    memcpy(state->shift, sum, sizeof sum);
    state->weyl += weyl_step(n);
}

__device__ __forceinline__ uint32_t xor_over_warp(uint32_t x)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_xor_sync(~0U, x);
#else
    RD_UNROLL
    for (uint32_t distance = 1; distance < RD_WARP_THREADS; distance *= 2)
        x ^= __shfl_xor_sync(~0U, x, distance);
    return x;
#endif
}

/* While a warp's threads have one state, each can take one bit of every word. */
__device__ __forceinline__ void jump_together(rd_xorwow *state, const rd_gpu_jumps *jumps,
                                              uint32_t n)
{
    uint32_t me = thread_in_warp(), sum[RD_XORWOW_WORDS] = {};
    RD_UNROLL
    for (uint32_t word = 0; word < RD_XORWOW_WORDS; word++) {
        uint32_t mask = 0 - (state->shift[word] >> me & 1);
        RD_UNROLL
        for (uint32_t i = 0; i < RD_XORWOW_WORDS; i++)
            sum[i] ^= __ldg(&jumps->xorwow[n].by_bit[word][i][me]) & mask;
    }
    RD_UNROLL
    for (uint32_t i = 0; i < RD_XORWOW_WORDS; i++)
        state->shift[i] = xor_over_warp(sum[i]);
    state->weyl += weyl_step(n);
}

/* The warp visits each thread's start in turn. Jumps by the threads alone would read far more
 * tables, and a small launch would spend most of its time waiting for them. */
__device__ __forceinline__ void jump_to_runs(rd_xorwow *state, const rd_gpu_jumps *jumps,
                                             const rd_tiling &tiling, uint32_t row, uint32_t quad)
{
    rd_xorwow row_start = *state;
#pragma unroll 1
    for (uint64_t bits = jump_bits(row, quad); bits; bits &= bits - 1)
        jump_together(&row_start, jumps, __ffsll(bits) - 1);
    rd_xorwow visited = *state = row_start;
    uint32_t run_jump = __ffs(tiling.run_quads) - 1;
#pragma unroll 1
    for (uint32_t thread = 1; thread < RD_WARP_THREADS; thread++) {
        bool starts_row = (thread & ((1U << tiling.row_threads_log2) - 1)) == 0;
        if (starts_row)
            visited = row_start;
        jump_together(&visited, jumps, starts_row ? RD_FIRST_ROW_JUMP : run_jump);
        if (starts_row)
            row_start = visited;
        if (thread == thread_in_warp())
            *state = visited;
    }
}

/* MRG32k3a's moduli are just below 2^32, so this gives a congruent number below 2^47. */
template <uint64_t modulus> __device__ __forceinline__ uint64_t fold_high_word(uint64_t x)
{
    return uint64_t(uint32_t(x >> 32)) * uint32_t(0 - modulus) + uint32_t(x);
}

/* x % modulus for x below 2^54, at a third of the cost. */
template <uint64_t modulus> __device__ __forceinline__ uint32_t reduce(uint64_t x)
{
    constexpr uint32_t excess = uint32_t(0 - modulus);
    if constexpr (excess >= 1 << 8)
        x = fold_high_word<modulus>(x);
    uint32_t low = x, sum = low + uint32_t(x >> 32) * excess;
    return sum < low || sum >= modulus ? sum + excess : sum;
}

/* The words of rd_mrg_next. */
__device__ __forceinline__ uint32_t next_word(rd_mrg *state)
{
    constexpr uint32_t m1 = RD_MRG_M1, m2 = RD_MRG_M2;
    uint32_t first = reduce<m1>(RD_MRG_A12 * state->first[1] + RD_MRG_A13 * (m1 - state->first[0]));
    uint32_t second =
        reduce<m2>(RD_MRG_A21 * state->second[2] + RD_MRG_A23 * (m2 - state->second[0]));
    *state = {{state->first[1], state->first[2], first},
              {state->second[1], state->second[2], second}};
    return __double2uint_rz((first - second + (first <= second ? m1 : 0)) * RD_MRG_SCALE);
}

template <uint64_t modulus>
__device__ __forceinline__ void multiply(const uint32_t matrix[3][3], uint32_t terms[3])
{
    const uint64_t old[] = {terms[0], terms[1], terms[2]};
    RD_UNROLL
    for (int row = 0; row < 3; row++) {
        uint64_t sum = 0;
        RD_UNROLL
        for (int i = 0; i < 3; i++)
            sum += fold_high_word<modulus>(__ldg(&matrix[row][i]) * old[i]);
        terms[row] = reduce<modulus>(sum);
    }
}

__device__ __forceinline__ void jump(rd_mrg *state, const rd_gpu_jumps *jumps, uint32_t n)
{
    multiply<RD_MRG_M1>(jumps->mrg[n].first, state->first);
    multiply<RD_MRG_M2>(jumps->mrg[n].second, state->second);
}

/* Its jumps are too cheap to share. */
__device__ __forceinline__ void jump_to_runs(rd_mrg *state, const rd_gpu_jumps *jumps,
                                             const rd_tiling &tiling, uint32_t row, uint32_t quad)
{
    run mine(tiling);
#pragma unroll 1
    for (uint64_t bits = jump_bits(row + mine.row, quad + mine.quad); bits; bits &= bits - 1)
        jump(state, jumps, __ffsll(bits) - 1);
}

/* The warp takes the jumps in step, so that its threads read one table at a time. */
template <typename State>
__device__ __forceinline__ void seek(State *state, const rd_gpu_jumps *jumps, uint64_t streams,
                                     uint64_t quads)
{
#pragma unroll 1
    for (uint32_t n = 0; n < RD_GPU_JUMP_COUNT; n++) {
        uint64_t distance = n & RD_FIRST_ROW_JUMP ? streams : quads;
        if (distance >> (n / RD_FIRST_FAR_JUMP * 32 + n % RD_FIRST_ROW_JUMP) & 1)
            jump(state, jumps, n);
    }
}

template <typename State> __device__ __forceinline__ uint4 next_quad(State *state)
{
    uint4 words;
    words.x = next_word(state);
    words.y = next_word(state);
    words.z = next_word(state);
    words.w = next_word(state);
    return words;
}

} // namespace

#endif
