/* The samplers of gamma and chi-square. */
#ifndef RD_CORE_DISTRIBUTIONS_COMMON_SCALED_GAMMA_H
#define RD_CORE_DISTRIBUTIONS_COMMON_SCALED_GAMMA_H

#include "core/distributions/common/real.h"
#include "core/math/gamma.h"

typedef struct {
    rd_gamma_shape shape;
    double scale;
    rd_log_scale log_scale;
} gamma_constants;

RD_INLINE bool gamma_f64(const gamma_constants *c, const uint32_t *w, double *out)
{
    bool accepted = rd_gamma_attempt_pair(&c->shape, w, out);
    out[0] *= c->scale;
    out[1] *= c->scale;
    return accepted;
}

RD_INLINE void gamma_f64_give_up(const gamma_constants *c, double *out)
{
    out[0] = out[1] = c->shape.d * c->scale;
}

RD_INLINE bool boosted_gamma_f64(const gamma_constants *c, const uint32_t *w, double *out)
{
    bool accepted = rd_gamma_attempt_pair(&c->shape, w, out);
    out[0] *= rd_scaled_exp(rd_gamma_log_boost(&c->shape, w + 4), c->log_scale);
    out[1] *= rd_scaled_exp(rd_gamma_log_boost(&c->shape, w + 6), c->log_scale);
    return accepted;
}

#define boosted_gamma_f64_give_up gamma_f64_give_up

/* Shape 1 is the exponential distribution, which takes half the time by inversion. */
RD_INLINE void unit_gamma_f64(const gamma_constants *c, const uint32_t *w, double *out)
{
    rd_exponential_pair(w, out);
    out[0] *= c->scale;
    out[1] *= c->scale;
}

RD_ROUND_DIRECT(unit_gamma, gamma_constants, 2)
RD_ROUND_REJECTING(gamma, gamma_constants, 2)
RD_ROUND_REJECTING(boosted_gamma, gamma_constants, 2)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)                      \
    RD_BOTH_DTYPES(REJECTING, gamma, gamma_constants, 4, 2)         \
    RD_BOTH_DTYPES(REJECTING, boosted_gamma, gamma_constants, 8, 2) \
    RD_BOTH_DTYPES(DIRECT, unit_gamma, gamma_constants, 4, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static void use_gamma(rd_plan *plan, double shape, double scale)
{
    gamma_constants *c = shape < 1    ? RD_USE_REAL(plan, boosted_gamma)
                         : shape == 1 ? RD_USE_REAL(plan, unit_gamma)
                                      : RD_USE_REAL(plan, gamma);
    *c = (gamma_constants){rd_gamma_shape_of(shape), scale, rd_log_scale_of(scale)};
    plan->coupling = shape == 0 || scale == 0 ? 0 : rd_gamma_coupling(shape);
}
#endif

#endif
