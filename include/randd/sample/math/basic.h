/* The exact and correctly rounded operations that all sampler math is made of. */
#ifndef RD_SAMPLE_MATH_BASIC_H
#define RD_SAMPLE_MATH_BASIC_H

#include <randd/sample/inline.h>

#include <math.h>
#include <string.h>

#define RD_PI 3.141592653589793
#define RD_LN2 0.6931471805599453

/* Adding this rounds a number below 2^51 in size to an integer, held in the sum's low bits. */
#define RD_ROUNDER 0x1.8p52
/* The same below 2^22. */
#define RD_ROUNDERF 0x1.8p23F

RD_INLINE uint64_t rd_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

RD_INLINE double rd_from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

RD_INLINE uint32_t rd_bitsf(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

RD_INLINE float rd_from_bitsf(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

RD_INLINE double rd_fma(double a, double b, double c)
{
    return fma(a, b, c);
}

RD_INLINE float rd_fmaf(float a, float b, float c)
{
    return fmaf(a, b, c);
}

RD_INLINE double rd_sqrt(double x)
{
    return sqrt(x);
}

RD_INLINE float rd_sqrtf(float x)
{
    return sqrtf(x);
}

RD_INLINE double rd_abs(double x)
{
    return fabs(x);
}

/* Unlike ?:, this has evaluated both values, so no load or call ends up behind a branch. */
RD_INLINE double rd_select(bool condition, double yes, double no)
{
    return condition ? yes : no;
}

RD_INLINE float rd_selectf(bool condition, float yes, float no)
{
    return condition ? yes : no;
}

/* Unlike fmin and fmax, these agree everywhere on zeros and NaN: both give b. */
RD_INLINE double rd_min(double a, double b)
{
    return a < b ? a : b;
}

RD_INLINE double rd_max(double a, double b)
{
    return a > b ? a : b;
}

RD_INLINE float rd_minf(float a, float b)
{
    return a < b ? a : b;
}

RD_INLINE double rd_clamp(double x, double low, double high)
{
    return rd_min(rd_max(x, low), high);
}

/* x, negated if the top bit of sign is set. */
RD_INLINE double rd_flip_sign(double x, uint64_t sign)
{
    return rd_from_bits(rd_bits(x) ^ (sign & 0x8000000000000000U));
}

#endif
