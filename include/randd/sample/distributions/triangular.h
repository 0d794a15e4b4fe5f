/* The triangular distribution, by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_TRIANGULAR_H
#define RD_SAMPLE_DISTRIBUTIONS_TRIANGULAR_H

#include <randd/sample/common/real.h>

typedef struct {
    double low, high, width;
    double below, above; /* the probabilities on either side of the mode */
    rd_interval interval;
} rd_triangular_constants;

RD_INLINE rd_choice rd_triangular_setup(rd_triangular_constants *c, rd_inputs in)
{
    double low = in.arguments[0].real, mode = in.arguments[1].real, high = in.arguments[2].real;
    c->interval = rd_interval_of(in.dtype, low, high);
    if (low > high || c->interval.lowest > c->interval.highest)
        return rd_refuse("high", rd_interval_rule(low, high));
    if (mode < low || mode > high)
        return rd_refuse("mode", "it must lie from low to high");
    c->low = low;
    c->high = high;
    c->width = high - low;
    c->below = c->width > 0 ? (mode - low) / c->width : 0;
    c->above = c->width > 0 ? (high - mode) / c->width : 0;
    return rd_choose(0);
}

RD_INLINE rd_result rd_triangular_invert(const rd_triangular_constants *c, double u)
{
    bool rising = u < c->below;
    double share = rd_sqrt(rd_select(rising, rd_mul(u, c->below), rd_mul(1 - u, c->above)));
    double value =
        rd_select(rising, rd_fma(share, c->width, c->low), rd_fma(-share, c->width, c->high));
    return rd_real(rd_clamp(value, c->interval.lowest, c->interval.highest));
}

RD_INLINE rd_result rd_triangular_attempt(const rd_triangular_constants *c, rd_attempt a)
{
    return rd_triangular_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_triangular_reach(const rd_argument *a)
{
    return rd_reach_within(rd_reach_of(a[0].real, a[2].real), a[0].real, a[2].real);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_triangular_distribution = {
    .name = "triangular",
    .summary = "Triangular from low to high, with its peak at mode.",
    .reach = RD_TAIL_REACH RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters =
        {{.name = "low", .required = true, RD_LOCATION_BOUNDS},
         {.name = "mode", .required = true, RD_LOCATION_BOUNDS, .condition = "from low to high"},
         {.name = "high",
          .required = true,
          RD_LOCATION_BOUNDS,
          .condition = "equal to low, or above it with a number of the dtype between them"}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
