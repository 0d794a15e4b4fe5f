/* The kernels that do not depend on the distribution: words from cuRAND's device API, for what a
 * sampler's own kernel cannot make in place, and trimming. */
#include "gpu/kernels.h"

#include <curand_kernel.h>

namespace
{

__device__ uint32_t thread_index()
{
    return blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
}

__global__ void philox_words(rd_quad_rows to, uint64_t seed, uint64_t stream, uint64_t word)
{
    uint32_t lane = thread_index(), row = lane / to.quads;
    if (row >= to.rows)
        return;
    curandStatePhilox4_32_10_t state;
    curand_init(seed, stream + row, word + 4ULL * (lane - row * to.quads), &state);
    reinterpret_cast<uint4 *>(to.out)[lane] = curand4(&state);
}

/* A thread's share of a serial engine's rows. */
struct run {
    uint32_t row, first;

    __device__ explicit run(const rd_quad_rows &to)
    {
        uint32_t per_row = (to.quads - 1) / RD_SERIAL_QUADS_PER_THREAD + 1;
        row = thread_index() / per_row;
        first = (thread_index() - row * per_row) * RD_SERIAL_QUADS_PER_THREAD;
    }

    template <typename State> __device__ void store(const rd_quad_rows &to, State *state) const
    {
        uint4 *out = reinterpret_cast<uint4 *>(to.out) + row * to.quads;
        uint32_t end = min(first + RD_SERIAL_QUADS_PER_THREAD, to.quads);
        for (uint32_t quad = first; quad < end; quad++) {
            uint4 words;
            words.x = curand(state);
            words.y = curand(state);
            words.z = curand(state);
            words.w = curand(state);
            out[quad] = words;
        }
    }
};

/* Unlike cuRAND's own jump this has no branch on the state's bits, so a warp's loads are shared and
 * all in flight at once. */
__device__ void jump(rd_xorwow *state, const rd_xorwow_jump *powers, uint64_t times)
{
    for (uint32_t n = 0; times >> n; n++) {
        if (!(times >> n & 1))
            continue;
        const uint4 *matrix = reinterpret_cast<const uint4 *>(powers + n);
        uint32_t sum[RD_XORWOW_WORDS] = {};
        RD_UNROLL
        for (uint32_t word = 0; word < RD_XORWOW_WORDS; word++) {
#pragma unroll
            for (uint32_t load = 0; load < 8 * RD_XORWOW_WORDS; load++) {
                uint4 loaded = __ldg(matrix++);
                const uint32_t entries[] = {loaded.x, loaded.y, loaded.z, loaded.w};
                RD_UNROLL
                for (uint32_t i = 4 * load; i < 4 * load + 4; i++)
                    sum[i % RD_XORWOW_WORDS] ^=
                        entries[i % 4] & (0 - (state->shift[word] >> i / RD_XORWOW_WORDS & 1));
            }
        }
        memcpy(state->shift, sum, sizeof sum);
    }
}

/* The CPU has made the long jump once, so each thread makes only a short one. */
__global__ void xorwow_words(rd_quad_rows to, rd_xorwow start, const rd_xorwow_jump *jumps)
{
    run mine(to);
    if (mine.row >= to.rows)
        return;
    jump(&start, jumps + RD_XORWOW_STREAM_LOG2, mine.row);
    jump(&start, jumps, 4ULL * mine.first);
    curandStateXORWOW_t state = {};
    state.d = start.weyl + RD_XORWOW_INCREMENT * 4 * mine.first;
    for (int i = 0; i < RD_XORWOW_WORDS; i++)
        state.v[i] = start.shift[i];
    mine.store(to, &state);
}

/* cuRAND's own jump multiplies whole matrices in doubles, which costs far more than the words. */
__global__ void mrg_words(rd_quad_rows to, rd_mrg start, const rd_mrg_jump *jumps)
{
    run mine(to);
    if (mine.row >= to.rows)
        return;
    rd_mrg_skip(&start, jumps + RD_MRG_STREAM_LOG2, mine.row);
    rd_mrg_skip(&start, jumps, 4ULL * mine.first);
    curandStateMRG32k3a_t state = {};
    for (int i = 0; i < 3; i++) {
        state.s1[i] = start.first[i];
        state.s2[i] = start.second[i];
    }
    mine.store(to, &state);
}

__global__ void copy_rows(uint32_t *to, const uint32_t *from, uint32_t units, uint32_t row_units,
                          uint32_t pitch_units)
{
    uint32_t unit = thread_index(), row = unit / row_units;
    if (unit < units)
        to[unit] = from[row * pitch_units + (unit - row * row_units)];
}

const void *serial_words(rd_engine_id engine)
{
    switch (engine) {
    case RD_XORWOW:
        return reinterpret_cast<const void *>(xorwow_words);
    case RD_MRG32K3A:
        return reinterpret_cast<const void *>(mrg_words);
    default:
        return nullptr;
    }
}

} // namespace

const rd_gpu_helpers rd_gpu_helper_kernels = {reinterpret_cast<const void *>(philox_words),
                                              serial_words,
                                              reinterpret_cast<const void *>(copy_rows)};
