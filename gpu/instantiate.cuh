/* Makes one distribution's kernels: see core/sampler.h. */
#include "gpu/samplers.cuh"

namespace
{

template <uint32_t index, uint32_t width> rd_gpu_sampler kernels()
{
    using S = sampler<index, width>;
    constexpr bool exists = S::dtype != RD_DTYPE_NONE;
    static_assert(!exists || ((S::kind == RD_DIRECT || RD_CAN_REJECT) &&
                              (S::kind != RD_VECTOR || RD_HAS_VECTORS)),
                  "the line in catalogue.def does not cover this variant's kind");
    rd_gpu_sampler found = {};
    if constexpr (exists && S::kind == RD_DIRECT)
        found.sample = reinterpret_cast<const void *>(sample_directly<S>);
#if RD_CAN_REJECT
    if constexpr (exists && S::kind == RD_REJECTING)
        found.sample = reinterpret_cast<const void *>(sample_with_retries<S>);
#endif
#if RD_HAS_VECTORS
    if constexpr (exists && S::kind == RD_VECTOR)
        found = {reinterpret_cast<const void *>(sample_components<S>),
                 reinterpret_cast<const void *>(fold_first_elements<S>),
                 reinterpret_cast<const void *>(finish_elements<S>)};
#endif
    return found;
}

template <uint32_t n = 0> rd_gpu_sampler find_kernels(uint32_t variant, uint32_t width)
{
    if constexpr (n == RD_MAX_VARIANTS * RD_WIDTHS)
        return {};
    else if (n == variant * RD_WIDTHS + width)
        return kernels<n / RD_WIDTHS, n % RD_WIDTHS>();
    else
        return find_kernels<n + 1>(variant, width);
}

} // namespace

extern "C" const rd_gpu_kernels RD_OF(kernels) = {find_kernels<>};
