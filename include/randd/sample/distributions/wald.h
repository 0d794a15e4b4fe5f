/* The inverse Gaussian distribution (Michael, Schucany and Haas, 1976). */
#ifndef RD_SAMPLE_DISTRIBUTIONS_WALD_H
#define RD_SAMPLE_DISTRIBUTIONS_WALD_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/normal.h>

typedef struct {
    double mean;
    double spread; /* mean / (2 scale) */
} rd_wald_constants;

RD_INLINE rd_choice rd_wald_setup(rd_wald_constants *c, rd_inputs in)
{
    c->mean = in.arguments[0].real;
    c->spread = c->mean / (2 * in.arguments[1].real);
    return rd_choose(0);
}

/* A normal gives two roots, mean * ratio and mean / ratio. Taking the ratio above 1 avoids the
 * cancellation of the usual formula. */
RD_INLINE double rd_wald_value(const rd_wald_constants *c, double z, double u)
{
    double y = rd_mul(c->spread, rd_mul(z, z));
    double ratio = 1 + (y + rd_sqrt(rd_mul(y, y + 2)));
    return rd_select(rd_mul(u, 1 + ratio) < 1, rd_mul(c->mean, ratio), c->mean / ratio);
}

RD_INLINE rd_result rd_wald_attempt(const rd_wald_constants *c, rd_attempt a)
{
    double z[2];
    rd_box_muller(a.w, z);
    double first = rd_wald_value(c, z[0], rd_uniform_open(a.w[4], a.w[5]));
    return rd_real_pair(first, rd_wald_value(c, z[1], rd_uniform_open(a.w[6], a.w[7])));
}

RD_INLINE rd_reach rd_wald_reach(const rd_argument *a)
{
    double ratio = rd_fma(RD_NORMAL_REACH * RD_NORMAL_REACH, a[0].real / a[1].real, 2);
    return rd_reach_within(rd_reach_of(0, rd_mul(a[0].real, ratio)), RD_ABOVE_ZERO, RD_INFINITY);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_wald_distribution = {
    .name = "wald",
    .summary = "Wald (inverse Gaussian) with this mean and variance mean^3 / scale.",
    .reach =
        RD_TAIL_REACH " Never 0 or infinite." RD_SPACING("scale / mean is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "mean",
                    .required = true,
                    .bounds = {1e-75, 1e75},
                    .narrow_bounds = {1e-30, 1e22}},
                   {.name = "scale",
                    .required = true,
                    .bounds = {1e-75, 1e75},
                    .narrow_bounds = {1e-30, 1e75}}},
    .variants = {{.words = 8, .elements = 2}},
};
#endif

#endif
