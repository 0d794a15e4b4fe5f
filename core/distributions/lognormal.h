/* exp(mean) * exp(stddev * z) for a Box-Muller normal z. */
#include "core/distributions/common/real.h"
#include "core/math/normal.h"

typedef struct {
    double median, stddev;
} lognormal_constants;

typedef struct {
    float median, stddev;
} lognormal_constantsf;

RD_INLINE void lognormal_f64(const lognormal_constants *c, const uint32_t *w, double *out)
{
    rd_box_muller(w, out);
    out[0] = c->median * rd_exp(c->stddev * out[0]);
    out[1] = c->median * rd_exp(c->stddev * out[1]);
}

RD_INLINE void lognormal_f32(const lognormal_constantsf *c, const uint32_t *w, float *out)
{
    rd_box_mullerf(w, 0, c->stddev, out);
    out[0] = c->median * rd_expf(out[0]);
    out[1] = c->median * rd_expf(out[1]);
}

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)               \
    DIRECT(lognormal_f64, lognormal_constants, double, 4, 2) \
    DIRECT(lognormal_f32, lognormal_constantsf, float, 2, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    MEAN,
    STDDEV
};

/* Within these, exp gives a finite number of full precision. */
enum {
    MAX_LOG = 708,
    MAX_LOGF = 87
};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    double mean = plan->arguments[MEAN].real;
    double stddev = plan->arguments[STDDEV].real;
    bool narrow = plan->dtype == RD_F32;
    double farthest = rd_fma(stddev, narrow ? RD_NORMAL_REACHF : RD_NORMAL_REACH, rd_abs(mean));
    if (farthest > (narrow ? MAX_LOGF : MAX_LOG))
        return rd_refuse_parameter(plan, STDDEV,
                                   narrow ? "in f32, |mean| + 6.77 stddev must be at most 87"
                                          : "|mean| + 8.66 stddev must be at most 708",
                                   error);
    if (narrow)
        *RD_USE(plan, lognormal_f32) = (lognormal_constantsf){(float)rd_exp(mean), (float)stddev};
    else
        *RD_USE(plan, lognormal_f64) = (lognormal_constants){rd_exp(mean), stddev};
    return RANDD_OK;
}

const rd_distribution rd_distribution_lognormal = {
    .name = "lognormal",
    .summary = "The exponential of a normal with this mean and stddev.",
    .reach = "8.6 standard deviations of the normal; 6.7 in f32 (mrg32k3a: 6.5). Never 0 or "
             "infinite." RD_SPACING("stddev is below 1e-13 (f32: 1e-6)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters =
        {{.name = "mean", .bounds = {-MAX_LOG, MAX_LOG}, .narrow_bounds = {-MAX_LOGF, MAX_LOGF}},
         {.name = "stddev",
          .preset = 1,
          .bounds = {0, 81},
          .narrow_bounds = {0, 12.8},
          .condition = "|mean| + 8.66 stddev at most 708 (f32: |mean| + 6.77 stddev at most 87)"}},
    .prepare = prepare,
};
#endif
