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
    g.c = 1 / rd_sqrt(rd_mul(9, g.d));
    /* From 2^40 no 32-bit uniform can fail the exact test, and rounding errors would. */
    g.weight = rd_select(g.d < RD_POW2(40), rd_mul(3, g.d), 0);
    g.boost = shape < 1 ? 1 / rd_abs(shape) : 0;
    return g;
}

/* The greatest candidate of a shape. */
RD_INLINE double rd_greatest_gamma(double shape)
{
    rd_gamma_shape g = rd_gamma_shape_of(shape);
    double root = rd_fma(RD_NORMAL_REACH, g.c, 1);
    return rd_mul(rd_mul(g.d, root), rd_mul(root, root));
}

/* The first three terms of log(1 + t). */
RD_INLINE double rd_gamma_cubic(double t)
{
    return rd_fma(rd_mul(t, t), rd_fma(t, 1.0 / 3, -0.5), t);
}

RD_INLINE void rd_gamma_propose(const rd_gamma_shape *a, const rd_gamma_shape *b, const uint32_t *w,
                                double *t, double *out)
{
    rd_normal_pair(rd_normal_square(rd_uniform_open(w[0], w[1])), rd_turn_coarse(w[2]), t);
    t[0] = rd_mul(t[0], a->c);
    t[1] = rd_mul(t[1], b->c);
    out[0] = rd_mul(rd_mul(a->d, 1 + t[0]), rd_mul(1 + t[0], 1 + t[0]));
    out[1] = rd_mul(rd_mul(b->d, 1 + t[1]), rd_mul(1 + t[1], 1 + t[1]));
}

RD_INLINE bool rd_gamma_passes(const uint32_t *w, const double *t, double log_probability)
{
    double margin = log_probability - rd_log(rd_uniform_coarse(w[3]));
    return rd_min(rd_min(t[0], t[1]) + 1, margin) > 0;
}

/* A test with no logarithm that most candidates pass, and only ones that pass the exact test. That
 * test's bracket is at least -t^4 / (4 min(1, 1 + t)), log(u) is at most u - 1, and rounding moves
 * its margin by less than 1e-7. It pays where an attempt can branch: for a single value. */
RD_INLINE bool rd_gamma_squeeze(const rd_gamma_shape *a, const rd_gamma_shape *b, const uint32_t *w,
                                const double *t)
{
    double first = rd_mul(t[0], t[0]), second = rd_mul(t[1], t[1]);
    double loss =
        rd_fma(rd_mul(a->weight, first), first, rd_mul(rd_mul(b->weight, second), second));
    double least = 1 + rd_min(rd_min(t[0], t[1]), 0);
    return rd_fma(loss, 0.25, 1e-6) < rd_mul(least, 1 - rd_uniform_coarse(w[3]));
}

/* One attempt, from four words, at a variate of shape a and one of shape b. */
RD_INLINE bool rd_gamma_attempt_two(const rd_gamma_shape *a, const rd_gamma_shape *b,
                                    const uint32_t *w, bool may_branch, double *out)
{
    double t[2];
    rd_gamma_propose(a, b, w, t, out);
    if (may_branch && rd_gamma_squeeze(a, b, w, t))
        return true;
    double first = rd_mul(a->weight, rd_log1p(t[0]) - rd_gamma_cubic(t[0]));
    double both = rd_fma(b->weight, rd_log1p(t[1]) - rd_gamma_cubic(t[1]), first);
    return rd_gamma_passes(w, t, both);
}

/* The same for one shape twice, which saves a logarithm. */
RD_INLINE bool rd_gamma_attempt_pair(const rd_gamma_shape *a, const uint32_t *w, bool may_branch,
                                     double *out)
{
    double t[2];
    rd_gamma_propose(a, a, w, t, out);
    if (may_branch && rd_gamma_squeeze(a, a, w, t))
        return true;
    double logs = rd_log1p(rd_fma(t[0], t[1], t[0] + t[1]));
    double cubics = rd_gamma_cubic(t[0]) + rd_gamma_cubic(t[1]);
    return rd_gamma_passes(w, t, rd_mul(a->weight, logs - cubics));
}

/* One variate, and then the pair's other normal, on which the test does not depend. */
RD_INLINE bool rd_gamma_attempt_with_normal(const rd_gamma_shape *a, const uint32_t *w,
                                            bool may_branch, double *out)
{
    const rd_gamma_shape unscaled = {1, 1, 0, 0};
    double t[2];
    rd_gamma_propose(a, &unscaled, w, t, out);
    out[1] = t[1];
    t[1] = 0;
    if (may_branch && rd_gamma_squeeze(a, a, w, t))
        return true;
    return rd_gamma_passes(w, t, rd_mul(a->weight, rd_log1p(t[0]) - rd_gamma_cubic(t[0])));
}

/* log(u) / shape from two more words; 0 from shape 1. It is finite from shape 1e-300. */
RD_INLINE double rd_gamma_log_boost(const rd_gamma_shape *a, const uint32_t *w)
{
    return rd_mul(rd_log(rd_uniform_open(w[0], w[1])), a->boost);
}

#endif
