/* A sampler is one variant of a distribution, compiled for one width of dtype.
 *
 * The build compiles each distribution's header with core/entry.h, with core/cpu/loops.h for each
 * instruction set, and with gpu/instantiate.cuh. Before those it defines RD_NAME as rd_NAME, and
 * RD_CAN_REJECT and RD_HAS_VECTORS from the line in catalogue.def. */
#ifndef RD_CORE_SAMPLER_H
#define RD_CORE_SAMPLER_H

#include "core/dtype.h"

#include <randd/sample/retry.h>

enum {
    RD_WIDTHS = 2,             /* width n is 4 << n bytes */
    RD_MAX_SAMPLED_DTYPES = 4, /* which a description lists before its narrow ones */
    RD_MAX_QUAD_BYTES = 32,
    RD_CONSTANTS_BYTES = 1024
};

/* For an unknown name, the index of the list's end. */
static inline size_t rd_parameter_index(const rd_parameter *parameters, const char *name)
{
    size_t index = 0;
    while (parameters[index].name && strcmp(parameters[index].name, name) != 0)
        index++;
    return index;
}

static inline uint32_t rd_width_of(rd_dtype dtype)
{
    return (uint32_t)__builtin_ctz(rd_dtype_bytes(rd_dtype_sampled(dtype)) / 4);
}

/* The dtype that a sampler stores, or RD_DTYPE_NONE if there is no such sampler. Integers of one
 * width share theirs. */
RD_CONSTEXPR inline rd_dtype rd_sampler_dtype(const rd_distribution *distribution, uint32_t variant,
                                              uint32_t width)
{
    rd_variant shape = distribution->variants[variant];
    uint32_t bytes = 4U << width;
    rd_dtype found = RD_DTYPE_NONE;
    for (int i = RD_MAX_SAMPLED_DTYPES - 1; i >= 0; i--)
        if (rd_dtypes[distribution->dtypes[i]].bytes == bytes)
            found = distribution->dtypes[i];
    return shape.words && (!shape.bytes || shape.bytes == bytes) ? found : RD_DTYPE_NONE;
}

/* Whether its parameters may have an element for each value. */
RD_CONSTEXPR inline bool rd_takes_arrays(const rd_distribution *distribution)
{
    const rd_parameter *first = distribution->parameters;
    return !distribution->is_vector && !distribution->engines && first->name &&
           first->type != RD_ARRAY && distribution->variants[0].kind != RD_JOINT;
}

/* Whether a value's parameters can choose between this variant and another. */
RD_CONSTEXPR inline bool rd_variants_compete(rd_variant a, rd_variant b)
{
    return a.words && b.words && a.method == b.method &&
           (!a.bytes || !b.bytes || a.bytes == b.bytes);
}

/* The CPU and the GPU both work in quads: runs of four words from the origin, which hold whole
 * draws. */
RD_CONSTEXPR inline uint32_t rd_draws_per_quad(rd_variant variant)
{
    return variant.words == 1 ? 4 : variant.words == 2 ? 2 : 1;
}

/* What attempts store: the raw components of a vector stay in f64. */
RD_CONSTEXPR inline rd_dtype rd_attempt_dtype(rd_variant variant, rd_dtype dtype)
{
    return variant.kind == RD_VECTOR ? RD_F64 : dtype;
}

RD_CONSTEXPR inline uint32_t rd_quad_bytes(rd_variant variant, rd_dtype dtype)
{
    return rd_draws_per_quad(variant) * variant.elements *
           rd_dtypes[rd_attempt_dtype(variant, dtype)].bytes;
}

#endif
