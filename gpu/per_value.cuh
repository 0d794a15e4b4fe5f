/* The kernel for a parameter for each value. An item is one value, which runs the whole set-up for
 * each of its attempts. */
#include "gpu/sampler.cuh"

#include <randd/sample/rng.h>

namespace
{

template <uint32_t i> constexpr bool has_parameter = RD_OF(distribution).parameters[i].name;
template <uint32_t i> constexpr bool is_real = RD_OF(distribution).parameters[i].type == RD_REAL;

/* Whether neighbours can need different code that is worth keeping apart. */
constexpr bool variants_mix()
{
    const rd_variant *variants = RD_OF(distribution).variants;
    for (uint32_t i = 0; i < RD_MAX_VARIANTS; i++)
        for (uint32_t j = 0; j < i; j++)
            if (rd_variants_compete(variants[i], variants[j]))
                return RD_CAN_REJECT;
    return false;
}

constexpr bool has_box_muller()
{
    bool any = false;
    for (rd_variant variant : RD_OF(distribution).variants)
        any |= variant.box_muller;
    return any;
}

constexpr bool sorts = variants_mix(), stages = has_box_muller();
constexpr bool has_reals = rd_dtypes[RD_OF(distribution).dtypes[0]].kind == 'f';

struct value {
    rd_argument arguments[RD_MAX_PARAMETERS];

    template <uint32_t i = 0>
    __device__ __forceinline__ void load(const rd_value_arguments &all, uint64_t index)
    {
        if constexpr (has_parameter<i>) {
            const rd_elements &from = all.elements[i];
            arguments[i] = all.shared[i];
            if (from.dtype && is_real<i>)
                arguments[i].real = rd_element_real(from.data, from.dtype, index);
            else if (from.dtype)
                arguments[i] = rd_element_integer(from.data, from.dtype, index);
            load<i + 1>(all, index);
        }
    }

    __device__ __forceinline__ value(const rd_value_arguments &all, uint64_t index)
    {
        load(all, index);
    }

    /* Gives the variant. */
    __device__ __forceinline__ uint32_t set_up(constants *c, rd_dtype dtype, uint32_t slot) const
    {
        return RD_OF(setup)(c, {arguments, dtype, false, true, true, slot}).variant;
    }
};

__device__ __forceinline__ void stage_normals(const tile &made, uint32_t words)
{
#pragma unroll 1
    for (uint32_t lane = thread_in_warp(); lane < made.lanes(); lane += RD_WARP_THREADS) {
        rd_quad quad = rd_box_muller_stage(as_quad(made.words(lane)), words);
        made.words(lane) = make_uint4(quad.w[0], quad.w[1], quad.w[2], quad.w[3]);
    }
    __syncwarp();
}

#if RD_CAN_REJECT
/* Lists the values by variant, so that few of the warp's steps run two. */
__device__ __forceinline__ void sort_values(const rd_value_arguments &all, const wanted &part,
                                            uint8_t *order)
{
    static_assert(RD_MAX_VARIANTS <= 8 && RD_TILE_ITEMS <= 8 * RD_WARP_THREADS);
    uint64_t chosen = 0; /* bit 8 v + n: this thread's value n has variant v */
#pragma unroll 4
    for (uint32_t i = thread_in_warp(); i < part.units; i += RD_WARP_THREADS) {
        constants unused = {};
        uint32_t variant = value(all, part.first + i).set_up(&unused, all.dtype, 0);
        chosen |= uint64_t(1) << (8 * variant + i / RD_WARP_THREADS);
    }
    pending_items sorted = {order, 0};
#pragma unroll 1
    for (; __any_sync(~0U, chosen != 0); chosen >>= 8) {
#pragma unroll 1
        for (uint32_t mine = chosen & 0xFF; __any_sync(~0U, mine); mine &= mine - 1)
            sorted.add_if(mine, (__ffs(mine) - 1) * RD_WARP_THREADS + thread_in_warp());
    }
    __syncwarp();
}
#endif

__device__ __forceinline__ void sample_value_tile(const rd_value_arguments &all, uint32_t width,
                                                  uint32_t quad_values_log2,
                                                  const rd_tiling &tiling, const tile &made,
                                                  const wanted &part)
{
    uint32_t *values = made.at<uint32_t>(tiling.values_offset);
    auto store = [&](uint32_t i, rd_result result) {
        if (width == 0)
            rd_store(has_reals ? RD_F32 : RD_U32, result, 1, values + i);
        else
            rd_store(has_reals ? RD_F64 : RD_U64, result, 1, values + 2 * i);
    };
    const uint32_t draw_words = all.shape.box_muller ? 2 : min(all.shape.words, 4U);
    auto attempt = [&](uint32_t i, uint32_t number) {
        uint32_t at = part.find(tiling, made, i), slot = at & (all.shape.elements - 1);
        rd_quad quad = as_quad(made.words(at >> quad_values_log2));
        constants c = {};
        bool accepted = true;
        with_variant(value(all, part.first + i).set_up(&c, all.dtype, slot), [&](auto variant) {
            using V = decltype(variant);
            if constexpr (V::words < 4 || V::variant.box_muller)
                quad = rd_drop_words(quad, at << 2 >> quad_values_log2 & (4 - draw_words));
            rd_result result = V::attempt(c, quad, 0, 0, number, true, slot);
            store(i, rd_pick(result, V::elements == 2 ? slot : 0));
            accepted = result.accepted;
        });
        return accepted;
    };
#if RD_CAN_REJECT
    uint8_t *order = made.at<uint8_t>(tiling.order_offset);
    if constexpr (sorts)
        sort_values(all, part, order);
    retry_packed(
        {made.at<uint8_t>(tiling.pending_offset), part.units}, 0,
        [&](uint32_t item, uint32_t number) { return attempt(sorts ? order[item] : item, number); },
        [&](uint32_t item) {
            uint32_t i = sorts ? order[item] : item;
            constants c = {};
            uint32_t variant = value(all, part.first + i).set_up(&c, all.dtype, 0);
            store(i, RD_OF(fallback)(&c, variant));
        });
#else
#pragma unroll 1
    for (uint32_t i = thread_in_warp(); i < part.units; i += RD_WARP_THREADS)
        attempt(i, 0);
    __syncwarp();
#endif
}

__device__ __forceinline__ void keep_within_ends(const rd_value_arguments &all, const wanted &part,
                                                 float *values)
{
#pragma unroll 1
    for (uint32_t i = thread_in_warp(); i < part.units; i += RD_WARP_THREADS) {
        rd_reach reach = RD_OF(reach)(value(all, part.first + i).arguments);
        values[i] = rd_keep_within(values[i], rd_narrow_ends(&all.narrow, reach));
    }
}

/* A template, so that a distribution that takes no arrays has none. */
template <typename = void>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_values(
    const RD_IN_PLACE rd_value_arguments all, const rd_sampler_id id,
    const RD_IN_PLACE rd_word_source source, const rd_tiling tiling, void *out)
{
    for_each_tile<false>(source, tiling, [&](const tile &made) {
        const wanted part(tiling, made);
        const uint32_t *values = made.at<uint32_t>(tiling.values_offset);
        if (stages && all.shape.box_muller)
            stage_normals(made, all.shape.words);
        sample_value_tile(all, id.width, source.quad_values_log2, tiling, made, part);
        if (has_reals && tiling.narrowing.bytes)
            keep_within_ends(all, part, made.at<float>(tiling.values_offset));
        store_units(tiling.narrowing, out, part.first << id.width, part.units << id.width,
                    reinterpret_cast<const uint4 *>(values), [&](uint32_t i) { return values[i]; });
    });
}

} // namespace
