/* A parameter for each value: how one element becomes an argument, on the CPU and the GPU. */
#ifndef RD_CORE_ELEMENTS_H
#define RD_CORE_ELEMENTS_H

#include "core/dtype.h"

#include <randd/sample/distribution.h>

/* A zeroed one stands for a parameter that has one number for all values. */
typedef struct rd_elements {
    const void *data; /* borrowed, and aligned for its dtype */
    size_t length;
    rd_dtype dtype; /* f64, f32, i64, u64 or i32 */
} rd_elements;

RD_INLINE double rd_element_real(const void *data, rd_dtype dtype, size_t i)
{
    switch (dtype) {
    case RD_F32:
        return (double)((const float *)data)[i] + 0.0;
    case RD_I32:
        return ((const int32_t *)data)[i];
    case RD_I64:
        return (double)((const int64_t *)data)[i];
    case RD_U64:
        return (double)((const uint64_t *)data)[i];
    default:
        return ((const double *)data)[i] + 0.0;
    }
}

/* The real is NaN if the element is no 64-bit integer. */
RD_INLINE rd_argument rd_element_integer(const void *data, rd_dtype dtype, size_t i)
{
    double real = rd_element_real(data, dtype, i);
    rd_argument argument = {real, 0, real < 0, NULL, 0};
    if (dtype == RD_I64 || dtype == RD_U64)
        argument.integer = ((const uint64_t *)data)[i];
    else if (dtype == RD_I32)
        argument.integer = (uint64_t)(int64_t)((const int32_t *)data)[i];
    else if (real >= -RD_POW2(63) && real < RD_POW2(64) && real == floor(real))
        argument.integer = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    else
        argument.real = (double)NAN;
    return argument;
}

#endif
