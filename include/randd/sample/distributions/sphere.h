/* Unit vectors: an angle in two dimensions, Marsaglia's disc method (1972) in three, and otherwise
 * normals over their length. */
#include "core/distributions/common/vector.h"

typedef struct {
    uint32_t dims;
} sphere_constants;

RD_INLINE void circle_f64(const sphere_constants *c, const uint32_t *w, double *out)
{
    (void)c;
    rd_direction direction = rd_sincos_turn(rd_turn_open(w[0], w[1]));
    out[0] = direction.sine;
    out[1] = direction.cosine;
}

RD_ROUND_DIRECT(circle, sphere_constants, 2)

RD_INLINE bool disc_f64(const sphere_constants *c, const uint32_t *w, double *out)
{
    (void)c;
    double x = rd_fma(rd_uniform_open(w[0], w[1]), 2, -1);
    double y = rd_fma(rd_uniform_open(w[2], w[3]), 2, -1);
    double rest = rd_fma(-x, x, rd_fma(-y, y, 1));
    double stretch = 2 * rd_sqrt(rd_abs(rest));
    out[0] = x * stretch;
    out[1] = y * stretch;
    out[2] = rd_fma(2, rest, -1);
    return rest > 0;
}

RD_INLINE void disc_f64_give_up(const sphere_constants *c, double *out)
{
    (void)c;
    out[0] = out[1] = 0;
    out[2] = 1;
}

RD_ROUND_REJECTING(disc, sphere_constants, 3)

RD_INLINE bool ball_f64(const sphere_constants *c, uint32_t g, const uint32_t *w, double *raw)
{
    (void)c, (void)g;
    return rd_nonzero_normals(w, raw);
}

RD_INLINE void ball_f64_give_up(const sphere_constants *c, uint32_t g, double *raw)
{
    (void)c, (void)g;
    raw[0] = raw[1] = 1;
}

RD_INLINE uint32_t ball_f64_terms(const sphere_constants *c, uint32_t j)
{
    return j == 0 ? c->dims : 0;
}

RD_INLINE rd_fold ball_f64_fold(const sphere_constants *c, uint32_t j, uint32_t i, rd_fold so_far,
                                double raw)
{
    (void)c, (void)j, (void)i;
    so_far.sum = rd_fma(raw, raw, so_far.sum);
    return so_far;
}

RD_INLINE double ball_f64_finish(const sphere_constants *c, uint32_t j, rd_fold fold, double raw)
{
    (void)c, (void)j;
    return raw / rd_sqrt(fold.sum);
}

RD_ROUND_VECTOR(ball, sphere_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)              \
    RD_BOTH_DTYPES(DIRECT, circle, sphere_constants, 2, 2)  \
    RD_BOTH_DTYPES(REJECTING, disc, sphere_constants, 4, 3) \
    RD_BOTH_DTYPES(VECTOR, ball, sphere_constants, 4, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    plan->dims = (uint32_t)plan->arguments[0].integer;
    if (plan->dims == 2)
        RD_USE_REAL(plan, circle);
    else if (plan->dims == 3)
        RD_USE_REAL(plan, disc);
    else
        RD_USE_REAL(plan, ball)->dims = plan->dims;
    return RANDD_OK;
}

const rd_distribution rd_distribution_sphere = {
    .name = "sphere",
    .summary = "Unit vectors with dims elements, all directions equally likely.",
    .reach = "Every cap that holds 1e-15 of the sphere. The length is within 1e-7 of 1 in f32, and "
             "1e-13 in f64.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "dims", .type = RD_INTEGER, .preset = 3, .bounds = {1, RD_MAX_DIMS}}},
    .is_vector = true,
    .prepare = prepare,
};
#endif
