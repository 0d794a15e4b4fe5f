/* The exact operations that, with those of rounded.h, all sampler math is made of. */
#ifndef RD_SAMPLE_MATH_BASIC_H
#define RD_SAMPLE_MATH_BASIC_H

#include <randd/sample/math/rounded.h>

/* The constant 2^n, for n from -120 to 120. CuPy 13 asks NVRTC for C++11, which lacks 0x1p-53. */
#define RD_POW2_PART(n) ((double)(1ULL << (n) / 4) / (1 << 30))
#define RD_POW2(n)                                                                 \
    (RD_POW2_PART((n) + 120) * RD_POW2_PART((n) + 121) * RD_POW2_PART((n) + 122) * \
     RD_POW2_PART((n) + 123))
#define RD_POW2F(n) ((float)RD_POW2(n))

#define RD_PI 3.141592653589793
#define RD_LN2 0.6931471805599453
#define RD_INFINITY rd_from_bits(0x7FF0000000000000U)

/* Adding this rounds a number below 2^51 in size to an integer, held in the sum's low bits. */
#define RD_ROUNDER (1.5 * RD_POW2(52))
/* The same below 2^22. */
#define RD_ROUNDERF (1.5F * RD_POW2F(23))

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
