/* The logarithm of gamma's value at the same address, taken before it can underflow. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_LOG_GAMMA_H
#define RD_SAMPLE_DISTRIBUTIONS_LOG_GAMMA_H

#include <randd/sample/distributions/gamma.h>

typedef rd_gamma_shape rd_log_gamma_constants;

RD_INLINE rd_choice rd_log_gamma_setup(rd_log_gamma_constants *c, rd_inputs in)
{
    *c = rd_gamma_shape_of(in.arguments[0].real);
    return rd_gamma_choose(in, in.arguments[0].real);
}

RD_INLINE rd_result rd_log_gamma_attempt(const rd_log_gamma_constants *c, rd_attempt a)
{
    double x[2];
    bool accepted = rd_gamma_unboosted(c, a, x);
    x[0] = rd_log(x[0]);
    x[1] = rd_log(x[1]);
    if (a.variant == RD_GAMMA_BOOSTED) {
        x[0] += rd_gamma_boost_of(c, a, 0);
        x[1] += rd_gamma_boost_of(c, a, 1);
    }
    return rd_accept_if(accepted, rd_real_pair(x[0], x[1]));
}

RD_INLINE rd_result rd_log_gamma_fallback(const rd_log_gamma_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_real_pair(rd_log(c->d), rd_log(c->d));
}

RD_INLINE rd_reach rd_log_gamma_reach(const rd_argument *a)
{
    /* A candidate is at least d 2^-159, and a boost at least 2^(-53 / shape). */
    double least = -111 - RD_EXPONENTIAL_REACH / rd_min(a[0].real, 1);
    return rd_reach_of(least, rd_log(rd_greatest_gamma(a[0].real)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_log_gamma_distribution = {
    .name = "log-gamma",
    .summary = "The logarithm of a gamma variate of scale 1.",
    .reach = RD_TAIL_REACH " Always finite." RD_SPACING("shape is above 1e22 (f32: 1e9)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {1e-300, 1e300},
                    .narrow_bounds = {1e-36, 1e300}}},
    .variants = RD_GAMMA_VARIANTS,
};
#endif

#endif
