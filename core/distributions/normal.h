/* The normal distribution, by three methods. */
#include "core/distributions/common/real.h"
#include "core/math/normal.h"

typedef struct {
    float mean, stddev;
} normal_constantsf;

RD_INLINE double box_muller_f64_head(const uint32_t *w)
{
    return rd_box_muller_head(w);
}

RD_INLINE void box_muller_f64_tail(const rd_placement *c, const uint32_t *w, double head,
                                   double *out)
{
    rd_box_muller_tail(w, head, out);
    out[0] = rd_place(c, out[0]);
    out[1] = rd_place(c, out[1]);
}

RD_INLINE void box_muller_f64(const rd_placement *c, const uint32_t *w, double *out)
{
    box_muller_f64_tail(c, w, box_muller_f64_head(w), out);
}

RD_INLINE void box_muller_f32(const normal_constantsf *c, const uint32_t *w, float *out)
{
    rd_box_mullerf(w, c->mean, c->stddev, out);
}

/* Both polar samplers take the root of an absolute value: for a point outside the disc, a
 * negative number would send the GPU down its slow path. */
RD_INLINE bool polar_f64(const rd_placement *c, const uint32_t *w, double *out)
{
    double x = rd_fma(rd_uniform_open(w[0], w[1]), 2, -1);
    double y = rd_fma(rd_uniform_open(w[2], w[3]), 2, -1);
    double square = rd_fma(x, x, y * y);
    double factor = rd_sqrt(rd_abs(2 * rd_log(square) / square));
    out[0] = rd_place(c, x * factor);
    out[1] = rd_place(c, y * factor);
    return square < 1;
}

RD_INLINE void polar_f64_give_up(const rd_placement *c, double *out)
{
    out[0] = out[1] = c->location;
}

RD_INLINE float polar_coordinate(uint32_t word)
{
    return rd_fmaf((float)(int32_t)word, 0x1p-31F, 0x1p-32F);
}

/* Four words hold two points; the first inside the disc is used. */
RD_INLINE bool polar_f32(const normal_constantsf *c, const uint32_t *w, float *out)
{
    float x = polar_coordinate(w[0]);
    float y = polar_coordinate(w[1]);
    bool inside = rd_fmaf(x, x, y * y) < 1;
    x = rd_selectf(inside, x, polar_coordinate(w[2]));
    y = rd_selectf(inside, y, polar_coordinate(w[3]));
    float square = rd_fmaf(x, x, y * y);
    float factor = rd_sqrtf(fabsf(rd_minus_two_logf(square) / square));
    out[0] = rd_fmaf(x * factor, c->stddev, c->mean);
    out[1] = rd_fmaf(y * factor, c->stddev, c->mean);
    return square < 1;
}

RD_INLINE void polar_f32_give_up(const normal_constantsf *c, float *out)
{
    out[0] = out[1] = c->mean;
}

RD_INLINE void inverse_f64(const rd_placement *c, const uint32_t *w, double *out)
{
    out[0] = rd_place(c, rd_normal_quantile(rd_uniform_open(w[0], w[1])));
}

RD_INLINE void inverse_f32(const rd_placement *c, const uint32_t *w, float *out)
{
    out[0] = (float)rd_place(c, rd_normal_quantile(rd_uniform_coarse(w[0])));
}

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)                    \
    RD_STAGED(DIRECT, box_muller_f64, rd_placement, double, 4, 2) \
    DIRECT(box_muller_f32, normal_constantsf, float, 2, 2)        \
    REJECTING(polar_f64, rd_placement, double, 4, 2)              \
    REJECTING(polar_f32, normal_constantsf, float, 4, 2)          \
    DIRECT(inverse_f64, rd_placement, double, 2, 1)               \
    DIRECT(inverse_f32, rd_placement, float, 1, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    MEAN,
    STDDEV,
    METHOD
};

enum {
    BOX_MULLER,
    POLAR,
    INVERSE
};

static const char *const methods[] = {"box-muller", "polar", "inverse", NULL};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    uint64_t method = plan->arguments[METHOD].integer;
    rd_placement placement = rd_placement_of(plan);
    if (method == INVERSE)
        *RD_USE_REAL(plan, inverse) = placement;
    else if (plan->dtype == RD_F64)
        *(method == POLAR ? RD_USE(plan, polar_f64) : RD_USE(plan, box_muller_f64)) = placement;
    else
        *(method == POLAR ? RD_USE(plan, polar_f32) : RD_USE(plan, box_muller_f32)) =
            (normal_constantsf){(float)placement.location, (float)placement.scale};
    return RANDD_OK;
}

const rd_distribution rd_distribution_normal = {
    .name = "normal",
    .summary = "Normal. Box-Muller agrees with cuRAND; inverse rises with the uniform at the same "
               "address.",
    .reach = "In standard deviations: box-muller 8.6, polar 11, inverse 8.2; in f32, 6.7, 8 and "
             "6.3 (mrg32k3a: 6.5, 8 and 6.1)." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "mean", RD_LOCATION_BOUNDS},
                   {.name = "stddev", .preset = 1, RD_SCALE_BOUNDS},
                   {.name = "method", .type = RD_WORD, .words = methods}},
    .prepare = prepare,
};
#endif
