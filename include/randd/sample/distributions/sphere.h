/* Unit vectors: an angle in two dimensions, Marsaglia's disc method (1972) in three, and otherwise
 * normals over their length. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_SPHERE_H
#define RD_SAMPLE_DISTRIBUTIONS_SPHERE_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/normal.h>

enum {
    RD_SPHERE_CIRCLE,
    RD_SPHERE_DISC,
    RD_SPHERE_NORMALS
};

typedef struct {
    uint32_t dims;
} rd_sphere_constants;

RD_INLINE rd_choice rd_sphere_setup(rd_sphere_constants *c, rd_inputs in)
{
    c->dims = (uint32_t)in.arguments[0].integer;
    rd_choice choice = rd_choose(c->dims == 2   ? RD_SPHERE_CIRCLE
                                 : c->dims == 3 ? RD_SPHERE_DISC
                                                : RD_SPHERE_NORMALS);
    choice.dims = c->dims;
    return choice;
}

RD_INLINE rd_result rd_sphere_from_disc(const uint32_t *w)
{
    double x = rd_fma(rd_uniform_open(w[0], w[1]), 2, -1);
    double y = rd_fma(rd_uniform_open(w[2], w[3]), 2, -1);
    double rest = rd_fma(-x, x, rd_fma(-y, y, 1));
    double stretch = 2 * rd_sqrt(rd_abs(rest));
    rd_result result = rd_real_pair(rd_mul(x, stretch), rd_mul(y, stretch));
    result.real[2] = rd_fma(2, rest, -1);
    return rd_accept_if(rest > 0, result);
}

RD_INLINE rd_result rd_sphere_attempt(const rd_sphere_constants *c, rd_attempt a)
{
    (void)c;
    if (a.variant == RD_SPHERE_CIRCLE) {
        rd_direction direction = rd_sincos_turn(rd_turn_open(a.w[0], a.w[1]));
        return rd_real_pair(direction.sine, direction.cosine);
    }
    if (a.variant == RD_SPHERE_DISC)
        return rd_sphere_from_disc(a.w);
    double z[2];
    rd_nonzero_normals(a.w, z);
    return rd_real_pair(z[0], z[1]);
}

/* Only the disc rejects. */
RD_INLINE rd_result rd_sphere_fallback(const rd_sphere_constants *c, uint32_t variant)
{
    (void)c, (void)variant;
    rd_result pole = rd_real_pair(0, 0);
    pole.real[2] = 1;
    return pole;
}

RD_INLINE uint32_t rd_sphere_terms(const rd_sphere_constants *c, uint32_t j)
{
    return j == 0 ? c->dims : 0;
}

RD_INLINE rd_fold rd_sphere_fold(const rd_sphere_constants *c, rd_term term, rd_fold so_far)
{
    (void)c;
    so_far.sum = rd_fma(term.raw, term.raw, so_far.sum);
    return so_far;
}

RD_INLINE double rd_sphere_finish(const rd_sphere_constants *c, rd_term term, rd_fold fold)
{
    (void)c;
    return term.raw / rd_sqrt(fold.sum);
}

RD_INLINE rd_reach rd_sphere_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_of(-1, 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_sphere_distribution = {
    .name = "sphere",
    .summary = "Unit vectors with dims elements, all directions equally likely.",
    .reach = "Every cap that holds 1e-15 of the sphere. The length is within 1e-7 of 1 in f32, and "
             "1e-13 in f64.",
    .dtypes = {RD_REAL_DTYPES},
    .parameters =
        {{.name = "dims", .type = RD_INTEGER, .default_value = 3, .bounds = {1, RD_MAX_DIMS}}},
    .is_vector = true,
    .variants = {[RD_SPHERE_CIRCLE] = {.words = 2, .elements = 2},
                 [RD_SPHERE_DISC] = {.kind = RD_REJECTING, .words = 4, .elements = 3},
                 [RD_SPHERE_NORMALS] = {.kind = RD_VECTOR, .words = 4, .elements = 2}},
};
#endif

#endif
