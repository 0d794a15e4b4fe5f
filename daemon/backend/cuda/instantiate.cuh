/* Makes the kernels of one distribution, RD_NAME. The build includes this after its file. */
#include "daemon/backend/cuda/samplers.cuh"

/* clang-format off */
#define RD_FORWARD(member, function)                               \
    template <typename... A> RD_INLINE auto member(A... arguments) \
    {                                                              \
        return function(arguments...);                             \
    }

#define RD_TRAITS(name, C, T, sampler_words, sampler_elements, more)                     \
    struct name##_traits {                                                               \
        using constants = C;                                                             \
        using element = T;                                                               \
        enum : uint32_t {                                                                \
            words = (sampler_words),                                                     \
            elements = (sampler_elements),                                               \
            bytes = RD_QUAD_BYTES(T, sampler_words, sampler_elements)                    \
        };                                                                               \
        RD_FORWARD(sample, name)                                                         \
        more                                                                             \
    };

#define RD_DIRECT_TRAITS(name, C, T, words, elements) RD_TRAITS(name, C, T, words, elements, )
#define RD_REJECTING_TRAITS(name, C, T, words, elements) \
    RD_TRAITS(name, C, T, words, elements, RD_FORWARD(give_up, name##_give_up))
#define RD_VECTOR_TRAITS(name, C, T, words, elements)                          \
    RD_TRAITS(name, C, T, words, elements,                                     \
              RD_FORWARD(give_up, name##_give_up) RD_FORWARD(terms, name##_terms) \
              RD_FORWARD(fold, name##_fold) RD_FORWARD(finish, name##_finish))

#define RD_KERNEL(kernel, name) reinterpret_cast<const void *>(kernel<name##_traits>)
#define RD_DIRECT_ENTRY(name, C, T, words, elements) \
    {RD_DIRECT, name##_traits::bytes, RD_KERNEL(sample_directly, name), nullptr, nullptr},
#define RD_REJECTING_ENTRY(name, C, T, words, elements) \
    {RD_REJECTING, name##_traits::bytes, RD_KERNEL(sample_with_retries, name), nullptr, nullptr},
#define RD_VECTOR_ENTRY(name, C, T, words, elements)                             \
    {RD_VECTOR, sizeof(double) * (elements), RD_KERNEL(sample_components, name), \
     RD_KERNEL(fold_first_elements, name), RD_KERNEL(finish_elements, name)},

namespace
{
RD_SAMPLERS(RD_DIRECT_TRAITS, RD_REJECTING_TRAITS, RD_VECTOR_TRAITS)
}

extern "C" const rd_cuda_sampler RD_JOIN(rd_cuda_samplers, RD_NAME)[] = {
    RD_SAMPLERS(RD_DIRECT_ENTRY, RD_REJECTING_ENTRY, RD_VECTOR_ENTRY)};
/* clang-format on */
