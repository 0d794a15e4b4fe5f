/* A normal kept between two bounds, by rejection: from the normal itself where the bounds hold
 * most of it, and otherwise from an exponential that starts at the nearer bound (Robert, 1995).
 * Either passes at least 60% of attempts. */
#include "core/distributions/common/real.h"
#include "core/math/normal.h"

typedef struct {
    rd_interval interval;
    rd_placement placement; /* for a tail: the nearer bound, and stddev signed toward the other */
    double low, high;       /* in standard deviations from the mean */
    double peak;            /* 1 / rate, which is also where the two densities' ratio is greatest */
    double mass;            /* of the exponential between the bounds */
    double shortfall;       /* the square of how far the peak lies beyond the other bound */
} truncated_constants;

RD_INLINE double truncated_value(const truncated_constants *c, double standard)
{
    return rd_clamp(rd_place(&c->placement, standard), c->interval.lowest, c->interval.highest);
}

/* How far z is inside the bounds. */
RD_INLINE double truncated_margin(const truncated_constants *c, double z)
{
    return rd_min(z - c->low, c->high - z);
}

RD_INLINE bool truncated_body_f64(const truncated_constants *c, const uint32_t *w, double *out)
{
    double pair[2];
    rd_box_muller(w, pair);
    double z = rd_select(truncated_margin(c, pair[0]) >= 0, pair[0], pair[1]);
    out[0] = truncated_value(c, z);
    return truncated_margin(c, z) >= 0;
}

RD_INLINE void truncated_body_f64_give_up(const truncated_constants *c, double *out)
{
    out[0] = truncated_value(c, 0);
}

RD_INLINE bool truncated_tail_f64(const truncated_constants *c, const uint32_t *w, double *out)
{
    double excess = -c->peak * rd_log1p(-c->mass * rd_uniform_open(w[0], w[1]));
    double off_peak = excess - c->peak;
    out[0] = truncated_value(c, excess);
    return 2 * rd_log(rd_uniform_open(w[2], w[3])) < rd_fma(-off_peak, off_peak, c->shortfall);
}

#define truncated_tail_f64_give_up truncated_body_f64_give_up

RD_ROUND_REJECTING(truncated_body, truncated_constants, 1)
RD_ROUND_REJECTING(truncated_tail, truncated_constants, 1)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)                           \
    RD_BOTH_DTYPES(REJECTING, truncated_body, truncated_constants, 4, 1) \
    RD_BOTH_DTYPES(REJECTING, truncated_tail, truncated_constants, 4, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    MEAN,
    STDDEV,
    LOW,
    HIGH
};

/* start is the nearer bound, mirrored if need be so that the other lies above it. */
static void fit_exponential(truncated_constants *c, double start, double width)
{
    double rate = (start + rd_sqrt(rd_fma(start, start, 4))) / 2;
    c->peak = 1 / rate;
    c->mass = -rd_expm1(-rate * width);
    double beyond = rd_max(c->peak - width, 0);
    c->shortfall = beyond * beyond;
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double mean = plan->arguments[MEAN].real;
    double stddev = plan->arguments[STDDEV].real;
    double low = plan->arguments[LOW].real;
    double high = plan->arguments[HIGH].real;
    truncated_constants c = {.interval = rd_interval_of(plan->dtype, low, high),
                             .placement = {mean, stddev}};
    if (low > high || c.interval.lowest > c.interval.highest)
        return rd_refuse_parameter(plan, HIGH, rd_interval_rule(low, high), error);
    if (low == high || (stddev == 0 && low <= mean && mean <= high)) {
        c.low = -INFINITY;
        c.high = INFINITY;
        *RD_USE_REAL(plan, truncated_body) = c;
        return RANDD_OK;
    }
    c.low = (low - mean) / rd_abs(stddev);
    c.high = (high - mean) / rd_abs(stddev);
    double start = rd_max(c.low, -c.high);
    double width = (high - low) / rd_abs(stddev);
    if (start > 1e100)
        return rd_refuse_parameter(
            plan, STDDEV, "the mean must be at most 1e100 stddev outside the bounds", error);
    if (width < 1e-100)
        return rd_refuse_parameter(plan, STDDEV,
                                   "unequal bounds must be at least 1e-100 stddev apart", error);
    if (start < -0.5 && width > 2) {
        *RD_USE_REAL(plan, truncated_body) = c;
    } else {
        c.placement = start == c.low ? (rd_placement){low, stddev} : (rd_placement){high, -stddev};
        fit_exponential(&c, start, width);
        *RD_USE_REAL(plan, truncated_tail) = c;
    }
    return RANDD_OK;
}

const rd_distribution rd_distribution_truncated_normal = {
    .name = "truncated-normal",
    .summary = "A normal with this mean and stddev, given that it lies from low to high.",
    .reach = RD_TAIL_REACH
    " That is of the truncated law, however far out the bounds are." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "mean", RD_LOCATION_BOUNDS},
                   {.name = "stddev",
                    .preset = 1,
                    RD_SCALE_BOUNDS,
                    .condition = "the mean at most 1e100 stddev outside the bounds, and unequal "
                                 "bounds at least 1e-100 stddev apart"},
                   {.name = "low",
                    .preset = -INFINITY,
                    .bounds = {-INFINITY, RD_MAX_LOCATION},
                    .narrow_bounds = {-INFINITY, RD_MAX_LOCATIONF}},
                   {.name = "high",
                    .preset = INFINITY,
                    .bounds = {-RD_MAX_LOCATION, INFINITY},
                    .narrow_bounds = {-RD_MAX_LOCATIONF, INFINITY},
                    .condition =
                        "equal to low, or above it with a number of the dtype between them"}},
    .prepare = prepare,
};
#endif
