/* cuRAND's uniforms, scaled and kept inside their interval. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_UNIFORM_H
#define RD_SAMPLE_DISTRIBUTIONS_UNIFORM_H

#include <randd/sample/common/real.h>

enum {
    RD_UNIFORM_F64,
    RD_UNIFORM_F32,
    RD_UNIFORM_UNIT_F32 /* the same bytes from 0 to 1, where one operation more would show */
};

typedef struct {
    double lowest, width, highest;
    float lowestf, widthf, highestf;
} rd_uniform_constants;

RD_INLINE rd_choice rd_uniform_setup(rd_uniform_constants *c, rd_inputs in)
{
    double low = in.arguments[0].real, high = in.arguments[1].real;
    bool closed = in.arguments[2].integer;
    rd_interval interval = rd_interval_of(in.dtype, low, high);
    c->lowest = interval.lowest;
    c->width = rd_nearest(in.dtype, high) - c->lowest;
    /* Below high as given and as the dtype rounds it, whichever the caller compares with. */
    c->highest = closed ? interval.highest : rd_next_below(in.dtype, high);
    rd_choice choice = rd_choose(RD_UNIFORM_F64);
    if (c->lowest > c->highest)
        choice = rd_refuse_any_value("high", low == high ? "it must be above low, unless closed=1"
                                                         : rd_interval_rule(low, high));
    if (in.dtype == RD_F32) {
        c->lowestf = rd_narrow(c->lowest);
        c->widthf = rd_narrow(c->width);
        c->highestf = rd_narrow(c->highest);
        choice.variant = c->lowest == 0 && c->width == 1 ? RD_UNIFORM_UNIT_F32 : RD_UNIFORM_F32;
    }
    return choice;
}

RD_INLINE rd_result rd_uniform_attempt(const rd_uniform_constants *c, rd_attempt a)
{
    if (a.variant == RD_UNIFORM_F64)
        return rd_real(
            rd_min(rd_fma(rd_uniform_closed(a.w[0], a.w[1]), c->width, c->lowest), c->highest));
    float u = rd_uniform_closedf(a.w[0]);
    float value = a.variant == RD_UNIFORM_UNIT_F32 ? u : rd_fmaf(u, c->widthf, c->lowestf);
    return rd_float(rd_minf(value, c->highestf));
}

/* In f32 it rounds down, so that no point leaves its slice. */
RD_INLINE rd_result rd_uniform_invert(const rd_uniform_constants *c, double u)
{
    rd_result result = rd_real(rd_min(rd_fma(u, c->width, c->lowest), c->highest));
    const double exact = result.real[0], nearest = rd_nearest(RD_F32, exact);
    result.narrow[0] = rd_narrow(rd_select(nearest > exact, rd_next_below(RD_F32, exact), nearest));
    result.is_narrow = true;
    return result;
}

RD_INLINE rd_reach rd_uniform_reach(const rd_argument *a)
{
    double low = a[0].real, high = a[1].real;
    /* A value can round to any low but 0. */
    double lowest = rd_select((low == 0) & (high > 0), RD_ABOVE_ZERO, low);
    rd_reach reach = {low, high, lowest, high, a[2].integer == 0};
    return reach;
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_uniform_distribution = {
    .name = "uniform",
    .summary =
        "Uniform from low to high, and never high unless closed=1. By default inside (0, 1).",
    .reach = "To 2^-54 of the width from low and 2^-53 from high; in f32, 2^-33 and 2^-24 "
             "(mrg32k3a: 1.5 * 2^-32 from low)." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "low", RD_LOCATION_BOUNDS},
                   {.name = "high",
                    .default_value = 1,
                    RD_LOCATION_BOUNDS,
                    .condition = "unless the count is 0, above low by at least one number of the "
                                 "dtype, or equal to it if closed=1"},
                   {.name = "closed", .type = RD_INTEGER, .bounds = {0, 1}}},
    .variants = {[RD_UNIFORM_F64] = {.words = 2, .elements = 1, .bytes = 8},
                 [RD_UNIFORM_F32] = {.words = 1, .elements = 1, .bytes = 4},
                 [RD_UNIFORM_UNIT_F32] = {.words = 1, .elements = 1, .bytes = 4}},
};
#endif

#endif
