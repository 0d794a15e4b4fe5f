/* The Gumbel distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_GUMBEL_H
#define RD_SAMPLE_DISTRIBUTIONS_GUMBEL_H

#include <randd/sample/common/real.h>

typedef rd_placement rd_gumbel_constants;

RD_INLINE rd_choice rd_gumbel_setup(rd_gumbel_constants *c, rd_inputs in)
{
    *c = rd_placement_of(in.arguments[0].real, in.arguments[1].real);
    return rd_choose(0);
}

RD_INLINE rd_result rd_gumbel_invert(const rd_gumbel_constants *c, double u)
{
    return rd_real(rd_place(c, -rd_log(-rd_log(u))));
}

RD_INLINE rd_result rd_gumbel_attempt(const rd_gumbel_constants *c, rd_attempt a)
{
    return rd_gumbel_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_gumbel_reach(const rd_argument *a)
{
    return rd_reach_of(rd_fma(-3.61, a[1].real, a[0].real),
                       rd_fma(RD_EXPONENTIAL_REACH, a[1].real, a[0].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_gumbel_distribution = {
    .name = "gumbel",
    .summary = "Gumbel, the law of maxima, with mode loc.",
    .reach = RD_TAIL_REACH " Values end 3.6 scales below loc and 36.7 above." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "loc", RD_LOCATION_BOUNDS},
                   {.name = "scale", .default_value = 1, RD_SCALE_BOUNDS}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
