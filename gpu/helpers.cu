/* The kernels that do not depend on the distribution. */
#include "gpu/store.cuh"

namespace
{

__global__
__launch_bounds__(RD_BLOCK_THREADS) void store_words(const RD_IN_PLACE rd_word_source source,
                                                     const rd_tiling tiling, void *out)
{
    for_each_tile<false>(source, tiling, [&](const tile &made) {
        store_lines(reinterpret_cast<uint4 *>(destination_of(tiling, made, out)), made.lanes(),
                    [&](uint32_t lane) { return made.words(lane); });
    });
}

struct philox_place {
    uint64_t seed, stream, word;
};

__device__ __forceinline__ void seek(philox_place *at, const rd_gpu_jumps *, uint64_t streams,
                                     uint64_t quads)
{
    *at = {at->seed, at->stream + streams, at->word + 4 * quads};
}

__device__ __forceinline__ uint4 next_quad(philox_place *at)
{
    uint64_t word = at->word;
    at->word += 4;
    return philox_quad(at->seed, at->stream, word / 4, word % 4);
}

template <typename State>
__device__ __forceinline__ void store_run(State state, const rd_word_source &source,
                                          rd_tile_size size, uint4 *out)
{
    uint32_t runs = (size.quads - 1) / RD_QUADS_PER_SEEK + 1;
    uint32_t thread = blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
    uint32_t row = thread / runs, first = thread % runs * RD_QUADS_PER_SEEK;
    if (row >= size.rows)
        return;
    rd_row_start start = rd_layout_row(&source.layout, source.row + row);
    seek(&state, source.jumps, start.stream, (start.value >> source.quad_values_log2) + first);
#pragma unroll 1
    for (uint32_t quad = first; quad < min(first + RD_QUADS_PER_SEEK, size.quads); quad++)
        out[row * size.quads + quad] = next_quad(&state);
}

__global__
__launch_bounds__(RD_BLOCK_THREADS) void seek_words(const RD_IN_PLACE rd_word_source source,
                                                    rd_tile_size size, uint4 *out)
{
    if (source.engine == RD_XORWOW)
        store_run(source.state.xorwow, source, size, out);
    else if (source.engine == RD_MRG32K3A)
        store_run(source.state.mrg, source, size, out);
    else if (source.engine == RD_PHILOX)
        store_run(philox_place{source.seed, source.stream, source.word}, source, size, out);
    else
        __trap();
}

__global__ void copy(void *to, const uint32_t *from, uint32_t units, rd_narrowing narrowing)
{
    uint32_t unit = blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
    if (unit >= units)
        return;
    /* Vectors are real, so a narrow element has two bytes. */
    if (narrowing.bytes)
        static_cast<uint16_t *>(to)[unit] = narrow_pair(narrowing, from[unit], 0);
    else
        static_cast<uint32_t *>(to)[unit] = from[unit];
}

} // namespace

const rd_gpu_helpers rd_gpu_helper_kernels = {reinterpret_cast<const void *>(store_words),
                                              reinterpret_cast<const void *>(seek_words),
                                              reinterpret_cast<const void *>(copy)};
