/* What the kernels of joint samplers share: a block's values, their draws, and the store. */
#ifndef RD_GPU_JOINT_CUH
#define RD_GPU_JOINT_CUH

#include "gpu/store.cuh"

#include <randd/sample/common/branch.h>

namespace
{

struct block_share {
    uint32_t first, count; /* among the work's values */
    unsigned char *memory;

    __device__ __forceinline__ explicit block_share(const rd_joint_work &work)
    {
        first = blockIdx.x * work.block_values;
        count = min(work.block_values, work.count - first);
        memory = work.workspace ? work.workspace + size_t(first) * work.value_bytes
                                : reinterpret_cast<unsigned char *>(rd_tile_memory);
    }
};

/* Where one of the work's values is, and how many its row has from there. */
struct place : rd_row_start {
    uint64_t rest;

    __device__ __forceinline__ place(const rd_joint_work &work, uint32_t value)
    {
        static_cast<rd_row_start &>(*this) =
            rd_layout_place(&work.source.layout, work.first + value, &rest);
    }
};

template <typename State>
__device__ __noinline__ uint4 serial_draw(State state, const rd_gpu_jumps *jumps, uint64_t streams,
                                          uint64_t quads)
{
    seek(&state, jumps, streams, quads);
    return next_quad(&state);
}

/* So many streams and quads from the request's own stream and origin. */
__device__ __forceinline__ rd_quad draw_at(const rd_word_source &source, uint64_t streams,
                                           uint64_t quads)
{
    if (source.engine == RD_PHILOX)
        return as_quad(philox_quad(source.seed, source.stream + streams, source.word / 4 + quads,
                                   source.word % 4));
    if (source.engine == RD_XORWOW)
        return as_quad(serial_draw(source.state.xorwow, source.jumps, streams, quads));
    if (source.engine != RD_MRG32K3A)
        __trap();
    return as_quad(serial_draw(source.state.mrg, source.jumps, streams, quads));
}

template <bool is_real>
__device__ __forceinline__ void store_element(const rd_joint_work &work, uint32_t index,
                                              rd_result result)
{
    if (work.width) {
        const uint64_t bits = is_real ? rd_bits(result.real[0]) : result.integer[0];
        if (uintptr_t(work.out) % 8 == 0) {
            static_cast<uint64_t *>(work.out)[index] = bits;
        } else {
            static_cast<uint32_t *>(work.out)[2 * index] = bits;
            static_cast<uint32_t *>(work.out)[2 * index + 1] = bits >> 32;
        }
        return;
    }
    const uint32_t unit = is_real ? rd_bitsf(rd_f32_of(result, 0)) : result.integer[0];
    if (work.narrowing.bytes == 0)
        static_cast<uint32_t *>(work.out)[index] = unit;
    else if (work.narrowing.bytes == 2)
        static_cast<uint16_t *>(work.out)[index] = narrow_pair(work.narrowing, unit, 0);
    else
        static_cast<uint8_t *>(work.out)[index] = unit;
}

/* The block writes element(v, j) for each element j of each of its vectors v, in order. */
template <bool is_real, typename Element>
__device__ __forceinline__ void store_vectors(const rd_joint_work &work, const block_share &mine,
                                              Element element)
{
    for (uint32_t i = threadIdx.x; i < mine.count * work.dims; i += RD_BLOCK_THREADS) {
        /* A block with several vectors has so few elements that this is exact. */
        const uint32_t v = work.dims > 8192 ? i / work.dims : divide(i, work.dims_reciprocal);
        store_element<is_real>(work, mine.first * work.dims + i, element(v, i - v * work.dims));
    }
}

} // namespace

#endif
