/* The von Mises distribution, by rejection from a wrapped Cauchy (Best and Fisher, 1979), which
 * passes at least 65% of attempts. Working with the tangent of half the angle, not the angle's
 * cosine, leaves no cancellation at any kappa. */
#include "core/distributions/common/real.h"
#include "core/math/trig.h"

typedef struct {
    double mu, two_kappa;
    double spread; /* the scale of the Cauchy variate tan(angle / 2) */
    double least;  /* kappa * (r - cos(angle)) at angle 0, for Best and Fisher's r */
    rd_interval interval;
} von_mises_constants;

RD_INLINE double von_mises_value(const von_mises_constants *c, double angle)
{
    double sum = c->mu + angle;
    double turn = rd_select(rd_abs(sum) > RD_PI, rd_flip_sign(2 * RD_PI, rd_bits(sum)), 0);
    return rd_clamp(sum - turn, c->interval.lowest, c->interval.highest);
}

RD_INLINE bool von_mises_f64(const von_mises_constants *c, const uint32_t *w, double *out)
{
    rd_direction direction = rd_sincospi(rd_uniform_open(w[0], w[1]) - 0.5);
    double x = direction.cosine;
    double y = c->spread * direction.sine;
    double level = rd_fma(c->two_kappa, y * y / rd_fma(x, x, y * y), c->least);
    out[0] = von_mises_value(c, 2 * rd_atan_ratio(y, x));
    return rd_uniform_open(w[2], w[3]) < level * rd_exp(1 - level);
}

RD_INLINE void von_mises_f64_give_up(const von_mises_constants *c, double *out)
{
    out[0] = von_mises_value(c, 0);
}

RD_ROUND_REJECTING(von_mises, von_mises_constants, 1)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_BOTH_DTYPES(REJECTING, von_mises, von_mises_constants, 4, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static double without_whole_turns(double angle)
{
    const double pi_rest = 1.2246467991473532e-16; /* what rounding took from RD_PI */
    double turns = (angle / (2 * RD_PI) + RD_ROUNDER) - RD_ROUNDER;
    return rd_fma(turns, -2 * pi_rest, rd_fma(turns, -2 * RD_PI, angle));
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double kappa = plan->arguments[1].real;
    double least = 0.5 + 0.25 / (rd_sqrt(rd_fma(kappa, kappa, 0.25)) + kappa);
    *RD_USE_REAL(plan, von_mises) = (von_mises_constants){
        .mu = without_whole_turns(plan->arguments[0].real),
        .two_kappa = 2 * kappa,
        .spread = rd_sqrt(least / (least + 2 * kappa)),
        .least = least,
        .interval = rd_interval_of(plan->dtype, -RD_PI, RD_PI),
    };
    return RANDD_OK;
}

const rd_distribution rd_distribution_von_mises = {
    .name = "von-mises",
    .summary = "Von Mises: an angle from -pi to pi, gathered around mu as kappa grows.",
    .reach = RD_TAIL_REACH RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters =
        {{.name = "mu", .bounds = {-1e15, 1e15}},
         {.name = "kappa", .required = true, .bounds = {0, 1e150}, .narrow_bounds = {0, 1e60}}},
    .prepare = prepare,
};
#endif
