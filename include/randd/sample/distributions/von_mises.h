/* The von Mises distribution, by rejection from a wrapped Cauchy (Best and Fisher, 1979), which
 * passes at least 65% of attempts. Working with the tangent of half the angle, not the angle's
 * cosine, leaves no cancellation at any kappa. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_VON_MISES_H
#define RD_SAMPLE_DISTRIBUTIONS_VON_MISES_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/trig.h>

typedef struct {
    double mu, two_kappa;
    double spread; /* the scale of the Cauchy variate tan(angle / 2) */
    double least;  /* kappa * (r - cos(angle)) at angle 0, for Best and Fisher's r */
    rd_interval interval;
} rd_von_mises_constants;

RD_INLINE double rd_without_whole_turns(double angle)
{
    const double pi_rest = 1.2246467991473532e-16; /* what rounding took from RD_PI */
    double turns = (angle / (2 * RD_PI) + RD_ROUNDER) - RD_ROUNDER;
    return rd_fma(turns, -2 * pi_rest, rd_fma(turns, -2 * RD_PI, angle));
}

RD_INLINE rd_choice rd_von_mises_setup(rd_von_mises_constants *c, rd_inputs in)
{
    double kappa = in.arguments[1].real;
    c->mu = rd_without_whole_turns(in.arguments[0].real);
    c->two_kappa = 2 * kappa;
    c->least = 0.5 + 0.25 / (rd_sqrt(rd_fma(kappa, kappa, 0.25)) + kappa);
    c->spread = rd_sqrt(c->least / (c->least + 2 * kappa));
    c->interval = rd_interval_of(in.dtype, -RD_PI, RD_PI);
    return rd_choose(0);
}

RD_INLINE double rd_von_mises_value(const rd_von_mises_constants *c, double angle)
{
    double sum = c->mu + angle;
    double turn = rd_select(rd_abs(sum) > RD_PI, rd_flip_sign(2 * RD_PI, rd_bits(sum)), 0);
    return rd_clamp(sum - turn, c->interval.lowest, c->interval.highest);
}

RD_INLINE rd_result rd_von_mises_attempt(const rd_von_mises_constants *c, rd_attempt a)
{
    rd_direction direction = rd_sincospi(rd_uniform_open(a.w[0], a.w[1]) - 0.5);
    double x = direction.cosine;
    double y = rd_mul(c->spread, direction.sine);
    double level = rd_fma(c->two_kappa, rd_mul(y, y) / rd_fma(x, x, rd_mul(y, y)), c->least);
    double value = rd_von_mises_value(c, 2 * rd_atan_ratio(y, x));
    return rd_accept_if(rd_uniform_open(a.w[2], a.w[3]) < rd_mul(level, rd_exp(1 - level)),
                        rd_real(value));
}

RD_INLINE rd_result rd_von_mises_fallback(const rd_von_mises_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_real(rd_von_mises_value(c, 0));
}

RD_INLINE rd_reach rd_von_mises_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_within(rd_reach_around(0, RD_PI), -RD_PI, RD_PI);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_von_mises_distribution = {
    .name = "von-mises",
    .summary = "Von Mises: an angle from -pi to pi, gathered around mu as kappa grows.",
    .reach = RD_TAIL_REACH RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters =
        {{.name = "mu", .bounds = {-1e15, 1e15}},
         {.name = "kappa", .required = true, .bounds = {0, 1e150}, .narrow_bounds = {0, 1e60}}},
    .variants = {{.kind = RD_REJECTING, .words = 4, .elements = 1}},
};
#endif

#endif
