/* The normal distribution, by three methods. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_NORMAL_H
#define RD_SAMPLE_DISTRIBUTIONS_NORMAL_H

#include <randd/sample/common/box_muller.h>
#include <randd/sample/common/real.h>

/* Each method in the order of its word, and then the same for f32. */
enum {
    RD_NORMAL_BOX_MULLER,
    RD_NORMAL_POLAR,
    RD_NORMAL_INVERSE,
    RD_NORMAL_BOX_MULLER_F32,
    RD_NORMAL_POLAR_F32,
    RD_NORMAL_INVERSE_F32
};

typedef struct {
    rd_placement placement;
    float mean, stddev;
} rd_normal_constants;

RD_INLINE rd_choice rd_normal_setup(rd_normal_constants *c, rd_inputs in)
{
    uint32_t method = (uint32_t)in.arguments[2].integer;
    c->placement = rd_placement_of(in.arguments[0].real, in.arguments[1].real);
    if (in.dtype != RD_F32)
        return rd_choose(method);
    c->mean = rd_narrow(c->placement.location);
    c->stddev = rd_narrow(c->placement.scale);
    return rd_choose(RD_NORMAL_BOX_MULLER_F32 + method);
}

/* Both polar methods take the root of an absolute value: for a point outside the disc, a negative
 * number would send the GPU down its slow path. */
RD_INLINE rd_result rd_polar(const rd_placement *placement, const uint32_t *w)
{
    double x = rd_fma(rd_uniform_open(w[0], w[1]), 2, -1);
    double y = rd_fma(rd_uniform_open(w[2], w[3]), 2, -1);
    double square = rd_fma(x, x, rd_mul(y, y));
    double factor = rd_sqrt(rd_abs(2 * rd_log(square) / square));
    return rd_accept_if(square < 1, rd_real_pair(rd_place(placement, rd_mul(x, factor)),
                                                 rd_place(placement, rd_mul(y, factor))));
}

RD_INLINE float rd_polar_coordinate(uint32_t word)
{
    return rd_fmaf((float)(int32_t)word, RD_POW2F(-31), RD_POW2F(-32));
}

/* Four words hold two points; the first inside the disc is used. */
RD_INLINE rd_result rd_polarf(float mean, float stddev, const uint32_t *w)
{
    float x = rd_polar_coordinate(w[0]);
    float y = rd_polar_coordinate(w[1]);
    bool inside = rd_fmaf(x, x, rd_mulf(y, y)) < 1;
    x = rd_selectf(inside, x, rd_polar_coordinate(w[2]));
    y = rd_selectf(inside, y, rd_polar_coordinate(w[3]));
    float square = rd_fmaf(x, x, rd_mulf(y, y));
    float factor = rd_sqrtf(fabsf(rd_divf(rd_minus_two_logf(square), square)));
    return rd_accept_if(square < 1, rd_float_pair(rd_fmaf(rd_mulf(x, factor), stddev, mean),
                                                  rd_fmaf(rd_mulf(y, factor), stddev, mean)));
}

RD_INLINE rd_result rd_normal_invert(const rd_normal_constants *c, double u)
{
    return rd_real(rd_place(&c->placement, rd_normal_quantile(u)));
}

RD_INLINE rd_result rd_normal_attempt(const rd_normal_constants *c, rd_attempt a)
{
    const rd_placement *placement = &c->placement;
    double z[2];
    float values[2];
    switch (a.variant) {
    case RD_NORMAL_POLAR:
        return rd_polar(placement, a.w);
    case RD_NORMAL_POLAR_F32:
        return rd_polarf(c->mean, c->stddev, a.w);
    case RD_NORMAL_INVERSE:
        return rd_normal_invert(c, rd_uniform_open(a.w[0], a.w[1]));
    case RD_NORMAL_INVERSE_F32:
        return rd_normal_invert(c, rd_uniform_coarse(a.w[0]));
    case RD_NORMAL_BOX_MULLER_F32:
        rd_attempt_normalsf(a, c->mean, c->stddev, values);
        return rd_float_pair(values[0], values[1]);
    default:
        rd_attempt_normals(a, z);
        return rd_real_pair(rd_place(placement, z[0]), rd_place(placement, z[1]));
    }
}

RD_INLINE rd_result rd_normal_fallback(const rd_normal_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_real_pair(c->placement.location, c->placement.location);
}

RD_INLINE rd_reach rd_normal_reach(const rd_argument *a)
{
    return rd_reach_around(a[0].real, rd_mul(RD_NORMAL_REACH, a[1].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_normal_distribution = {
    .name = "normal",
    .summary = "Normal. Box-Muller agrees with cuRAND; inverse rises with the uniform at the same "
               "address.",
    .reach = "In standard deviations: box-muller 8.6, polar 11, inverse 8.2; in f32, 6.7, 8 and "
             "6.3 (mrg32k3a: 6.5, 8 and 6.1)." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "mean", RD_LOCATION_BOUNDS},
                   {.name = "stddev", .default_value = 1, RD_SCALE_BOUNDS},
                   {.name = "method",
                    .type = RD_WORD,
                    .words = {"box-muller", "polar", "inverse"}}},
    .variants =
        {[RD_NORMAL_BOX_MULLER] = {.words = 4, .elements = 2, .bytes = 8, .box_muller = true},
         [RD_NORMAL_POLAR] =
             {.kind = RD_REJECTING, .words = 4, .elements = 2, .bytes = 8, .method = 1},
         [RD_NORMAL_INVERSE] = {.words = 2, .elements = 1, .bytes = 8, .method = 2},
         [RD_NORMAL_BOX_MULLER_F32] = {.words = 2, .elements = 2, .bytes = 4, .box_muller = true},
         [RD_NORMAL_POLAR_F32] =
             {.kind = RD_REJECTING, .words = 4, .elements = 2, .bytes = 4, .method = 1},
         [RD_NORMAL_INVERSE_F32] = {.words = 1, .elements = 1, .bytes = 4, .method = 2}},
};
#endif

#endif
