/* The gamma distribution. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_GAMMA_H
#define RD_SAMPLE_DISTRIBUTIONS_GAMMA_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/gamma.h>

enum {
    RD_GAMMA_PLAIN,
    RD_GAMMA_BOOSTED,
    RD_GAMMA_UNIT /* the exponential distribution, which takes half the time by inversion */
};

/* clang-format off */
#define RD_GAMMA_VARIANTS {                                                  \
    [RD_GAMMA_PLAIN] = {.kind = RD_REJECTING, .words = 4, .elements = 2},    \
    [RD_GAMMA_BOOSTED] = {.kind = RD_REJECTING, .words = 8, .elements = 2},  \
    [RD_GAMMA_UNIT] = {.words = 4, .elements = 2}}
/* clang-format on */

typedef struct {
    rd_gamma_shape shape;
    double scale;
    rd_log_scale log_scale;
} rd_gamma_constants;

/* Shape 1 inverts the very words that other shapes make their pair of normals from, so their
 * couplings differ. Any two other shapes may share a draw: an attempt that passes for one passes
 * for every larger d, and that leaves their variates independent. So with a shape for each value,
 * 1 is treated like the shapes above it. */
RD_INLINE rd_choice rd_gamma_choose(rd_inputs in, double shape)
{
    bool inverts = shape == 1 && !in.per_value;
    rd_choice choice = rd_choose(shape < 1 ? RD_GAMMA_BOOSTED
                                 : inverts ? RD_GAMMA_UNIT
                                           : RD_GAMMA_PLAIN);
    choice.coupling = inverts ? 1 : 2;
    return choice;
}

RD_INLINE rd_choice rd_gamma_setup_unchecked(rd_gamma_constants *c, rd_inputs in, double shape,
                                             double scale)
{
    const rd_log_scale unboosted = {scale, 0};
    c->shape = rd_gamma_shape_of(shape);
    c->scale = scale;
    c->log_scale = shape < 1 ? rd_log_scale_of(scale) : unboosted;
    rd_choice choice = rd_gamma_choose(in, shape);
    if (shape == 0 || scale == 0)
        choice.coupling = 0;
    return choice;
}

RD_INLINE rd_choice rd_gamma_setup(rd_gamma_constants *c, rd_inputs in)
{
    double shape = in.arguments[0].real, scale = in.arguments[1].real;
    bool narrow = in.dtype == RD_F32;
    if (rd_mul(shape, scale) > (narrow ? RD_MAX_SCALEF : RD_MAX_SCALE))
        return rd_refuse("scale", narrow ? "in f32, shape * scale must be at most 1e36"
                                         : "shape * scale must be at most 1e306");
    return rd_gamma_setup_unchecked(c, in, shape, scale);
}

/* Two variates of scale 1, before any boost. */
RD_INLINE bool rd_gamma_unboosted(const rd_gamma_shape *shape, rd_attempt a, double *out)
{
    if (a.variant != RD_GAMMA_UNIT)
        return rd_gamma_attempt_pair(shape, a.w, rd_may_branch(a), out);
    rd_exponential_pair(a.w, out);
    return true;
}

/* Of one half of the pair. For a single value both halves get the same, which is made once. */
RD_INLINE double rd_gamma_boost_of(const rd_gamma_shape *shape, rd_attempt a, uint32_t half)
{
    /* A mask, since clang cannot vectorise a choice between two loads. */
    uint32_t second = 0 - (a.single ? a.slot : half);
    const uint32_t w[] = {(a.w[4] & ~second) | (a.w[6] & second),
                          (a.w[5] & ~second) | (a.w[7] & second)};
    return rd_gamma_log_boost(shape, w);
}

RD_INLINE rd_result rd_gamma_attempt(const rd_gamma_constants *c, rd_attempt a)
{
    double x[2], scales[2] = {c->scale, c->scale};
    bool accepted = rd_gamma_unboosted(&c->shape, a, x);
    if (a.variant == RD_GAMMA_BOOSTED) {
        scales[0] = rd_scaled_exp(rd_gamma_boost_of(&c->shape, a, 0), c->log_scale);
        scales[1] = rd_scaled_exp(rd_gamma_boost_of(&c->shape, a, 1), c->log_scale);
    }
    return rd_accept_if(accepted, rd_real_pair(rd_mul(x[0], scales[0]), rd_mul(x[1], scales[1])));
}

RD_INLINE rd_result rd_gamma_fallback(const rd_gamma_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_real_pair(rd_mul(c->shape.d, c->scale), rd_mul(c->shape.d, c->scale));
}

RD_INLINE rd_reach rd_gamma_reach(const rd_argument *a)
{
    return rd_reach_of(0, rd_mul(rd_greatest_gamma(a[0].real), a[1].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_gamma_distribution = {
    .name = "gamma",
    .summary = "Gamma with mean shape * scale, by Marsaglia and Tsang's method.",
    .reach = RD_TAIL_REACH
    " A value too small for the dtype rounds to 0: over 1% of them below "
    "shape 0.0062 (f32: 0.045). Use log-gamma there." RD_SPACING("shape is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {0, 1e300},
                    .narrow_bounds = {0, RD_MAX_SCALEF}},
                   {.name = "scale",
                    .default_value = 1,
                    RD_SCALE_BOUNDS,
                    .condition = "shape * scale within the same bounds"}},
    .variants = RD_GAMMA_VARIANTS,
};
#endif

#endif
