/* Exponentials. */
#ifndef RD_SAMPLE_MATH_EXP_H
#define RD_SAMPLE_MATH_EXP_H

#include <randd/sample/math/polynomials.h>

#define RD_LOG2_E 1.4426950408889634
/* What rounding took from log(2), in f64 and in f32. */
#define RD_LN2_REST 2.3190468138462996e-17
#define RD_LN2_RESTF (-1.90465430e-09F)

/* exp(x) as 2^k * (1 + fraction). */
typedef struct rd_exp_split {
    uint64_t k; /* right in its low 51 bits */
    double fraction;
} rd_exp_split;

RD_INLINE rd_exp_split rd_exp_split_of(double x)
{
    double shifted = rd_fma(x, RD_LOG2_E, RD_ROUNDER);
    double k = shifted - RD_ROUNDER;
    double r = rd_fma(k, -RD_LN2_REST, rd_fma(k, -RD_LN2, x));
    rd_exp_split power;
    power.k = rd_bits(shifted);
    power.fraction = rd_fma(rd_mul(r, r), rd_exp_polynomial(r), r);
    return power;
}

/* For k from -1022 to 1023; only its low 12 bits count. */
RD_INLINE double rd_two_to(uint64_t k)
{
    return rd_from_bits((k + 1023) << 52);
}

/* Within 1.5 ulp for any x but NaN, through the subnormal numbers to 0 and up to infinity. */
RD_INLINE double rd_exp(double x)
{
    rd_exp_split power = rd_exp_split_of(rd_clamp(x, -746, 710));
    uint64_t half = power.k >> 1;
    double scale = rd_two_to(half);
    return rd_mul(rd_fma(power.fraction, scale, scale), rd_two_to(power.k - half));
}

/* exp(x) - 1, within 2.5 ulp for x up to 709. */
RD_INLINE double rd_expm1(double x)
{
    rd_exp_split power = rd_exp_split_of(rd_max(x, -40));
    double scale = rd_two_to(power.k);
    return rd_fma(power.fraction, scale, scale - 1);
}

/* Within 1.5 ulp for x from -87 to 88. */
RD_INLINE float rd_expf(float x)
{
    float shifted = rd_fmaf(x, (float)RD_LOG2_E, RD_ROUNDERF);
    float k = shifted - RD_ROUNDERF;
    float r = rd_fmaf(k, -RD_LN2_RESTF, rd_fmaf(k, (float)-RD_LN2, x));
    return rd_from_bitsf(rd_bitsf(rd_expf_polynomial(r)) + (rd_bitsf(shifted) << 23));
}

#endif
