/* What the scalar real distributions share. Most compute in f64 and round for f32, so that both
 * dtypes have the same values and the same tails. */
#ifndef RD_SAMPLE_COMMON_REAL_H
#define RD_SAMPLE_COMMON_REAL_H

#include <randd/sample/distribution.h>
#include <randd/sample/math/exp.h>
#include <randd/sample/math/log.h>
#include <randd/sample/math/uniform.h>

typedef struct rd_placement {
    double location, scale;
} rd_placement;

/* The least and greatest numbers of a dtype that lie in some interval. */
typedef struct rd_interval {
    double lowest, highest;
} rd_interval;

/* A scale as factor * exp(log), so that scale * exp(x) does not underflow before its time. */
typedef struct rd_log_scale {
    double factor, log;
} rd_log_scale;

RD_INLINE rd_log_scale rd_log_scale_of(double scale)
{
    rd_log_scale split;
    split.factor = rd_min(scale, 1);
    split.log = scale > 1 ? rd_log(scale) : 0;
    return split;
}

RD_INLINE double rd_scaled_exp(double x, rd_log_scale scale)
{
    return rd_mul(scale.factor, rd_exp(x + scale.log));
}

RD_INLINE double rd_place(const rd_placement *placement, double standard)
{
    return rd_fma(standard, placement->scale, placement->location);
}

#define RD_EXPONENTIAL_REACH 36.74
/* As the low end of a support, this keeps a narrow dtype from 0. */
#define RD_ABOVE_ZERO 1e-300

/* From 1.1e-16 to RD_EXPONENTIAL_REACH for an open uniform. */
RD_INLINE double rd_exponential_quantile(double u)
{
    return -rd_log(1 - u);
}

RD_INLINE double rd_standard_exponential(const uint32_t *w)
{
    return rd_exponential_quantile(rd_uniform_open(w[0], w[1]));
}

/* Two independent standard exponentials from four words. */
RD_INLINE void rd_exponential_pair(const uint32_t *w, double *out)
{
    out[0] = -rd_log(rd_uniform_open(w[0], w[1]));
    out[1] = -rd_log(rd_uniform_open(w[2], w[3]));
}

/* A location plus 72 scales stays finite in either dtype. */
#define RD_MAX_LOCATION 1e307
#define RD_MAX_LOCATIONF 1e38
#define RD_MAX_SCALE 1e306
#define RD_MAX_SCALEF 1e36

/* clang-format off */
#define RD_LOCATION_BOUNDS \
    .bounds = {-RD_MAX_LOCATION, RD_MAX_LOCATION}, \
    .narrow_bounds = {-RD_MAX_LOCATIONF, RD_MAX_LOCATIONF}
#define RD_SCALE_BOUNDS .bounds = {0, RD_MAX_SCALE}, .narrow_bounds = {0, RD_MAX_SCALEF}
/* clang-format on */

#define RD_TAIL_REACH "In both dtypes, each tail to probability 1e-15 (mrg32k3a: 2^-32)."
/* Until the spread is 1e-13 of the values (f32: 1e-6), rounding moves the variance by under 1%. */
#define RD_SPACING(where) " The dtype's spacing takes over from the law where " where "."
#define RD_SPREAD_SPACING RD_SPACING("the spread is below 1e-13 of the values (f32: 1e-6)")

RD_INLINE rd_placement rd_placement_of(double location, double scale)
{
    rd_placement placement = {location, scale};
    return placement;
}

RD_INLINE double rd_nearest(rd_dtype dtype, double x)
{
    /* The sign goes round, since gcc 12 drops a plain cast to float and back in a vector. */
    float size = rd_from_bitsf(rd_bitsf(rd_narrow(x)) & RD_I32_MAX);
    return dtype == RD_F32 ? rd_flip_sign(rd_widen(size), rd_bits(x)) : x;
}

/* The dtype's number just below x, once that is rounded. Unlike nextafter, it is inlined. */
RD_INLINE double rd_next_below(rd_dtype dtype, double x)
{
    if (dtype == RD_F32) {
        uint32_t bits = rd_bitsf(rd_narrow(x));
        return rd_widen(rd_from_bitsf((int32_t)bits > 0 ? bits - 1 : (bits | 1U << 31) + 1));
    }
    uint64_t bits = rd_bits(x);
    return rd_from_bits((int64_t)bits > 0 ? bits - 1 : (bits | 1ULL << 63) + 1);
}

/* Empty, with lowest above highest, if the dtype has no number from low to high. A single point
 * is rounded instead. */
RD_INLINE rd_interval rd_interval_of(rd_dtype dtype, double low, double high)
{
    rd_interval interval = {rd_nearest(dtype, low), rd_nearest(dtype, high)};
    if (low != high && interval.lowest < low)
        interval.lowest = -rd_next_below(dtype, -low);
    if (low != high && interval.highest > high)
        interval.highest = rd_next_below(dtype, high);
    return interval;
}

/* The rule that high breaks when that interval is empty. */
RD_INLINE const char *rd_interval_rule(double low, double high)
{
    return low > high ? "it must not be below low" : "the dtype has no number from low to high";
}

#endif
