/* What the kernels need of any sampler S of the distribution RD_NAME. */
#ifndef RD_GPU_SAMPLER_CUH
#define RD_GPU_SAMPLER_CUH

#include "gpu/store.cuh"

#include <type_traits>

namespace
{

using constants = RD_OF(constants);

template <rd_dtype dtype> struct element_of {
    static constexpr rd_dtype_info info = rd_dtypes[dtype];
    using real = std::conditional_t<info.bytes == 8, double, float>;
    using integer = std::conditional_t<info.bytes == 8, uint64_t, uint32_t>;
    using type = std::conditional_t<info.kind == 'f', real, integer>;
};

/* As in rd_attempt_block, but with fewer multiplications where part of the key is a constant. */
__device__ __forceinline__ rd_quad spill(rd_quad draw, rd_spill_key key)
{
    return as_quad(curand_Philox4x32_10(make_uint4(draw.w[0], draw.w[1], draw.w[2], draw.w[3]),
                                        make_uint2(key.low, key.high)));
}

template <uint32_t variant_index, uint32_t width> struct sampler {
    static constexpr uint32_t index = variant_index;
    static constexpr rd_variant variant = RD_OF(distribution).variants[index];
    static constexpr rd_dtype dtype = rd_sampler_dtype(&RD_OF(distribution), index, width);
    static constexpr bool exists = dtype != RD_DTYPE_NONE;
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
            rd_quad block = quad;
            if (n >= rd_first_spill(local, number))
                block = spill(quad, rd_spill_key_of(local, group, number, n));
            RD_UNROLL
            for (int i = 0; i < 4; i++)
                w[4 * n + i] = block.w[i];
        }
        return RD_OF(attempt)(&c, {index, group, w + draw * words, nullptr, false, 0, false});
    }
};

/* The variant's narrowest sampler. It stands for them all in code that stores no dtype. */
template <uint32_t index, uint32_t width = 0> __host__ __device__ constexpr auto narrowest_sampler()
{
    if constexpr (sampler<index, width>::exists || width + 1 == RD_WIDTHS)
        return sampler<index, width>{};
    else
        return narrowest_sampler<index, width + 1>();
}

template <uint32_t index> using variant_sampler = decltype(narrowest_sampler<index>());

/* These call use(S{}), to make constants of a variant and of a width. */
template <uint32_t n = 0, typename Use>
__device__ __forceinline__ void with_variant(uint32_t variant, Use use)
{
    if constexpr (n < RD_MAX_VARIANTS) {
        if constexpr (variant_sampler<n>::exists)
            if (variant == n)
                return use(variant_sampler<n>{});
        with_variant<n + 1>(variant, use);
    }
}

template <uint32_t index, uint32_t n = 0, typename Use>
__device__ __forceinline__ void with_width(uint32_t width, Use use)
{
    if constexpr (n < RD_WIDTHS) {
        if constexpr (sampler<index, n>::exists)
            if (width == n)
                return use(sampler<index, n>{});
        with_width<index, n + 1>(width, use);
    }
}

/* Of this block's row. */
__device__ __forceinline__ rd_quad plain_quad(const rd_plain_rows &rows, uint32_t quad)
{
    return as_quad(philox_block(rows.seed, rows.stream + blockIdx.y * rows.stream_step,
                                rows.block >> 32,
                                uint32_t(rows.block) + blockIdx.y * rows.block_step + quad));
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

#if RD_CAN_REJECT
/* If each thread retried its own item, the warp would wait for its unluckiest. So the warp packs
 * the rejected items together, in shared memory, for each further attempt. */
struct pending_items {
    uint8_t *items;
    uint32_t count;

    static_assert(RD_TILE_ITEMS <= 256 && RD_WARP_THREADS * RD_PLAIN_QUADS_PER_THREAD <= 256);

    /* The whole warp calls it. */
    __device__ __forceinline__ void add_if(bool rejected, uint32_t item)
    {
        __syncwarp();
        uint32_t votes = __ballot_sync(~0U, rejected);
        if (rejected)
            items[count + __popc(votes & ((1U << thread_in_warp()) - 1))] = item;
        count += __popc(votes);
    }
};

/* Makes the attempts from this number on. Attempt 0 is at all the items below pending.count.
 * attempt(item, number) stores a result and says whether it was accepted. */
template <typename Attempt, typename FallBack>
__device__ __forceinline__ void retry_packed(pending_items pending, uint32_t number,
                                             Attempt attempt, FallBack fall_back)
{
#pragma unroll 1
    for (; pending.count && number < RD_MAX_ATTEMPTS; number++) {
        uint32_t count = pending.count;
        pending.count = 0;
#pragma unroll 1
        for (uint32_t batch = 0; batch < count; batch += RD_WARP_THREADS) {
            uint32_t item = batch + thread_in_warp();
            bool rejected = false;
            if (item < count) {
                item = number ? pending.items[item] : item;
                rejected = !attempt(item, number);
            }
            pending.add_if(rejected, item);
        }
        __syncwarp();
    }
#pragma unroll 1
    for (uint32_t i = thread_in_warp(); i < pending.count; i += RD_WARP_THREADS)
        fall_back(pending.items[i]);
    __syncwarp();
}

/* The warp fills results from the draws quad(0) to quad(lanes - 1). */
template <typename S, typename Quad>
__device__ __forceinline__ void sample_with_retries(const constants &c, uint32_t lanes, Quad quad,
                                                    uint8_t *pending, lane_out<S> *results)
{
    auto store = [&](uint32_t lane, rd_result result) {
        lane_out<S> stored;
        rd_store(S::dtype, result, S::elements, stored.elements);
        results[lane] = stored;
        return result.accepted;
    };
    retry_packed(
        {pending, lanes}, 0,
        [&](uint32_t lane, uint32_t number) {
            return store(lane, S::attempt(c, quad(lane), 0, 0, number));
        },
        [&](uint32_t lane) { store(lane, RD_OF(fallback)(&c, S::index)); });
}
#endif

} // namespace

#endif
