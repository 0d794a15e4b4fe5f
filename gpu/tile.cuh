/* A warp's walk over its tiles (tiling.h): words into shared memory, and values out of it. */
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
    for (; lane < end; lane++) {
        uint4 words;
        words.x = next_word(&state);
        words.y = next_word(&state);
        words.z = next_word(&state);
        words.w = next_word(&state);
        made.words(lane) = words;
    }
}

/* Calls use(tile) for each of this warp's tiles, with its words made. */
template <typename Use>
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
        if (source.engine == RD_PHILOX)
            make_philox_words(source, tiling, made);
        else if (source.engine == RD_XORWOW)
            make_serial_words(&state.xorwow, source.jumps, tiling, made, step == 0);
        else if (source.engine == RD_MRG32K3A)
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

__device__ __forceinline__ uint32_t head_of(const rd_tiling &tiling, const tile &made)
{
    return made.quad == 0 ? tiling.row_trim.head : tiling.seam_trim.head;
}

/* Where the tile's first wanted value goes. */
__device__ __forceinline__ uint32_t *destination_of(const rd_tiling &tiling, const tile &made,
                                                    void *out)
{
    return static_cast<uint32_t *>(out) + made.row * tiling.row_units +
           (uint64_t(made.quad) * tiling.quad_units + head_of(tiling, made) - tiling.row_trim.head);
}

/* The warp writes to[i] = value(i) for i below count, a line of 128 bytes or four at a time. */
template <typename T, typename Value>
__device__ __forceinline__ void store_lines(T *to, int32_t count, Value value)
{
    int32_t i = int32_t(thread_in_warp()) - int32_t(uintptr_t(to) % 128 / sizeof(T));
    if (i >= 0 && i < count)
        to[i] = value(i);
#pragma unroll 2
    for (i += RD_WARP_THREADS; i < count; i += RD_WARP_THREADS)
        to[i] = value(i);
}

/* Copies the wanted values from shared memory. */
__device__ __forceinline__ void store_tile(const rd_tiling &tiling, const tile &made, void *out)
{
    uint32_t head = head_of(tiling, made);
    bool ends_row = made.quad + made.size.quads == tiling.whole.quads;
    uint32_t tail = ends_row ? tiling.row_trim.tail : tiling.seam_trim.tail;
    uint32_t units = made.size.rows * (made.size.quads * tiling.quad_units - head - tail);
    const uint32_t *from = made.at<uint32_t>(tiling.values_offset) + head;
    uint32_t *to = destination_of(tiling, made, out);
    __syncwarp();
    if (tiling.gap_units == 0 && (head | units) % 4 == 0 && uintptr_t(to) % 16 == 0)
        store_lines(reinterpret_cast<uint4 *>(to), units / 4,
                    [&](uint32_t i) { return reinterpret_cast<const uint4 *>(from)[i]; });
    else
        store_lines(to, units, [&](uint32_t i) {
            return from[i + divide(i, tiling.segment_reciprocal) * tiling.gap_units];
        });
}

} // namespace

#endif
