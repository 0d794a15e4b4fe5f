/* What the vector distributions share. */
#ifndef RD_CORE_DISTRIBUTIONS_COMMON_VECTOR_H
#define RD_CORE_DISTRIBUTIONS_COMMON_VECTOR_H

#include "core/distributions/common/real.h"
#include "core/math/normal.h"

/* Two independent standard normals, neither of which is ever 0. */
RD_INLINE bool rd_nonzero_normals(const uint32_t *w, double *raw)
{
    rd_normal_pair(rd_normal_square(rd_uniform_open(w[0], w[1])), rd_turn_open(w[2], w[3]), raw);
    return true;
}

/* Defines the VECTOR sampler name_f32 by rounding the elements of name_f64. */
#define RD_ROUND_VECTOR(name, C)                                                          \
    RD_INLINE bool name##_f32(const C *c, uint32_t g, const uint32_t *w, double *raw)     \
    {                                                                                     \
        return name##_f64(c, g, w, raw);                                                  \
    }                                                                                     \
    RD_INLINE void name##_f32_give_up(const C *c, uint32_t g, double *raw)                \
    {                                                                                     \
        name##_f64_give_up(c, g, raw);                                                    \
    }                                                                                     \
    RD_INLINE uint32_t name##_f32_terms(const C *c, uint32_t j)                           \
    {                                                                                     \
        return name##_f64_terms(c, j);                                                    \
    }                                                                                     \
    RD_INLINE rd_fold name##_f32_fold(const C *c, uint32_t j, uint32_t i, rd_fold so_far, \
                                      double raw)                                         \
    {                                                                                     \
        return name##_f64_fold(c, j, i, so_far, raw);                                     \
    }                                                                                     \
    RD_INLINE float name##_f32_finish(const C *c, uint32_t j, rd_fold fold, double raw)   \
    {                                                                                     \
        return (float)name##_f64_finish(c, j, fold, raw);                                 \
    }

#endif
