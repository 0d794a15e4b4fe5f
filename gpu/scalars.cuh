/* What a direct or rejecting sampler does with a tile, and its plain kernels. Those are faster,
 * with no words in shared memory and nothing to trim. */
#include "gpu/sampler.cuh"

namespace
{

template <typename S>
__device__ __forceinline__ void sample_scalar_tile(const constants &c, const rd_tiling &tiling,
                                                   const tile &made, void *out)
{
    auto quad = [&](uint32_t lane) { return as_quad(made.words(lane)); };
    auto *results = made.at<lane_out<S>>(tiling.values_offset);
    if constexpr (S::kind == RD_DIRECT) {
        /* One generic pointer, or the compiler would make a loop for each kind of memory. */
        if (tiling.straight)
            results = reinterpret_cast<lane_out<S> *>(destination_of(tiling, made, out));
#pragma unroll 1
        for (uint32_t lane = thread_in_warp(); lane < made.lanes(); lane += RD_WARP_THREADS)
            results[lane] = sample_quad<S>(c, quad(lane));
    }
#if RD_CAN_REJECT
    if constexpr (S::kind == RD_REJECTING)
        sample_with_retries<S>(c, made.lanes(), quad, made.at<uint8_t>(tiling.pending_offset),
                               results);
#endif
}

template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_plain_rows(const RD_IN_PLACE constants c,
                                                                      const rd_plain_rows rows,
                                                                      lane_out<S> *out)
{
    constexpr uint32_t block_quads = RD_BLOCK_THREADS * RD_PLAIN_QUADS_PER_THREAD;
    uint32_t first = blockIdx.x * block_quads + threadIdx.x;
    uint32_t row_start = blockIdx.y * rows.quads;
    if ((blockIdx.x + 1) * block_quads <= rows.quads) {
        /* Nearly all the time is spent here, with nothing to test between quads. */
        lane_out<S> *mine = out + (row_start + first);
#pragma unroll(S::words <= 4 ? 4 : 1)
        for (uint32_t step = 0; step < block_quads; step += RD_BLOCK_THREADS)
            mine[step] = sample_quad<S>(c, plain_quad(rows, first + step));
        return;
    }
#pragma unroll 1
    for (uint32_t quad = first; quad < rows.quads; quad += RD_BLOCK_THREADS)
        out[row_start + quad] = sample_quad<S>(c, plain_quad(rows, quad));
}

/* A thread narrows as many consecutive quads as fill 8 bytes. */
template <typename S, rd_dtype dtype>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void narrow_plain_rows(const RD_IN_PLACE constants c,
                                                                      const rd_plain_rows rows,
                                                                      uint2 *out, rd_ends ends)
{
    constexpr uint32_t bytes = element_of<dtype>::info.bytes, per_quad = S::bytes / 4;
    constexpr uint32_t quads = 8 / bytes / per_quad, steps = RD_PLAIN_QUADS_PER_THREAD / quads;
    auto make = [&](uint32_t item) {
        uint32_t units[quads * per_quad], words[2] = {};
        RD_UNROLL
        for (uint32_t i = 0; i < quads; i++) {
            lane_out<S> lane = sample_quad<S>(c, plain_quad(rows, item * quads + i));
            memcpy(units + i * per_quad, &lane, sizeof lane);
        }
        RD_UNROLL
        for (uint32_t i = 0; i < quads * per_quad; i += 2)
            words[i * bytes / 4] |= narrow_pair({dtype, bytes, ends}, units[i], units[i + 1])
                                    << i * bytes % 4 * 8;
        return make_uint2(words[0], words[1]);
    };
    uint32_t items = rows.quads / quads,
             first = blockIdx.x * RD_BLOCK_THREADS * steps + threadIdx.x;
    out += blockIdx.y * items;
#pragma unroll(per_quad == 4 ? 4 / quads : 1)
    for (uint32_t step = 0; step < steps; step++) {
        /* Spare threads repeat the last item: under a branch, ptxas splits Philox's products. */
        uint32_t item = min(first + step * RD_BLOCK_THREADS, items - 1);
        out[item] = make(item);
    }
}

#if RD_CAN_REJECT
template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void retry_plain_rows(const RD_IN_PLACE constants c,
                                                                     const rd_plain_rows rows,
                                                                     lane_out<S> *out)
{
    constexpr uint32_t warp_quads = RD_WARP_THREADS * RD_PLAIN_QUADS_PER_THREAD;
    __shared__ __align__(16) lane_out<S> all_results[RD_BLOCK_WARPS][warp_quads];
    __shared__ uint8_t all_pending[RD_BLOCK_WARPS][warp_quads];

    uint32_t warp = threadIdx.x / RD_WARP_THREADS, me = thread_in_warp();
    uint32_t first = (blockIdx.x * RD_BLOCK_WARPS + warp) * warp_quads;
    if (first >= rows.quads)
        return;
    lane_out<S> *results = all_results[warp];
    uint32_t lanes = min(warp_quads, rows.quads - first);
    sample_with_retries<S>(
        c, lanes, [&](uint32_t lane) { return plain_quad(rows, first + lane); }, all_pending[warp],
        results);

    out += blockIdx.y * rows.quads + first;
    uint32_t wide = lanes * S::bytes / 16;
    for (uint32_t i = me; i < wide; i += RD_WARP_THREADS)
        reinterpret_cast<uint4 *>(out)[i] = reinterpret_cast<const uint4 *>(results)[i];
    if (uint32_t i = 4 * wide + me; i < lanes * S::bytes / 4)
        reinterpret_cast<uint32_t *>(out)[i] = reinterpret_cast<const uint32_t *>(results)[i];
}
#endif

} // namespace
