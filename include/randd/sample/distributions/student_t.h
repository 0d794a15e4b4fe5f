/* Student's t with no rejection: one coordinate of the two-dimensional t, whose radius has a
 * closed inverse (Bailey, 1994). */
#include "core/distributions/common/real.h"
#include "core/math/trig.h"

typedef struct {
    double df, per_df;
} student_constants;

/* The radius squared is df * m * (m + 2), which would overflow long before the radius. */
RD_INLINE void student_f64(const student_constants *c, const uint32_t *w, double *out)
{
    double m = rd_expm1(rd_exponential_quantile(rd_uniform_open(w[0], w[1])) * c->per_df);
    double radius = rd_sqrt(c->df * m) * rd_sqrt(m + 2);
    out[0] = radius * rd_sincos_turn(rd_turn_open(w[2], w[3])).sine;
}

RD_ROUND_DIRECT(student, student_constants, 1)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_BOTH_DTYPES(DIRECT, student, student_constants, 4, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double df = plan->arguments[0].real;
    *RD_USE_REAL(plan, student) = (student_constants){df, 1 / df};
    return RANDD_OK;
}

const rd_distribution rd_distribution_student_t = {
    .name = "student-t",
    .summary = "Student's t with df degrees of freedom.",
    .reach = RD_TAIL_REACH " No df in range can overflow.",
    .dtypes = {RD_F64, RD_F32},
    .parameters =
        {{.name = "df", .required = true, .bounds = {0.06, 1e280}, .narrow_bounds = {0.42, 1e280}}},
    .prepare = prepare,
};
#endif
