/* Student's t with no rejection: one coordinate of the two-dimensional t, whose radius has a
 * closed inverse (Bailey, 1994). */
#ifndef RD_SAMPLE_DISTRIBUTIONS_STUDENT_T_H
#define RD_SAMPLE_DISTRIBUTIONS_STUDENT_T_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/trig.h>

typedef struct {
    double df, per_df;
} rd_student_t_constants;

RD_INLINE rd_choice rd_student_t_setup(rd_student_t_constants *c, rd_inputs in)
{
    c->df = in.arguments[0].real;
    c->per_df = 1 / c->df;
    return rd_choose(0);
}

/* The radius squared is df * m * (m + 2), which would overflow long before the radius. */
RD_INLINE rd_result rd_student_t_attempt(const rd_student_t_constants *c, rd_attempt a)
{
    double m = rd_expm1(rd_mul(rd_standard_exponential(a.w), c->per_df));
    double radius = rd_mul(rd_sqrt(rd_mul(c->df, m)), rd_sqrt(m + 2));
    return rd_real(rd_mul(radius, rd_sincos_turn(rd_turn_open(a.w[2], a.w[3])).sine));
}

RD_INLINE rd_reach rd_student_t_reach(const rd_argument *a)
{
    double growth = rd_expm1(2 * RD_EXPONENTIAL_REACH / a[0].real);
    return rd_reach_around(0, rd_sqrt(rd_mul(a[0].real, growth)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_student_t_distribution = {
    .name = "student-t",
    .summary = "Student's t with df degrees of freedom.",
    .reach = RD_TAIL_REACH " No df in range can overflow.",
    .dtypes = {RD_REAL_DTYPES},
    .parameters =
        {{.name = "df", .required = true, .bounds = {0.06, 1e280}, .narrow_bounds = {0.42, 1e280}}},
    .variants = {{.words = 4, .elements = 1}},
};
#endif

#endif
