/* The step from a sampler's f32 or i32 to a narrow dtype, for the CPU and the GPU. */
#ifndef RD_CORE_NARROW_H
#define RD_CORE_NARROW_H

#include "core/dtype.h"

#include <randd/sample/distribution.h>

/* The least and greatest numbers of f16 or bf16 in a support. Holding an f32 between them before it
 * is rounded makes it round inward. */
typedef struct rd_ends {
    float lowest, highest;
} rd_ends;

/* Between the dtype's numbers, from the size of x up. */
RD_INLINE double rd_narrow_spacing(const rd_dtype_info *dtype, double x)
{
    return rd_max(rd_from_bits(rd_bits(x) & rd_bits(RD_INFINITY)), dtype->least_normal) *
           dtype->epsilon;
}

RD_INLINE double rd_narrow_floor(const rd_dtype_info *dtype, double x)
{
    double spacing = rd_narrow_spacing(dtype, x);
    return floor(x / spacing) * spacing;
}

RD_INLINE double rd_narrow_nearest(const rd_dtype_info *dtype, double x)
{
    double rounder = RD_ROUNDER * rd_narrow_spacing(dtype, x);
    return (x + rounder) - rounder;
}

/* lowest is above highest if there are none. As in f32, a single point is rounded, and an excluded
 * end is avoided both as given and as the dtype rounds it. */
RD_INLINE rd_ends rd_narrow_ends(const rd_dtype_info *dtype, rd_reach reach)
{
    double low = rd_clamp(reach.low, dtype->least, dtype->greatest);
    double high = rd_clamp(reach.high, dtype->least, dtype->greatest);
    double top = rd_narrow_nearest(dtype, high);
    double under = top - rd_narrow_spacing(dtype, top) / 4;
    double highest = rd_narrow_floor(dtype, rd_select(reach.excludes_high, under, high));
    double lowest = -rd_narrow_floor(dtype, -low);
    bool is_point = (low == high) & !reach.excludes_high;
    rd_ends ends = {(float)(rd_select(is_point, dtype->least, lowest) + 0.0),
                    (float)(rd_select(is_point, dtype->greatest, highest) + 0.0)};
    return ends;
}

/* Negative if the dtype cannot hold all that is reached. */
RD_INLINE double rd_narrow_room(const rd_dtype_info *dtype, rd_reach reach)
{
    return rd_min(reach.least - dtype->least, dtype->greatest - reach.greatest);
}

RD_INLINE float rd_keep_within(float x, rd_ends ends)
{
#ifdef __CUDA_ARCH__ /* the same even for zeros, since no end is -0 */
    return fminf(fmaxf(x, ends.lowest), ends.highest);
#else
    x = x > ends.lowest ? x : ends.lowest;
    return x > ends.highest ? ends.highest : x;
#endif
}

/* These round a number within the dtype's range to nearest even. */
RD_INLINE uint32_t rd_bf16_bits(float x)
{
    uint32_t bits = rd_bitsf(x);
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

RD_INLINE uint32_t rd_f16_bits(float x)
{
    uint32_t size = rd_bitsf(x) & RD_I32_MAX;
    uint32_t normal = (size - ((127U - 15) << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    /* From 1/2 on, an f32 is spaced as a subnormal f16 is. */
    uint32_t subnormal = rd_bitsf(rd_from_bitsf(size) + 0.5F) - rd_bitsf(0.5F);
    uint32_t is_small = 0 - (uint32_t)((int32_t)size < (127 - 14) << 23);
    return (subnormal & is_small) | (normal & ~is_small) | (rd_bitsf(x) >> 16 & 0x8000);
}

#endif
