/* The triangular distribution, by inversion. */
#include "core/distributions/common/real.h"

typedef struct {
    double low, high, width;
    double below, above; /* the probabilities on either side of the mode */
    rd_interval interval;
} triangular_constants;

RD_INLINE double triangular_quantile(const triangular_constants *c, double u)
{
    bool rising = u < c->below;
    double share = rd_sqrt(rd_select(rising, u * c->below, (1 - u) * c->above));
    double value =
        rd_select(rising, rd_fma(share, c->width, c->low), rd_fma(-share, c->width, c->high));
    return rd_clamp(value, c->interval.lowest, c->interval.highest);
}

RD_INVERT(triangular, triangular_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_BOTH_DTYPES(DIRECT, triangular, triangular_constants, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    LOW,
    MODE,
    HIGH
};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double low = plan->arguments[LOW].real;
    double mode = plan->arguments[MODE].real;
    double high = plan->arguments[HIGH].real;
    rd_interval interval = rd_interval_of(plan->dtype, low, high);
    if (low > high || interval.lowest > interval.highest)
        return rd_refuse_parameter(plan, HIGH, rd_interval_rule(low, high), error);
    if (mode < low || mode > high)
        return rd_refuse_parameter(plan, MODE, "it must lie from low to high", error);
    double width = high - low;
    *RD_USE_REAL(plan, triangular) = (triangular_constants){
        .low = low,
        .high = high,
        .width = width,
        .below = width > 0 ? (mode - low) / width : 0,
        .above = width > 0 ? (high - mode) / width : 0,
        .interval = interval,
    };
    return RANDD_OK;
}

const rd_distribution rd_distribution_triangular = {
    .name = "triangular",
    .summary = "Triangular from low to high, with its peak at mode.",
    .reach = RD_TAIL_REACH RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters =
        {{.name = "low", .required = true, RD_LOCATION_BOUNDS},
         {.name = "mode", .required = true, RD_LOCATION_BOUNDS, .condition = "from low to high"},
         {.name = "high",
          .required = true,
          RD_LOCATION_BOUNDS,
          .condition = "equal to low, or above it with a number of the dtype between them"}},
    .prepare = prepare,
};
#endif
