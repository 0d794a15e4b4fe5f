/* Log-probabilities of counts in Loader's saddle-point form (2000), which keeps its accuracy where
 * k log(mean) - mean - log(k!) would cancel. */
#ifndef RD_SAMPLE_MATH_SADDLE_H
#define RD_SAMPLE_MATH_SADDLE_H

#include <randd/sample/math/log.h>
#include <randd/sample/math/stirling.h>

/* log Gamma(x) - (x - 1/2) log(x) + x - log(2 pi) / 2, within 1e-13 for x from 1 to 1e50. */
RD_INLINE double rd_stirling_error(double x)
{
    return rd_stirling_numerator(x) / rd_mul(x, rd_stirling_denominator(x));
}

typedef struct rd_deviance {
    double value;     /* x log(x / mean) + mean - x */
    double log_ratio; /* log(x / mean) */
} rd_deviance;

/* For x = mean + excess, from 0. The value is within a relative 1e-14, and for x above 0 so is the
 * logarithm, given an excess and an inverse that are correctly rounded. */
RD_INLINE rd_deviance rd_deviance_of(double x, double excess, double inverse_mean)
{
    rd_split split = rd_split_of(rd_mul(x, inverse_mean));
    bool is_near = split.exponent == 0;
    double f = rd_select(is_near, rd_mul(excess, inverse_mean), split.fraction);
    double s = f / (2 + f);
    double square = rd_mul(s, s);
    double cubic = rd_mul(rd_mul(s, square), rd_log_polynomial(square));
    rd_deviance deviance;
    deviance.log_ratio = rd_fma(split.exponent, RD_LN2, rd_fma(2, s, cubic));
    /* Near the mean, 2 s x - excess is s excess. */
    double close = rd_fma(x, cubic, rd_mul(s, excess));
    deviance.value = rd_select(is_near, close, rd_fma(x, deviance.log_ratio, -excess));
    return deviance;
}

/* log(mean^(x - 1/2) exp(-mean) sqrt(2 pi) / Gamma(x)) for x from 1: up to a constant, the
 * log-probability that a Poisson count is x - 1. */
RD_INLINE double rd_poisson_term(double x, double excess, double inverse_mean)
{
    rd_deviance deviance = rd_deviance_of(x, excess, inverse_mean);
    return rd_fma(0.5, deviance.log_ratio, -deviance.value) - rd_stirling_error(x);
}

#endif
