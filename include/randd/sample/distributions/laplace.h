/* The Laplace distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_LAPLACE_H
#define RD_SAMPLE_DISTRIBUTIONS_LAPLACE_H

#include <randd/sample/common/real.h>

typedef rd_placement rd_laplace_constants;

RD_INLINE rd_choice rd_laplace_setup(rd_laplace_constants *c, rd_inputs in)
{
    *c = rd_placement_of(in.arguments[0].real, in.arguments[1].real);
    return rd_choose(0);
}

RD_INLINE rd_result rd_laplace_invert(const rd_laplace_constants *c, double u)
{
    double size = rd_exponential_quantile(2 * rd_abs(u - 0.5));
    return rd_real(rd_place(c, rd_flip_sign(size, rd_bits(u - 0.5))));
}

RD_INLINE rd_result rd_laplace_attempt(const rd_laplace_constants *c, rd_attempt a)
{
    return rd_laplace_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_laplace_reach(const rd_argument *a)
{
    return rd_reach_around(a[0].real, rd_mul(RD_EXPONENTIAL_REACH, a[1].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_laplace_distribution = {
    .name = "laplace",
    .summary = "Laplace: an exponential of this scale on either side of loc.",
    .reach = RD_TAIL_REACH " Values end 36 scales from loc." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "loc", RD_LOCATION_BOUNDS},
                   {.name = "scale", .default_value = 1, RD_SCALE_BOUNDS}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
