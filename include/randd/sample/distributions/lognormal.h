/* exp(mean) * exp(stddev * z) for a Box-Muller normal z. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_LOGNORMAL_H
#define RD_SAMPLE_DISTRIBUTIONS_LOGNORMAL_H

#include <randd/sample/common/box_muller.h>
#include <randd/sample/common/real.h>

enum {
    RD_LOGNORMAL_F64,
    RD_LOGNORMAL_F32
};

/* Within these, exp gives a finite number of full precision. */
#define RD_MAX_LOG 708
#define RD_MAX_LOGF 87

typedef struct {
    double median, stddev;
    float medianf, stddevf;
} rd_lognormal_constants;

RD_INLINE rd_choice rd_lognormal_setup(rd_lognormal_constants *c, rd_inputs in)
{
    double mean = in.arguments[0].real, stddev = in.arguments[1].real;
    bool narrow = in.dtype == RD_F32;
    double farthest = rd_fma(stddev, narrow ? RD_NORMAL_REACHF : RD_NORMAL_REACH, rd_abs(mean));
    if (farthest > (narrow ? RD_MAX_LOGF : RD_MAX_LOG))
        return rd_refuse("stddev", narrow ? "in f32, |mean| + 6.77 stddev must be at most 87"
                                          : "|mean| + 8.66 stddev must be at most 708");
    c->median = rd_exp(mean);
    c->stddev = stddev;
    if (!narrow)
        return rd_choose(RD_LOGNORMAL_F64);
    c->medianf = rd_narrow(c->median);
    c->stddevf = rd_narrow(stddev);
    return rd_choose(RD_LOGNORMAL_F32);
}

RD_INLINE rd_result rd_lognormal_attempt(const rd_lognormal_constants *c, rd_attempt a)
{
    if (a.variant == RD_LOGNORMAL_F32) {
        float logs[2];
        rd_attempt_normalsf(a, 0, c->stddevf, logs);
        return rd_float_pair(rd_mulf(c->medianf, rd_expf(logs[0])),
                             rd_mulf(c->medianf, rd_expf(logs[1])));
    }
    double z[2];
    rd_attempt_normals(a, z);
    return rd_real_pair(rd_mul(c->median, rd_exp(rd_mul(c->stddev, z[0]))),
                        rd_mul(c->median, rd_exp(rd_mul(c->stddev, z[1]))));
}

RD_INLINE rd_result rd_lognormal_invert(const rd_lognormal_constants *c, double u)
{
    return rd_real(rd_mul(c->median, rd_exp(rd_mul(c->stddev, rd_normal_quantile(u)))));
}

RD_INLINE rd_reach rd_lognormal_reach(const rd_argument *a)
{
    double greatest = rd_exp(rd_fma(RD_NORMAL_REACHF, a[1].real, a[0].real));
    return rd_reach_within(rd_reach_of(0, greatest), RD_ABOVE_ZERO, RD_INFINITY);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_lognormal_distribution = {
    .name = "lognormal",
    .summary = "The exponential of a normal with this mean and stddev.",
    .reach = "8.6 standard deviations of the normal; 6.7 in f32 (mrg32k3a: 6.5). Never 0 or "
             "infinite." RD_SPACING("stddev is below 1e-13 (f32: 1e-6)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "mean",
                    .bounds = {-RD_MAX_LOG, RD_MAX_LOG},
                    .narrow_bounds = {-RD_MAX_LOGF, RD_MAX_LOGF}},
                   {.name = "stddev",
                    .default_value = 1,
                    .bounds = {0, 81},
                    .narrow_bounds = {0, 12.8},
                    .condition =
                        "|mean| + 8.66 stddev at most 708 (f32: |mean| + 6.77 stddev at most 87)"}},
    .variants = {[RD_LOGNORMAL_F64] = {.words = 4, .elements = 2, .bytes = 8, .box_muller = true},
                 [RD_LOGNORMAL_F32] = {.words = 2, .elements = 2, .bytes = 4, .box_muller = true}},
};
#endif

#endif
