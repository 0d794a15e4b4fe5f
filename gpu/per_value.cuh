/* The kernel for a parameter for each value. An item is one value, with a set-up of its own. */
#include "gpu/sampler.cuh"

#include <randd/sample/rng.h>

namespace
{

template <uint32_t i> constexpr bool has_parameter = RD_OF(distribution).parameters[i].name;
template <uint32_t i> constexpr bool is_real = RD_OF(distribution).parameters[i].type == RD_REAL;
template <uint32_t i> constexpr rd_bounds wide_bounds = RD_OF(distribution).parameters[i].bounds;
template <uint32_t i>
constexpr rd_bounds narrow_bounds = RD_OF(distribution).parameters[i].narrow_bounds;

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

template <typename Test> constexpr bool any_variant(Test test)
{
    bool any = false;
    for (rd_variant variant : RD_OF(distribution).variants)
        any |= variant.words && test(variant);
    return any;
}

/* A hex digit for each variant, the first lowest: the blocks of an attempt. */
constexpr uint32_t count_blocks()
{
    uint32_t digits = 0;
    for (uint32_t i = 0; i < RD_MAX_VARIANTS; i++)
        digits |= (RD_OF(distribution).variants[i].words + 3) / 4 << 4 * i;
    return digits;
}

constexpr uint32_t variant_blocks = count_blocks();
constexpr bool sorts = variants_mix();
constexpr bool stages = any_variant([](rd_variant v) { return v.box_muller; });
constexpr bool has_pairs = any_variant([](rd_variant v) { return v.elements == 2; });
constexpr bool has_short_draws = stages || any_variant([](rd_variant v) { return v.words < 4; });
constexpr bool has_reals = rd_dtypes[RD_OF(distribution).dtypes[0]].kind == 'f';

struct value {
    rd_argument arguments[RD_MAX_PARAMETERS];

    template <uint32_t i = 0>
    __device__ __forceinline__ void load(const rd_value_arguments &all, uint64_t index)
    {
        if constexpr (has_parameter<i>) {
            const rd_elements &from = all.elements[i];
            arguments[i] = all.shared[i];
            if (from.dtype == RD_F64 && is_real<i>)
                arguments[i].real = rd_element_real(from.data, RD_F64, index);
            else if (from.dtype && is_real<i>)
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

    template <uint32_t i = 0> __device__ __forceinline__ bool is_in_bounds(uint32_t width) const
    {
        if constexpr (has_parameter<i>) {
            constexpr rd_bounds wide = wide_bounds<i>, narrow = narrow_bounds<i>;
            bool within = width == 0 && rd_bounds_given(narrow)
                              ? rd_in_bounds(narrow, arguments[i].real)
                              : rd_in_bounds(wide, arguments[i].real);
            return within & is_in_bounds<i + 1>(width);
        } else {
            return true;
        }
    }

    /* RD_MAX_VARIANTS if it breaks a rule of rd_plan_check_value, other than a narrow dtype's. */
    __device__ __forceinline__ uint32_t choose(const rd_value_arguments &all, uint32_t width) const
    {
        constants unused;
        rd_choice choice =
            RD_OF(setup)(&unused, {arguments, all.dtype, all.check.coarse, true, true, 0});
        return is_in_bounds(width) & (choice.verdict == RD_ACCEPTED) ? choice.variant
                                                                     : RD_MAX_VARIANTS;
    }

    __device__ __forceinline__ bool fits(const rd_dtype_info &narrow) const
    {
        rd_reach reach = RD_OF(reach)(arguments);
        if (!(rd_narrow_room(&narrow, reach) >= 0))
            return false;
        rd_ends ends = rd_narrow_ends(&narrow, reach);
        return !has_reals || ends.lowest <= ends.highest;
    }

    /* Gives the variant. The arguments have been checked. */
    __device__ __forceinline__ uint32_t set_up(constants *c, rd_dtype dtype, uint32_t slot) const
    {
        rd_choice choice = RD_OF(setup)(c, {arguments, dtype, false, true, true, slot});
        if (choice.verdict != RD_ACCEPTED)
            __builtin_unreachable();
        return choice.variant;
    }
};

/* Otherwise each of the warp's steps would wait for memory in turn. */
template <uint32_t i = 0>
__device__ __forceinline__ void prefetch_elements(const rd_value_arguments &all, const wanted &part)
{
    if constexpr (has_parameter<i>) {
        const rd_elements &from = all.elements[i];
        uint32_t bytes = from.dtype == RD_F32 || from.dtype == RD_I32 ? 4 : 8;
        uint32_t mine = thread_in_warp() * (RD_TILE_ITEMS / RD_WARP_THREADS);
        if (from.dtype && mine < part.units)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char *>(from.data) +
                                                          (part.first + mine) * bytes));
        prefetch_elements<i + 1>(all, part);
    }
}

/* Or the compiler would find fixed ends before the first tile, whatever the dtype. */
__device__ __forceinline__ rd_dtype_info narrow_dtype(const rd_value_arguments &all)
{
    rd_dtype_info dtype = all.narrow;
    asm volatile("" : "+d"(dtype.least), "+d"(dtype.greatest));
    return dtype;
}

/* Bit 8 v + n is set if this thread's value n has variant v, as choose gives it. */
__device__ __forceinline__ uint64_t choose_variants(const rd_value_arguments &all, uint32_t width,
                                                    const wanted &part)
{
    static_assert(RD_MAX_VARIANTS < 8 && RD_TILE_ITEMS <= 8 * RD_WARP_THREADS);
    uint64_t chosen = 0;
#pragma unroll 1
    for (uint32_t i = thread_in_warp(); i < part.units; i += RD_WARP_THREADS)
        chosen |= uint64_t(1) << (8 * value(all, part.first + i).choose(all, width) +
                                  i / RD_WARP_THREADS);
    return chosen;
}

/* Gives whether all the tile's elements are valid, and otherwise reports the first that is not. */
__device__ __forceinline__ bool check_elements(const rd_value_arguments &all, uint64_t first,
                                               uint32_t units, uint64_t chosen)
{
    uint32_t refused = chosen >> 8 * RD_MAX_VARIANTS;
    uint32_t bad = refused ? (__ffs(refused) - 1) * RD_WARP_THREADS + thread_in_warp() : units;
    if (all.narrow.made_from) {
        const rd_dtype_info dtype = narrow_dtype(all);
#pragma unroll 1
        for (uint32_t i = thread_in_warp(); i < bad; i += RD_WARP_THREADS)
            bad = value(all, first + i).fits(dtype) ? bad : i;
    }
    if (bad < units)
        atomicMin(all.check.first_bad, all.check.first + first + bad);
    return __all_sync(~0U, bad == units);
}

template <typename = void>
__device__ __noinline__ bool check_out_of_line(const rd_value_arguments &all, uint64_t first,
                                               uint32_t units, uint64_t chosen)
{
    return check_elements(all, first, units, chosen);
}

/* Inline, the check slows Poisson by 6%. Out of line, it slows gamma by 4%. */
__device__ __forceinline__ bool passes(const rd_value_arguments &all, const wanted &part,
                                       uint64_t chosen)
{
    if constexpr (has_reals)
        return check_elements(all, part.first, part.units, chosen);
    else
        return !RD_UNLIKELY(all.narrow.made_from ||
                            __any_sync(~0U, chosen >> 8 * RD_MAX_VARIANTS)) ||
               check_out_of_line(all, part.first, part.units, chosen);
}

/* Once for each lane, so that a pair of values shares the work. */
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
__device__ __forceinline__ void sort_values(uint64_t chosen, uint8_t *order)
{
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

/* The variant is no constant here, so two that share their first steps run those together. */
__device__ __forceinline__ rd_result attempt_value(const constants &c, uint32_t variant,
                                                   rd_draw draw, uint32_t number)
{
    const rd_variant shape = {RD_REJECTING, 4 * (variant_blocks >> 4 * variant & 15)};
    uint32_t w[RD_MAX_ATTEMPT_WORDS] = {};
    RD_UNROLL
    for (uint32_t n = 0; n < RD_MAX_ATTEMPT_WORDS / 4; n++) {
        rd_quad block = draw.words;
        if (n >= rd_first_spill(shape, number) && n < rd_blocks_of(shape))
            block = spill(draw.words, rd_spill_key_of(shape, 0, number, n));
        memcpy(w + 4 * n, &block, sizeof block);
    }
    return RD_OF(attempt)(&c, {variant, 0, w, nullptr, true, draw.slot, false});
}

/* Makes a value's first attempt, or else all the others. Gives whether the value is made. */
__device__ __forceinline__ bool make_value(const rd_value_arguments &all, uint64_t index,
                                           rd_draw draw, bool is_first, uint32_t width,
                                           uint32_t *out)
{
    constants c;
    uint32_t variant = value(all, index).set_up(&c, all.dtype, draw.slot);
    rd_result result;
    uint32_t number = !is_first;
#pragma unroll 1
    do
        result = attempt_value(c, variant, draw, number);
    while (RD_CAN_REJECT && !is_first && !result.accepted && ++number < RD_MAX_ATTEMPTS);
#if RD_CAN_REJECT
    if (number == RD_MAX_ATTEMPTS)
        result = RD_OF(fallback)(&c, variant);
#endif
    if (width == 0)
        rd_store(has_reals ? RD_F32 : RD_U32, rd_pick(result, draw.slot), 1, out);
    else
        rd_store(has_reals ? RD_F64 : RD_U64, rd_pick(result, draw.slot), 1, out);
    return result.accepted;
}

__device__ __forceinline__ void sample_value_tile(const rd_value_arguments &all, uint32_t width,
                                                  uint32_t quad_values_log2,
                                                  const rd_tiling &tiling, const tile &made,
                                                  const wanted &part)
{
    const bool dense = tiling.gap_units == 0 && !tiling.ragged;
    auto make = [&](uint32_t i, bool is_first) {
        uint32_t at = part.head + i;
        if (RD_UNLIKELY(!dense))
            at = part.find(tiling, made, i);
        rd_draw draw = {as_quad(made.words(at >> quad_values_log2)),
                        has_pairs ? at & (all.shape.elements - 1) : 0};
        if constexpr (has_short_draws) {
            uint32_t words = all.shape.box_muller ? 2 : min(all.shape.words, 4U);
            draw.words = rd_drop_words(draw.words, at << 2 >> quad_values_log2 & (4 - words));
        }
        return make_value(all, part.first + i, draw, is_first, width,
                          made.at<uint32_t>(tiling.values_offset) + (i << width));
    };
#if RD_CAN_REJECT
    /* The rejected values are packed only once, since each packing costs another set-up. */
    pending_items pending = {made.at<uint8_t>(tiling.pending_offset), part.units};
#pragma unroll 1
    for (uint32_t pass = 0; pass < 2; pass++) {
        uint32_t count = pending.count;
        pending.count = 0;
#pragma unroll 1
        for (uint32_t batch = 0; batch < count; batch += RD_WARP_THREADS) {
            uint32_t item = batch + thread_in_warp();
            uint32_t i = item < count && (sorts || pass) ? pending.items[item] : item;
            pending.add_if(item < count && !make(i, pass == 0), i);
        }
        __syncwarp();
    }
#else
#pragma unroll 1
    for (uint32_t i = thread_in_warp(); i < part.units; i += RD_WARP_THREADS)
        make(i, true);
#endif
    __syncwarp();
}

__device__ __forceinline__ void keep_within_ends(const rd_value_arguments &all, const wanted &part,
                                                 float *values)
{
    const rd_dtype_info dtype = narrow_dtype(all);
#pragma unroll 1
    for (uint32_t i = thread_in_warp(); i < part.units; i += RD_WARP_THREADS) {
        rd_reach reach = RD_OF(reach)(value(all, part.first + i).arguments);
        values[i] = rd_keep_within(values[i], rd_narrow_ends(&dtype, reach));
    }
}

/* A template, so that a distribution that takes no arrays has none. More warps gain more than more
 * registers would. */
template <typename = void>
__global__ __launch_bounds__(RD_BLOCK_THREADS,
                             7) void sample_values(const RD_IN_PLACE rd_value_arguments all,
                                                   const rd_sampler_id id,
                                                   const RD_IN_PLACE rd_word_source source,
                                                   const rd_tiling tiling, void *out)
{
    for_each_tile<true>(source, tiling, [&](const tile &made) {
        const wanted part(tiling, made);
        const uint32_t *values = made.at<uint32_t>(tiling.values_offset);
        prefetch_elements(all, part);
        if (stages && all.shape.box_muller)
            stage_normals(made, all.shape.words);
        uint64_t chosen = sorts || all.check.first_bad ? choose_variants(all, id.width, part) : 0;
        if (all.check.first_bad && !passes(all, part, chosen))
            return;
#if RD_CAN_REJECT
        if (sorts)
            sort_values(chosen, made.at<uint8_t>(tiling.pending_offset));
#endif
        sample_value_tile(all, id.width, source.quad_values_log2, tiling, made, part);
        if (has_reals && tiling.narrowing.bytes)
            keep_within_ends(all, part, made.at<float>(tiling.values_offset));
        store_units(tiling.narrowing, out, part.first << id.width, part.units << id.width,
                    reinterpret_cast<const uint4 *>(values), [&](uint32_t i) { return values[i]; });
    });
}

} // namespace
