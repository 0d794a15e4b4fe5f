/* A normal kept between two bounds, by rejection: from the normal itself where the bounds hold
 * most of it, and otherwise from an exponential that starts at the nearer bound (Robert, 1995).
 * Either passes at least 60% of attempts. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_TRUNCATED_NORMAL_H
#define RD_SAMPLE_DISTRIBUTIONS_TRUNCATED_NORMAL_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/normal.h>

enum {
    RD_TRUNCATED_BODY,
    RD_TRUNCATED_TAIL
};

typedef struct {
    rd_interval interval;
    rd_placement placement; /* for a tail: the nearer bound, and stddev signed toward the other */
    double low, high;       /* in standard deviations from the mean */
    double peak;            /* 1 / rate, which is also where the two densities' ratio is greatest */
    double mass;            /* of the exponential between the bounds */
    double shortfall;       /* the square of how far the peak lies beyond the other bound */
} rd_truncated_normal_constants;

/* start is the nearer bound, mirrored if need be so that the other lies above it. */
RD_INLINE void rd_truncated_fit_tail(rd_truncated_normal_constants *c, double start, double width)
{
    double rate = rd_mul(start + rd_sqrt(rd_fma(start, start, 4)), 0.5);
    c->peak = 1 / rate;
    c->mass = -rd_expm1(rd_mul(-rate, width));
    double beyond = rd_max(c->peak - width, 0);
    c->shortfall = rd_mul(beyond, beyond);
}

RD_INLINE rd_choice rd_truncated_normal_setup(rd_truncated_normal_constants *c, rd_inputs in)
{
    double mean = in.arguments[0].real, stddev = in.arguments[1].real;
    double low = in.arguments[2].real, high = in.arguments[3].real;
    c->interval = rd_interval_of(in.dtype, low, high);
    double below = (low - mean) / rd_abs(stddev), above = (high - mean) / rd_abs(stddev);
    /* A law of one point is the normal's body, clamped. */
    double room = rd_select(stddev == 0, rd_min(mean - low, high - mean), -1);
    bool is_point = rd_select(low == high, 0, room) >= 0;
    c->low = rd_select(is_point, -RD_INFINITY, below);
    c->high = rd_select(is_point, RD_INFINITY, above);
    double start = rd_max(c->low, -c->high);
    double width = rd_select(is_point, RD_INFINITY, (high - low) / rd_abs(stddev));
    bool is_body = rd_min(-0.5 - start, width - 2) > 0;
    double nearer = rd_select(start == c->low, low, high),
           inward = rd_select(start == c->low, stddev, -stddev);
    c->placement =
        rd_placement_of(rd_select(is_body, mean, nearer), rd_select(is_body, stddev, inward));
    /* A vector loop fits every lane. */
    if (in.per_value || !is_body)
        rd_truncated_fit_tail(c, start, width);
    if ((low > high) | (c->interval.lowest > c->interval.highest))
        return rd_refuse("high", rd_interval_rule(low, high));
    if ((start > 1e100) | (width < 1e-100))
        return rd_refuse("stddev", start > 1e100
                                       ? "the mean must be at most 1e100 stddev outside the bounds"
                                       : "unequal bounds must be at least 1e-100 stddev apart");
    return rd_choose(is_body ? RD_TRUNCATED_BODY : RD_TRUNCATED_TAIL);
}

RD_INLINE rd_result rd_truncated_value(const rd_truncated_normal_constants *c, double standard)
{
    return rd_real(
        rd_clamp(rd_place(&c->placement, standard), c->interval.lowest, c->interval.highest));
}

RD_INLINE bool rd_truncated_holds(const rd_truncated_normal_constants *c, double z)
{
    return rd_min(z - c->low, c->high - z) >= 0;
}

RD_INLINE rd_result rd_truncated_normal_attempt(const rd_truncated_normal_constants *c,
                                                rd_attempt a)
{
    if (a.variant == RD_TRUNCATED_BODY) {
        double pair[2];
        rd_box_muller(a.w, pair);
        double z = rd_select(rd_truncated_holds(c, pair[0]), pair[0], pair[1]);
        return rd_accept_if(rd_truncated_holds(c, z), rd_truncated_value(c, z));
    }
    double excess = rd_mul(-c->peak, rd_log1p(rd_mul(-c->mass, rd_uniform_open(a.w[0], a.w[1]))));
    double off_peak = excess - c->peak;
    double level = 2 * rd_log(rd_uniform_open(a.w[2], a.w[3]));
    return rd_accept_if(level < rd_fma(-off_peak, off_peak, c->shortfall),
                        rd_truncated_value(c, excess));
}

RD_INLINE rd_result rd_truncated_normal_fallback(const rd_truncated_normal_constants *c,
                                                 uint32_t variant)
{
    (void)variant;
    return rd_truncated_value(c, 0);
}

RD_INLINE rd_reach rd_truncated_normal_reach(const rd_argument *a)
{
    double low = a[2].real, high = a[3].real;
    double mode = rd_clamp(a[0].real, low, high);
    return rd_reach_within(rd_reach_around(mode, rd_mul(10, a[1].real)), low, high);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_truncated_normal_distribution = {
    .name = "truncated-normal",
    .summary = "A normal with this mean and stddev, given that it lies from low to high.",
    .reach = RD_TAIL_REACH
    " That is of the truncated law, however far out the bounds are." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "mean", RD_LOCATION_BOUNDS},
                   {.name = "stddev",
                    .default_value = 1,
                    RD_SCALE_BOUNDS,
                    .condition = "the mean at most 1e100 stddev outside the bounds, and unequal "
                                 "bounds at least 1e-100 stddev apart"},
                   {.name = "low",
                    .default_value = -INFINITY,
                    .bounds = {-INFINITY, RD_MAX_LOCATION},
                    .narrow_bounds = {-INFINITY, RD_MAX_LOCATIONF}},
                   {.name = "high",
                    .default_value = INFINITY,
                    .bounds = {-RD_MAX_LOCATION, INFINITY},
                    .narrow_bounds = {-RD_MAX_LOCATIONF, INFINITY},
                    .condition =
                        "equal to low, or above it with a number of the dtype between them"}},
    .variants = {[RD_TRUNCATED_BODY] = {.kind = RD_REJECTING, .words = 4, .elements = 1},
                 [RD_TRUNCATED_TAIL] = {.kind = RD_REJECTING, .words = 4, .elements = 1}},
};
#endif

#endif
