/* Sine, cosine and arctangent. */
#ifndef RD_SAMPLE_MATH_TRIG_H
#define RD_SAMPLE_MATH_TRIG_H

#include <randd/sample/math/polynomials.h>

typedef struct rd_direction {
    double sine, cosine;
} rd_direction;

/* Of the angle pi (t + q / 2), for t up to 1/4 in size and q in the top two bits of quadrant. */
RD_INLINE rd_direction rd_sincospi_reduced(double t, uint64_t quadrant)
{
    double square = rd_mul(t, t);
    double sine = rd_mul(t, rd_sin_polynomial(square));
    double cosine = rd_cos_polynomial(square);
    bool odd = (int64_t)(quadrant << 1) < 0;
    rd_direction direction;
    direction.sine = rd_flip_sign(rd_select(odd, cosine, sine), quadrant);
    direction.cosine = rd_flip_sign(rd_select(odd, sine, cosine), quadrant ^ quadrant << 1);
    return direction;
}

/* Of the angle pi x, each within 2 ulp for x below 2^50 in size. */
RD_INLINE rd_direction rd_sincospi(double x)
{
    double shifted = rd_fma(x, 2, RD_ROUNDER);
    return rd_sincospi_reduced(rd_fma(shifted - RD_ROUNDER, -0.5, x), rd_bits(shifted) << 62);
}

/* Exactly rd_sincospi(turn / 2^52) with less work, for turn below 2^53 and no multiple of 2^50. */
RD_INLINE rd_direction rd_sincos_turn(uint64_t turn)
{
    uint64_t shifted = turn + (1ULL << 50);
    double t = rd_from_bits(rd_bits(1.0) | (shifted & 0x0007FFFFFFFFFFFFU)) - 1.25;
    return rd_sincospi_reduced(t, shifted << 11);
}

/* Writes centre + radius * sine and centre + radius * cosine of 2 pi (word + 1/2) / 2^32. The sine
 * and cosine are within 4e-7. Reducing to a half turn takes longer polynomials than a quadrant
 * would, but no swap and only one change of sign. */
RD_INLINE void rd_on_circlef(uint32_t word, float centre, float radius, float *out)
{
    uint32_t doubled = word << 1;
    float t = rd_fmaf((float)(int32_t)doubled, RD_POW2F(-32), RD_POW2F(-32));
    float gap = rd_fmaf(-t, t, 0.25F);
    float turned = rd_from_bitsf(rd_bitsf(radius) ^ ((word ^ doubled) & 0x80000000U));
    out[0] = rd_fmaf(turned, rd_mulf(t, rd_sinf_polynomial(gap)), centre);
    out[1] = rd_fmaf(turned, rd_mulf(gap, rd_cosf_polynomial(gap)), centre);
}

/* atan(y / x), within 3 ulp for x >= 0, where the larger size is from 1e-300 to 1e300. */
RD_INLINE double rd_atan_ratio(double y, double x)
{
    const double tan_eighth_pi = 0.41421356237309503;
    double size = rd_abs(y);
    bool flat = size <= rd_mul(tan_eighth_pi, x);
    bool steep = x <= rd_mul(tan_eighth_pi, size);
    double base = rd_select(flat, 0, rd_select(steep, RD_PI / 2, RD_PI / 4));
    double above = rd_select(steep, 0, size) - rd_select(flat, 0, x);
    double below = rd_select(steep, 0, x) + rd_select(flat, 0, size);
    double t = above / below;
    double square = rd_mul(t, t);
    return rd_flip_sign(base + rd_fma(rd_mul(t, square), rd_atan_polynomial(square), t),
                        rd_bits(y));
}

#endif
