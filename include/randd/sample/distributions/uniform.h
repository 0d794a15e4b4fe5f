/* cuRAND's uniforms, scaled and kept inside their interval. */
#include "core/distributions/common/real.h"

typedef struct {
    double lowest, width, highest;
} uniform_constants;

typedef struct {
    float lowest, width, highest;
} uniform_constantsf;

RD_INLINE void uniform_f64(const uniform_constants *c, const uint32_t *w, double *out)
{
    out[0] = rd_min(rd_fma(rd_uniform_closed(w[0], w[1]), c->width, c->lowest), c->highest);
}

RD_INLINE void uniform_f32(const uniform_constantsf *c, const uint32_t *w, float *out)
{
    out[0] = rd_minf(rd_fmaf(rd_uniform_closedf(w[0]), c->width, c->lowest), c->highest);
}

/* The same bytes from 0 to 1, where one operation more would show beside Philox's cost. */
RD_INLINE void unit_uniform_f32(const float *highest, const uint32_t *w, float *out)
{
    out[0] = rd_minf(rd_uniform_closedf(w[0]), *highest);
}

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)           \
    DIRECT(uniform_f64, uniform_constants, double, 2, 1) \
    DIRECT(uniform_f32, uniform_constantsf, float, 1, 1) \
    DIRECT(unit_uniform_f32, float, float, 1, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    LOW,
    HIGH,
    CLOSED
};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double low = plan->arguments[LOW].real, high = plan->arguments[HIGH].real;
    rd_interval interval = rd_interval_of(plan->dtype, low, high);
    double width = rd_nearest(plan->dtype, high) - interval.lowest;
    /* Below high as given and as the dtype rounds it, whichever the caller compares with. */
    if (!plan->arguments[CLOSED].integer)
        interval.highest = rd_next_toward(plan->dtype, high, -INFINITY);
    if (interval.lowest > interval.highest) {
        plan->empty_parameter = HIGH;
        plan->empty_rule =
            low == high ? "it must be above low, unless closed=1" : rd_interval_rule(low, high);
    }
    if (plan->dtype == RD_F32 && interval.lowest == 0 && width == 1)
        *RD_USE(plan, unit_uniform_f32) = (float)interval.highest;
    else if (plan->dtype == RD_F32)
        *RD_USE(plan, uniform_f32) =
            (uniform_constantsf){(float)interval.lowest, (float)width, (float)interval.highest};
    else
        *RD_USE(plan, uniform_f64) = (uniform_constants){interval.lowest, width, interval.highest};
    return RANDD_OK;
}

const rd_distribution rd_distribution_uniform = {
    .name = "uniform",
    .summary =
        "Uniform from low to high, and never high unless closed=1. By default inside (0, 1).",
    .reach = "To 2^-54 of the width from low and 2^-53 from high; in f32, 2^-33 and 2^-24 "
             "(mrg32k3a: 1.5 * 2^-32 from low)." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "low", RD_LOCATION_BOUNDS},
                   {.name = "high",
                    .preset = 1,
                    RD_LOCATION_BOUNDS,
                    .condition = "unless the count is 0, above low by at least one number of the "
                                 "dtype, or equal to it if closed=1"},
                   {.name = "closed", .type = RD_INTEGER, .bounds = {0, 1}}},
    .prepare = prepare,
};
#endif
