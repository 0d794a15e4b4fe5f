/* Normal variates from words. */
#ifndef RD_SAMPLE_MATH_NORMAL_H
#define RD_SAMPLE_MATH_NORMAL_H

#include <randd/sample/math/log.h>
#include <randd/sample/math/trig.h>
#include <randd/sample/math/uniform.h>

/* No standard normal from Box-Muller is larger. */
#define RD_NORMAL_REACH 8.66
#define RD_NORMAL_REACHF 6.77

RD_INLINE float rd_box_muller_radiusf(uint32_t word)
{
    return rd_sqrtf(rd_minus_two_logf(rd_uniform_closedf(word)));
}

/* Box-Muller's squared radius, from a uniform above 0. */
RD_INLINE double rd_normal_square(double u)
{
    return rd_mul(-2, rd_log(u));
}

/* Two independent standard normals from that and a uniform angle. */
RD_INLINE void rd_normal_pair(double square, uint64_t turn, double *out)
{
    double radius = rd_sqrt(square);
    rd_direction direction = rd_sincos_turn(turn);
    out[0] = rd_mul(radius, direction.sine);
    out[1] = rd_mul(radius, direction.cosine);
}

RD_INLINE double rd_box_muller_square(const uint32_t *w)
{
    return rd_normal_square(rd_uniform_closed(w[0], w[1]));
}

/* Two independent standard normals from four words, as curand_normal_double gives them. */
RD_INLINE void rd_box_muller(const uint32_t *w, double *out)
{
    rd_normal_pair(rd_box_muller_square(w), rd_turn_open(w[2], w[3]), out);
}

/* Nearly the same, but neither is ever 0. */
RD_INLINE void rd_nonzero_normals(const uint32_t *w, double *out)
{
    rd_normal_pair(rd_normal_square(rd_uniform_open(w[0], w[1])), rd_turn_open(w[2], w[3]), out);
}

/* -log(4 u (1 - u)) */
RD_INLINE double rd_quantile_depth(double u)
{
    double centred = rd_fma(u, 2, -1);
    rd_split split = rd_split_of(rd_mul(rd_mul(4, u), 1 - u));
    split.fraction = rd_select(split.exponent == 0, rd_mul(-centred, centred), split.fraction);
    return -rd_log_of_split(split);
}

RD_INLINE double rd_quantile_at_depth(double u, double x)
{
    double size = rd_mul(rd_sqrt(x), rd_quantile_numerator(x) / rd_quantile_denominator(x));
    return rd_flip_sign(size, rd_bits(rd_fma(u, 2, -1)));
}

/* The inverse of the normal CDF, within 8 ulp for multiples of 2^-53 between 0 and 1. */
RD_INLINE double rd_normal_quantile(double u)
{
    return rd_quantile_at_depth(u, rd_quantile_depth(u));
}

#endif
