/* What a vector sampler does with a tile, and its three kernels for longer vectors. */
#include "gpu/sampler.cuh"

namespace
{

/* The raw components of a thread's vectors, which are a warp's width apart. */
struct components {
    double *first;
    uint32_t pitch;

    __device__ __forceinline__ double &operator()(uint32_t i, uint32_t vector = 0) const
    {
        return first[i * pitch + vector * RD_WARP_THREADS];
    }
};

template <uint32_t vectors> struct folds {
    rd_fold of[vectors];
};

template <typename S, uint32_t vectors, uint32_t unrolled>
__device__ __forceinline__ folds<vectors> fold_terms(const constants &c, components raw, uint32_t j,
                                                     uint32_t terms)
{
    folds<vectors> folded = {};
#pragma unroll unrolled
    for (uint32_t i = 0; i < terms; i++) {
        RD_UNROLL
        for (uint32_t v = 0; v < vectors; v++)
            folded.of[v] = RD_OF(fold)(&c, {S::index, j, i, raw(i, v)}, folded.of[v]);
    }
    return folded;
}

template <typename S, uint32_t vectors, uint32_t unrolled>
__device__ __forceinline__ void finish_element(const constants &c, components raw, uint32_t j,
                                               folds<vectors> first, double values[vectors])
{
    uint32_t terms = j == 0 ? 0 : RD_OF(terms)(&c, j);
    folds<vectors> folded = terms == 0 ? first : fold_terms<S, vectors, unrolled>(c, raw, j, terms);
    RD_UNROLL
    for (uint32_t v = 0; v < vectors; v++)
        values[v] = RD_OF(finish)(&c, {S::index, j, j, raw(j, v)}, folded.of[v]);
}

/* A warp's threads as columns of lanes and, in a tile with fewer lanes, rows of groups or elements.
 */
struct thread_grid {
    uint32_t columns, rows, column, row;

    __device__ __forceinline__ explicit thread_grid(const rd_tiling &tiling)
    {
        uint32_t columns_log2 = min(tiling.lanes_log2, 5U);
        columns = 1U << columns_log2;
        rows = RD_WARP_THREADS >> columns_log2;
        column = thread_in_warp() & (columns - 1);
        row = thread_in_warp() >> columns_log2;
    }
};

template <typename S>
__device__ __forceinline__ void sample_tile_components(const constants &c, const rd_tiling &tiling,
                                                       const tile &made)
{
    uint32_t room = 1U << tiling.lanes_log2, groups = (tiling.dims - 1) / S::elements + 1;
    auto store = [&](uint32_t lane, uint32_t group, rd_result result) {
        components raw = {made.at<double>(tiling.raw_offset) + lane, room};
        RD_UNROLL
        for (uint32_t i = 0; i < S::elements; i++)
            raw(group * S::elements + i) = result.real[i];
        return result.accepted;
    };
    auto attempt = [&](uint32_t lane, uint32_t group, uint32_t number) {
        return store(lane, group, S::attempt(c, as_quad(made.words(lane)), 0, group, number));
    };

    /* The first attempts go a group at a time, since that fixes the keys of their spills. Item
     * group * room + lane falls to the thread of that number, modulo the warp's width. */
    thread_grid me(tiling);
    uint32_t rejected = 0;
#pragma unroll 1
    for (uint32_t group = me.row; group < groups; group += me.rows) {
#pragma unroll 1
        for (uint32_t lane = me.column; lane < made.lanes(); lane += RD_WARP_THREADS)
            if (!attempt(lane, group, 0))
                rejected |= 1U << (group * room + lane) / RD_WARP_THREADS;
    }
    pending_items pending = {made.at<uint8_t>(tiling.pending_offset), 0};
#pragma unroll 1
    for (; __any_sync(~0U, rejected); rejected &= rejected - 1)
        pending.add_if(rejected, (__ffs(rejected) - 1) * RD_WARP_THREADS + thread_in_warp());
    __syncwarp();
    retry_packed(
        pending, 1,
        [&](uint32_t item, uint32_t number) {
            return attempt(item & (room - 1), item >> tiling.lanes_log2, number);
        },
        [&](uint32_t item) {
            store(item & (room - 1), item >> tiling.lanes_log2, RD_OF(fallback)(&c, S::index));
        });
}

/* Element j of a thread's vectors. */
template <typename S, uint32_t vectors>
__device__ __forceinline__ void store_elements(const rd_tiling &tiling, const tile &made,
                                               uint32_t lane, uint32_t j, const double *values)
{
    using element = typename S::element;
    uint32_t pitch = (tiling.quad_units + tiling.gap_units) / (sizeof(element) / 4);
    element *first = made.at<element>(tiling.values_offset) + (lane * pitch + j);
    RD_UNROLL
    for (uint32_t v = 0; v < vectors; v++)
        rd_store(S::dtype, rd_real(values[v]), 1, first + v * RD_WARP_THREADS * pitch);
}

/* A thread takes several vectors at once, which share the loops and the table's loads. */
template <typename S, uint32_t vectors>
__device__ __forceinline__ void finish_tile(const constants &c, uint32_t width,
                                            const rd_tiling &tiling, const tile &made)
{
    constexpr uint32_t unrolled = vectors == 1 ? 4 : 1;
    thread_grid me(tiling);
#pragma unroll 1
    for (uint32_t lane = me.column; lane < made.lanes(); lane += RD_WARP_THREADS * vectors) {
        components raw = {made.at<double>(tiling.raw_offset) + lane, 1U << tiling.lanes_log2};
        auto first = fold_terms<S, vectors, unrolled>(c, raw, 0, RD_OF(terms)(&c, 0));
#pragma unroll 1
        for (uint32_t j = me.row; j < tiling.dims; j += me.rows) {
            double values[vectors];
            finish_element<S, vectors, unrolled>(c, raw, j, first, values);
            with_width<S::index>(width, [&](auto stored) {
                store_elements<decltype(stored), vectors>(tiling, made, lane, j, values);
            });
        }
    }
}

template <typename S>
__device__ __forceinline__ void sample_vector_tile(const constants &c, uint32_t width,
                                                   const rd_tiling &tiling, const tile &made)
{
    sample_tile_components<S>(c, tiling, made);
    if (made.lanes() > 2 * RD_WARP_THREADS)
        finish_tile<S, 4>(c, width, tiling, made);
    else if (made.lanes() > RD_WARP_THREADS)
        finish_tile<S, 2>(c, width, tiling, made);
    else
        finish_tile<S, 1>(c, width, tiling, made);
}

/* A long vector's components come from global memory, so many loads should be in flight. */
constexpr uint32_t long_unrolled = 16;

/* Splits the thread's index into a lane, which varies fastest, and the returned rest. */
__device__ __forceinline__ uint32_t split_index(const rd_vector_work &work, uint32_t *lane)
{
    uint32_t index = blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
    *lane = index % work.lanes;
    return index / work.lanes;
}

template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_components(const RD_IN_PLACE constants c,
                                                                      rd_vector_work work)
{
    uint32_t lane, group = split_index(work, &lane);
    if (group * S::elements >= work.dims)
        return;
    rd_quad draw = work.draws ? as_quad(reinterpret_cast<const uint4 *>(work.draws)[lane])
                              : plain_quad(work.row, lane);
    rd_result result = {};
#pragma unroll 1
    for (uint32_t attempt = 0; !result.accepted && attempt < RD_MAX_ATTEMPTS; attempt++)
        result = S::attempt(c, draw, 0, group, attempt);
    if (!result.accepted)
        result = RD_OF(fallback)(&c, S::index);
    components raw = {work.raw + lane, work.lanes};
    RD_UNROLL
    for (uint32_t i = 0; i < S::elements; i++)
        if (group * S::elements + i < work.dims)
            raw(group * S::elements + i) = result.real[i];
}

template <typename S>
__global__
__launch_bounds__(RD_BLOCK_THREADS) void fold_first_elements(const RD_IN_PLACE constants c,
                                                             rd_vector_work work)
{
    uint32_t lane;
    if (split_index(work, &lane) == 0)
        work.first_folds[lane] = fold_terms<S, 1, long_unrolled>(c, {work.raw + lane, work.lanes},
                                                                 0, RD_OF(terms)(&c, 0))
                                     .of[0];
}

template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void finish_elements(const RD_IN_PLACE constants c,
                                                                    rd_vector_work work,
                                                                    typename S::element *out)
{
    uint32_t lane, j = split_index(work, &lane);
    if (j >= work.dims)
        return;
    double value;
    finish_element<S, 1, long_unrolled>(c, {work.raw + lane, work.lanes}, j,
                                        {work.first_folds[lane]}, &value);
    rd_store(S::dtype, rd_real(value), 1, out + (lane * work.dims + j));
}

} // namespace
