/* The kernels around any sampler S of the distribution RD_NAME. */
#include "gpu/kernels.h"

#include <cuda_runtime.h>
#include <nv/target>
#include <type_traits>

#ifndef QUALIFIERS
#define QUALIFIERS static __forceinline__ __device__
#endif
#include <curand_philox4x32_x.h>

/* Lets a sampler index its constants with no private copy of them. */
#if CUDART_VERSION >= 11070
#define RD_IN_PLACE __grid_constant__
#else
#define RD_IN_PLACE
#endif

namespace
{

constexpr uint32_t warp_lanes = 32;

using constants = RD_OF(constants);

template <rd_dtype dtype> struct element_of {
    static constexpr rd_dtype_info info = rd_dtypes[dtype];
    using real = std::conditional_t<info.bytes == 8, double, float>;
    using integer = std::conditional_t<info.bytes == 8, uint64_t, uint32_t>;
    using type = std::conditional_t<info.kind == 'f', real, integer>;
};

template <uint32_t variant_index, uint32_t width> struct sampler {
    static constexpr uint32_t index = variant_index;
    static constexpr rd_variant variant = RD_OF(distribution).variants[index];
    static constexpr rd_dtype dtype = rd_sampler_dtype(&RD_OF(distribution), index, width);
    static constexpr rd_variant_kind kind = variant.kind;
    static constexpr uint32_t words = variant.words, elements = variant.elements;
    static constexpr uint32_t draws = rd_draws_per_quad(variant),
                              bytes = rd_quad_bytes(variant, dtype);
    using element = typename element_of<dtype>::type;

    /* Of one of the quad's draws. */
    static __device__ __forceinline__ rd_result attempt(const constants &c, rd_quad quad,
                                                        uint32_t draw, uint32_t group,
                                                        uint32_t number)
    {
        constexpr rd_variant local = variant;
        uint32_t w[RD_MAX_ATTEMPT_WORDS];
        RD_UNROLL
        for (uint32_t n = 0; n < (words + 3) / 4; n++) {
            rd_quad block = rd_attempt_block(local, quad, group, number, n);
            RD_UNROLL
            for (int i = 0; i < 4; i++)
                w[4 * n + i] = block.w[i];
        }
        return RD_OF(attempt)(&c, {index, group, w + draw * words, nullptr});
    }
};

__device__ __forceinline__ rd_quad as_quad(uint4 words)
{
    return {{words.x, words.y, words.z, words.w}};
}

__device__ __forceinline__ rd_quad philox_quad(const rd_quad_source &source, uint32_t lane)
{
    const uint32_t *counter = source.counter.w;
    return as_quad(
        curand_Philox4x32_10(make_uint4(counter[0] + lane, counter[1], counter[2], counter[3]),
                             make_uint2(source.key0, source.key1)));
}

__device__ __forceinline__ rd_quad any_quad(const rd_quad_source &source, uint32_t lane)
{
    return source.stored ? as_quad(reinterpret_cast<const uint4 *>(source.stored)[lane])
                         : philox_quad(source, lane);
}

/* A lane's output, aligned so that it moves in the widest stores. */
template <typename S> struct alignas(S::bytes % 16 == 0 ? 16 : S::bytes % 8 == 0 ? 8 : 4) lane_out {
    typename S::element elements[S::draws * S::elements];
};

template <typename S>
__device__ __forceinline__ lane_out<S> sample_quad(const constants &c, rd_quad quad)
{
    lane_out<S> out;
    RD_UNROLL
    for (uint32_t draw = 0; draw < S::draws; draw++)
        rd_store(S::dtype, S::attempt(c, quad, draw, 0, 0), S::elements,
                 out.elements + draw * S::elements);
    return out;
}

template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_directly(const RD_IN_PLACE constants c,
                                                                    const rd_quad_source source,
                                                                    lane_out<S> *out)
{
    constexpr uint32_t block_lanes = RD_BLOCK_THREADS * RD_DIRECT_QUADS_PER_THREAD;
    uint32_t first = blockIdx.x * block_lanes + threadIdx.x;
    if (!source.stored && (blockIdx.x + 1) * block_lanes <= source.lanes) {
        /* Nearly all the time is spent here, with nothing to test between quads. */
        lane_out<S> *mine = out + first;
#pragma unroll(S::words <= 4 ? 4 : 1)
        for (uint32_t step = 0; step < block_lanes; step += RD_BLOCK_THREADS)
            mine[step] = sample_quad<S>(c, philox_quad(source, first + step));
        return;
    }
    uint32_t end = min((blockIdx.x + 1) * block_lanes, source.lanes);
#pragma unroll 1
    for (uint32_t lane = first; lane < end; lane += RD_BLOCK_THREADS)
        out[lane] = sample_quad<S>(c, any_quad(source, lane));
}

#if RD_CAN_REJECT
/* If each thread retried its own draw, the warp would wait for its unluckiest. So a warp takes a
 * tile of draws and packs the rejected ones together for each further attempt. */
template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_with_retries(
    const RD_IN_PLACE constants c, const rd_quad_source source, lane_out<S> *out)
{
    constexpr uint32_t warps = RD_BLOCK_THREADS / warp_lanes;
    constexpr uint32_t tile_lanes = warp_lanes * RD_REJECTING_QUADS_PER_THREAD;
    __shared__ __align__(16) lane_out<S> all_results[warps][tile_lanes];
    __shared__ uint16_t all_pending[warps][tile_lanes];

    uint32_t warp = threadIdx.x / warp_lanes, me = threadIdx.x % warp_lanes;
    uint32_t first = (blockIdx.x * warps + warp) * tile_lanes;
    if (first >= source.lanes)
        return;
    lane_out<S> *results = all_results[warp];
    uint16_t *pending = all_pending[warp];
    uint32_t lanes = min(tile_lanes, source.lanes - first), count = lanes;

#pragma unroll 1
    for (uint32_t attempt = 0; count && attempt < RD_MAX_ATTEMPTS; attempt++) {
        uint32_t kept = 0;
#pragma unroll 1
        for (uint32_t batch = 0; batch < count; batch += warp_lanes) {
            uint32_t lane = batch + me;
            bool rejected = false;
            if (lane < count) {
                lane = attempt ? pending[lane] : lane;
                rd_result result = S::attempt(c, any_quad(source, first + lane), 0, 0, attempt);
                lane_out<S> stored;
                rd_store(S::dtype, result, S::elements, stored.elements);
                results[lane] = stored;
                rejected = !result.accepted;
            }
            __syncwarp();
            uint32_t votes = __ballot_sync(~0U, rejected);
            if (rejected)
                pending[kept + __popc(votes & ((1U << me) - 1))] = lane;
            kept += __popc(votes);
        }
        count = kept;
        __syncwarp();
    }
    for (uint32_t i = me; i < count; i += warp_lanes)
        rd_store(S::dtype, RD_OF(fallback)(&c, S::index), S::elements,
                 results[pending[i]].elements);
    __syncwarp();

    uint32_t wide = lanes * S::bytes / 16;
    for (uint32_t i = me; i < wide; i += warp_lanes)
        reinterpret_cast<uint4 *>(out + first)[i] = reinterpret_cast<const uint4 *>(results)[i];
    if (uint32_t i = 4 * wide + me; i < lanes * S::bytes / 4)
        reinterpret_cast<uint32_t *>(out + first)[i] =
            reinterpret_cast<const uint32_t *>(results)[i];
}
#endif

#if RD_HAS_VECTORS
/* Splits the thread's index into a lane, which varies fastest, and the returned rest. */
__device__ __forceinline__ uint32_t split_index(const rd_vector_work &work, uint32_t *lane)
{
    uint32_t index = blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
    *lane = index % work.lanes;
    return index / work.lanes;
}

template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_components(const RD_IN_PLACE constants c,
                                                                      const rd_quad_source source,
                                                                      rd_vector_work work)
{
    uint32_t lane, group = split_index(work, &lane);
    if (group * S::elements >= work.dims)
        return;
    rd_quad draw = any_quad(source, lane);
    rd_result result = {};
#pragma unroll 1
    for (uint32_t attempt = 0; !result.accepted && attempt < RD_MAX_ATTEMPTS; attempt++)
        result = S::attempt(c, draw, 0, group, attempt);
    if (!result.accepted)
        result = RD_OF(fallback)(&c, S::index);
    RD_UNROLL
    for (uint32_t i = 0; i < S::elements; i++)
        if (group * S::elements + i < work.dims)
            work.raw[(group * S::elements + i) * work.lanes + lane] = result.real[i];
}

template <typename S>
__device__ __forceinline__ rd_fold fold_terms(const constants &c, const rd_vector_work &work,
                                              uint32_t j, uint32_t lane)
{
    rd_fold fold = {0, 0};
    uint32_t terms = RD_OF(terms)(&c, j);
    for (uint32_t i = 0; i < terms; i++)
        fold = RD_OF(fold)(&c, {S::index, j, i, work.raw[i * work.lanes + lane]}, fold);
    return fold;
}

template <typename S>
__global__
__launch_bounds__(RD_BLOCK_THREADS) void fold_first_elements(const RD_IN_PLACE constants c,
                                                             rd_vector_work work)
{
    uint32_t lane;
    if (split_index(work, &lane) == 0)
        work.first_folds[lane] = fold_terms<S>(c, work, 0, lane);
}

template <typename S>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void finish_elements(const RD_IN_PLACE constants c,
                                                                    rd_vector_work work,
                                                                    typename S::element *out)
{
    uint32_t lane, j = split_index(work, &lane);
    if (j >= work.dims)
        return;
    bool shares = j == 0 || RD_OF(terms)(&c, j) == 0;
    rd_fold fold = shares ? work.first_folds[lane] : fold_terms<S>(c, work, j, lane);
    double value = RD_OF(finish)(&c, {S::index, j, j, work.raw[j * work.lanes + lane]}, fold);
    rd_store(S::dtype, rd_real(value), 1, out + (lane * work.dims + j));
}
#endif

} // namespace
