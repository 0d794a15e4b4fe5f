/* A warp's walk over its tiles (tiling.h): their words, made in shared memory. */
#ifndef RD_GPU_TILE_CUH
#define RD_GPU_TILE_CUH

#include "gpu/engines.cuh"

/* Lets a kernel index an argument with no private copy of it. */
#if CUDART_VERSION >= 11070
#define RD_IN_PLACE __grid_constant__
#else
#define RD_IN_PLACE
#endif

extern __shared__ uint4 rd_tile_memory[];

namespace
{

/* Exact while n times the divisor is below 2^31. */
__device__ __forceinline__ uint32_t divide(uint32_t n, uint32_t reciprocal)
{
    return __umulhi(2 * n, reciprocal);
}

struct tile {
    uint32_t row, quad; /* its first */
    rd_tile_size size;
    unsigned char *memory;

    __device__ __forceinline__ uint32_t lanes() const
    {
        return size.rows * size.quads;
    }

    template <typename T> __device__ __forceinline__ T *at(uint32_t offset) const
    {
        return reinterpret_cast<T *>(memory + offset);
    }

    /* Swizzled, so that neither consecutive lanes nor the starts of runs share a bank. */
    __device__ __forceinline__ uint4 &words(uint32_t lane) const
    {
        return at<uint4>(0)[lane ^ (lane >> 3 & 7)];
    }
};

__device__ __forceinline__ void make_philox_words(const rd_word_source &source,
                                                  const rd_tiling &tiling, const tile &made)
{
    uint64_t stream = source.stream + made.row, block = source.word / 4 + made.quad;
#pragma unroll 1
    for (uint32_t lane = thread_in_warp(); lane < made.lanes(); lane += RD_WARP_THREADS) {
        uint32_t row = divide(lane, tiling.quads_reciprocal);
        made.words(lane) = philox_quad(source.seed, stream + row,
                                       block + (lane - row * tiling.tile.quads), source.word % 4);
    }
}

__device__ __forceinline__ void load_stored_words(const rd_word_source &source,
                                                  const rd_tiling &tiling, const tile &made)
{
    const uint4 *first = reinterpret_cast<const uint4 *>(source.stored) +
                         (made.row * tiling.whole.quads + made.quad);
#pragma unroll 2
    for (uint32_t lane = thread_in_warp(); lane < made.lanes(); lane += RD_WARP_THREADS)
        made.words(lane) = first[lane];
}

__device__ __forceinline__ void make_scattered_words(const rd_word_source &source,
                                                     const rd_tiling &tiling, const tile &made)
{
#pragma unroll 1
    for (uint32_t lane = thread_in_warp(); lane < made.lanes();) {
        uint32_t row = divide(lane, tiling.quads_reciprocal), first = row * tiling.tile.quads;
        rd_row_start start = rd_layout_row(&source.layout, source.row + made.row + row);
        uint64_t block =
            source.word / 4 + (start.value >> source.quad_values_log2) + made.quad - first;
#pragma unroll 1
        for (; lane < first + made.size.quads; lane += RD_WARP_THREADS)
            made.words(lane) = philox_quad(source.seed, source.stream + start.stream, block + lane,
                                           source.word % 4);
    }
}

__device__ __forceinline__ void find_shifts(const rd_word_source &source, const rd_tiling &tiling,
                                            const tile &made)
{
    uint32_t last = (1U << source.quad_values_log2) - 1;
#pragma unroll 1
    for (uint32_t row = thread_in_warp(); row < made.size.rows; row += RD_WARP_THREADS) {
        uint32_t value = rd_layout_row(&source.layout, source.row + made.row + row).value;
        made.at<uint8_t>(tiling.shifts_offset)[row] =
            (~value & last) * (tiling.quad_units >> source.quad_values_log2);
    }
}

/* start is the state before this thread's run in the last tile or, at first, the rectangle's. */
template <typename State>
__device__ __forceinline__ void make_serial_words(State *start, const rd_gpu_jumps *jumps,
                                                  const rd_tiling &tiling, const tile &made,
                                                  bool is_first)
{
    if (is_first)
        jump_to_runs(start, jumps, tiling, made.row, made.quad);
    /* Tiles never grow, so a thread with no run here has none later. */
    run mine(tiling);
    if (mine.row >= made.size.rows || mine.quad >= made.size.quads)
        return;
    if (!is_first)
        jump(start, jumps, __ffsll(jump_bits(tiling.stride.rows, tiling.stride.quads)) - 1);
    State state = *start;
    uint32_t lane = mine.row * made.size.quads + mine.quad;
    uint32_t end = lane + min(tiling.run_quads, made.size.quads - mine.quad);
#pragma unroll 1
    for (; lane < end; lane++)
        made.words(lane) = next_quad(&state);
}

/* Calls use(tile) for each of this warp's tiles, with its words made. A general kernel takes
 * scattered or stored words, and not a serial engine's: see rd_gpu_sampler. */
template <bool general, typename Use>
__device__ __forceinline__ void for_each_tile(const rd_word_source &source, const rd_tiling &tiling,
                                              Use use)
{
    /* The shuffle shows the compiler that the whole warp walks together. */
    uint32_t in_block = __shfl_sync(~0U, threadIdx.x / RD_WARP_THREADS, 0);
    uint32_t warp = blockIdx.x * RD_BLOCK_WARPS + in_block, down = warp / tiling.warps_across;
    tile made = {down * tiling.share.rows,
                 (warp - down * tiling.warps_across) * tiling.share.quads,
                 {},
                 reinterpret_cast<unsigned char *>(rd_tile_memory) + in_block * tiling.warp_bytes};
    rd_serial_state state = source.state;
#pragma unroll 1
    for (uint32_t step = 0;
         step < tiling.steps && made.row < tiling.whole.rows && made.quad < tiling.whole.quads;
         step++) {
        made.size = {min(tiling.tile.rows, tiling.whole.rows - made.row),
                     min(tiling.tile.quads, tiling.whole.quads - made.quad)};
        if (general && tiling.ragged)
            find_shifts(source, tiling, made);
        if (general && source.stored)
            load_stored_words(source, tiling, made);
        else if (general && source.scattered)
            make_scattered_words(source, tiling, made);
        else if (source.engine == RD_PHILOX)
            make_philox_words(source, tiling, made);
        else if (!general && source.engine == RD_XORWOW)
            make_serial_words(&state.xorwow, source.jumps, tiling, made, step == 0);
        else if (!general && source.engine == RD_MRG32K3A)
            make_serial_words(&state.mrg, source.jumps, tiling, made, step == 0);
        else
            __trap();
        __syncwarp();
        use(made);
        __syncwarp();
        made.row += tiling.stride.rows;
        made.quad += tiling.stride.quads;
    }
}

} // namespace

#endif
