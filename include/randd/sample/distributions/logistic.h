/* The logistic distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_LOGISTIC_H
#define RD_SAMPLE_DISTRIBUTIONS_LOGISTIC_H

#include <randd/sample/common/real.h>

typedef rd_placement rd_logistic_constants;

RD_INLINE rd_choice rd_logistic_setup(rd_logistic_constants *c, rd_inputs in)
{
    *c = rd_placement_of(in.arguments[0].real, in.arguments[1].real);
    return rd_choose(0);
}

RD_INLINE rd_result rd_logistic_invert(const rd_logistic_constants *c, double u)
{
    return rd_real(rd_place(c, rd_log(u / (1 - u))));
}

RD_INLINE rd_result rd_logistic_attempt(const rd_logistic_constants *c, rd_attempt a)
{
    return rd_logistic_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_logistic_reach(const rd_argument *a)
{
    return rd_reach_around(a[0].real, rd_mul(RD_EXPONENTIAL_REACH, a[1].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_logistic_distribution = {
    .name = "logistic",
    .summary = "Logistic with mean loc.",
    .reach = RD_TAIL_REACH " Values end 36.7 scales from loc." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "loc", RD_LOCATION_BOUNDS},
                   {.name = "scale", .default_value = 1, RD_SCALE_BOUNDS}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
