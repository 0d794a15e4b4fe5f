/* Logarithms. Outside its domain each gives a meaningless number, which a caller may discard. */
#ifndef RD_SAMPLE_MATH_LOG_H
#define RD_SAMPLE_MATH_LOG_H

#include <randd/sample/math/polynomials.h>

/* A number as 2^exponent * (1 + fraction), where 1 + fraction is from sqrt(1/2) to sqrt(2). */
typedef struct rd_split {
    double exponent, fraction;
} rd_split;

RD_INLINE rd_split rd_split_of(double x)
{
    const uint64_t root_half = 0x3FE6A09E00000000U;
    uint64_t shifted = rd_bits(x) + (rd_bits(1.0) - root_half);
    rd_split split;
    split.exponent = rd_from_bits(rd_bits(RD_POW2(52)) | shifted >> 52) - (RD_POW2(52) + 1023);
    split.fraction = rd_from_bits((shifted & 0x000FFFFFFFFFFFFFU) + root_half) - 1;
    return split;
}

/* log(1 + f) = 2 atanh(s), where s = f / (2 + f), and 2 s = f - s f. */
RD_INLINE double rd_log_of_split(rd_split split)
{
    double f = split.fraction;
    double s = f / (2 + f);
    double square = rd_mul(s, s);
    double near_one = rd_fma(s, rd_fma(square, rd_log_polynomial(square), -f), f);
    return rd_fma(split.exponent, RD_LN2, near_one);
}

/* Within 2 ulp for finite x from 2^-1022. Zero and subnormal numbers give about -709. */
RD_INLINE double rd_log(double x)
{
    return rd_log_of_split(rd_split_of(x));
}

/* log(x), for a caller who also has x - 1 with no cancellation. */
RD_INLINE double rd_log_with_excess(double x, double excess)
{
    rd_split split = rd_split_of(x);
    split.fraction = rd_select(split.exponent == 0, excess, split.fraction);
    return rd_log_of_split(split);
}

/* log(1 + x), within 3 ulp for finite x above -1. */
RD_INLINE double rd_log1p(double x)
{
    return rd_log_with_excess(1 + x, x);
}

/* The f32 logarithm comes times -2, as normal samplers need it, and with no division. */
typedef struct rd_splitf {
    float exponent; /* times 2^23 */
    float fraction;
} rd_splitf;

RD_INLINE rd_splitf rd_splitf_of(float x)
{
    const uint32_t root_half = 0x3F3504F3U;
    uint32_t exponent = (rd_bitsf(x) - root_half) & 0xFF800000U;
    rd_splitf split;
    split.exponent = (float)(int32_t)exponent;
    split.fraction = rd_from_bitsf(rd_bitsf(x) - exponent) - 1;
    return split;
}

RD_INLINE float rd_minus_two_log_of_splitf(rd_splitf split)
{
    float whole = rd_mulf(split.exponent, (float)(-2 * RD_LN2 * RD_POW2(-23)));
    return rd_fmaf(split.fraction, rd_logf_polynomial(split.fraction), whole);
}

/* -2 log(x), within 2 ulp for finite x from 2^-126. */
RD_INLINE float rd_minus_two_logf(float x)
{
    return rd_minus_two_log_of_splitf(rd_splitf_of(x));
}

#endif
