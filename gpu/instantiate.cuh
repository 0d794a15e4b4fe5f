/* Makes one distribution's kernels: see core/sampler.h. */
#include "gpu/scalars.cuh"
#if RD_HAS_VECTORS
#include "gpu/vectors.cuh"
#else
#include "gpu/per_value.cuh"
#endif

namespace
{

/* The distribution's samplers share this kernel, so that the engines and the stores are compiled
 * only once. */
template <bool general>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_tiles(
    const RD_IN_PLACE constants c, const rd_sampler_id id, const RD_IN_PLACE rd_word_source source,
    const rd_tiling tiling, void *out)
{
    for_each_tile<general>(source, tiling, [&](const tile &made) {
        with_variant(id.variant, [&](auto variant) {
            using V = decltype(variant);
            if constexpr (V::kind != RD_VECTOR)
                with_width<V::index>(id.width, [&](auto stored) {
                    sample_scalar_tile<decltype(stored)>(c, tiling, made, out);
                });
#if RD_HAS_VECTORS
            else
                sample_vector_tile<V>(c, id.width, tiling, made);
#endif
        });
        if (!tiling.straight)
            store_tile<general>(tiling, made, out);
    });
}

template <uint32_t index, uint32_t width> rd_gpu_sampler kernels()
{
    using S = sampler<index, width>;
    static_assert(!S::exists || ((S::kind == RD_DIRECT || RD_CAN_REJECT) &&
                                 (S::kind != RD_VECTOR || RD_HAS_VECTORS)),
                  "the line in catalogue.def does not cover this variant's kind");
    rd_gpu_sampler found = {};
    found.tiled = reinterpret_cast<const void *>(sample_tiles<false>);
    found.general = reinterpret_cast<const void *>(sample_tiles<true>);
    /* Any other lane needs several stores, each of which would be scattered. */
    if constexpr (S::exists && S::kind == RD_DIRECT && S::bytes <= 16 && S::bytes != 12)
        found.plain = reinterpret_cast<const void *>(sample_plain_rows<S>);
    if constexpr (S::exists && S::kind == RD_DIRECT && (S::dtype == RD_F32 || S::dtype == RD_I32) &&
                  S::words <= 4 && S::bytes % 8 == 0) {
        constexpr bool is_real = element_of<S::dtype>::info.kind == 'f';
        found.narrow_plain[0] =
            reinterpret_cast<const void *>(narrow_plain_rows < S, is_real ? RD_F16 : RD_U8 >);
        found.narrow_plain[1] =
            reinterpret_cast<const void *>(narrow_plain_rows < S, is_real ? RD_BF16 : RD_U16 >);
    }
#if !RD_HAS_VECTORS
    if constexpr (rd_takes_arrays(&RD_OF(distribution)))
        found.per_value = reinterpret_cast<const void *>(sample_values<>);
#endif
#if RD_CAN_REJECT
    if constexpr (S::exists && S::kind == RD_REJECTING)
        found.plain = reinterpret_cast<const void *>(retry_plain_rows<S>);
#endif
#if RD_HAS_VECTORS
    if constexpr (S::exists && S::kind == RD_VECTOR) {
        found.components =
            reinterpret_cast<const void *>(sample_components<variant_sampler<index>>);
        found.fold = reinterpret_cast<const void *>(fold_first_elements<variant_sampler<index>>);
        found.finish = reinterpret_cast<const void *>(finish_elements<S>);
    }
#endif
    return found;
}

template <uint32_t n = 0> rd_gpu_sampler find_kernels(rd_sampler_id id)
{
    if constexpr (n == RD_MAX_VARIANTS * RD_WIDTHS)
        return {};
    else if (n == id.variant * RD_WIDTHS + id.width)
        return kernels<n / RD_WIDTHS, n % RD_WIDTHS>();
    else
        return find_kernels<n + 1>(id);
}

} // namespace

extern "C" const rd_gpu_kernels RD_OF(kernels) = {find_kernels<>, nullptr};
