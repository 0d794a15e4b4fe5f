/* Gamma variates by Marsaglia and Tsang (2000), two to an attempt.
 *
 * A candidate is d (1 + t)^3, where t = c z for a normal z. It passes with probability
 * exp(3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3)). Two candidates from one Box-Muller pair pass or
 * fail together, on one uniform against the product of their probabilities, which leaves them
 * independent. At least 90% of attempts pass.
 *
 * Below shape 1 an attempt gives gamma(shape + 1): multiply by exp(rd_gamma_log_boost). */
#ifndef RD_SAMPLE_MATH_GAMMA_H
#define RD_SAMPLE_MATH_GAMMA_H

#include <randd/sample/math/normal.h>

typedef struct rd_gamma_shape {
    double d, c;
    double weight; /* 3 d */
    double boost;  /* 1 / shape below shape 1, else 0 */
} rd_gamma_shape;

/* For a shape from 0 to 1e300. */
RD_INLINE rd_gamma_shape rd_gamma_shape_of(double shape)
{
    rd_gamma_shape g;
    g.d = shape + rd_select(shape < 1, 2.0 / 3, -1.0 / 3);
    g.c = 1 / rd_sqrt(9 * g.d);
    /* From 2^40 no 32-bit uniform can fail the exact test, and rounding errors would. */
    g.weight = rd_select(g.d < 0x1p40, 3 * g.d, 0);
    g.boost = rd_select(shape < 1, 1 / rd_abs(shape), 0);
    return g;
}

/* The first three terms of log(1 + t). */
RD_INLINE double rd_gamma_cubic(double t)
{
    return rd_fma(t * t, rd_fma(t, 1.0 / 3, -0.5), t);
}

RD_INLINE void rd_gamma_propose(const rd_gamma_shape *a, const rd_gamma_shape *b, const uint32_t *w,
                                double *t, double *out)
{
    rd_normal_pair(rd_normal_square(rd_uniform_open(w[0], w[1])), rd_turn_coarse(w[2]), t);
    t[0] *= a->c;
    t[1] *= b->c;
    out[0] = a->d * (1 + t[0]) * ((1 + t[0]) * (1 + t[0]));
    out[1] = b->d * (1 + t[1]) * ((1 + t[1]) * (1 + t[1]));
}

RD_INLINE bool rd_gamma_passes(const uint32_t *w, const double *t, double log_probability)
{
    double margin = log_probability - rd_log(rd_uniform_coarse(w[3]));
    return rd_min(rd_min(t[0], t[1]) + 1, margin) > 0;
}

/* One attempt, from four words, at a variate of shape a and one of shape b. */
RD_INLINE bool rd_gamma_attempt_two(const rd_gamma_shape *a, const rd_gamma_shape *b,
                                    const uint32_t *w, double *out)
{
    double t[2];
    rd_gamma_propose(a, b, w, t, out);
    double first = a->weight * (rd_log1p(t[0]) - rd_gamma_cubic(t[0]));
    double both = rd_fma(b->weight, rd_log1p(t[1]) - rd_gamma_cubic(t[1]), first);
    return rd_gamma_passes(w, t, both);
}

/* The same for one shape twice, which saves a logarithm. */
RD_INLINE bool rd_gamma_attempt_pair(const rd_gamma_shape *a, const uint32_t *w, double *out)
{
    double t[2];
    rd_gamma_propose(a, a, w, t, out);
    double logs = rd_log1p(rd_fma(t[0], t[1], t[0] + t[1]));
    return rd_gamma_passes(w, t,
                           a->weight * (logs - (rd_gamma_cubic(t[0]) + rd_gamma_cubic(t[1]))));
}

/* log(u) / shape from two more words; 0 from shape 1. It is finite from shape 1e-300. */
RD_INLINE double rd_gamma_log_boost(const rd_gamma_shape *a, const uint32_t *w)
{
    return rd_log(rd_uniform_open(w[0], w[1])) * a->boost;
}

#endif
