/* The Cauchy distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_CAUCHY_H
#define RD_SAMPLE_DISTRIBUTIONS_CAUCHY_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/trig.h>

typedef rd_placement rd_cauchy_constants;

RD_INLINE rd_choice rd_cauchy_setup(rd_cauchy_constants *c, rd_inputs in)
{
    *c = rd_placement_of(in.arguments[0].real, in.arguments[1].real);
    return rd_choose(0);
}

RD_INLINE rd_result rd_cauchy_invert(const rd_cauchy_constants *c, double u)
{
    rd_direction direction = rd_sincospi(u - 0.5);
    return rd_real(rd_place(c, direction.sine / direction.cosine));
}

RD_INLINE rd_result rd_cauchy_attempt(const rd_cauchy_constants *c, rd_attempt a)
{
    return rd_cauchy_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_cauchy_reach(const rd_argument *a)
{
    return rd_reach_around(a[0].real, rd_mul(2.9e15, a[1].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_cauchy_distribution = {
    .name = "cauchy",
    .summary = "Cauchy with median loc and quartiles at one scale from it.",
    .reach = RD_TAIL_REACH " Values end 2.8e15 scales from loc." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters =
        {{.name = "loc", RD_LOCATION_BOUNDS},
         {.name = "scale", .default_value = 1, .bounds = {0, 1e291}, .narrow_bounds = {0, 1e22}}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
