/* The logarithm of gamma's value at the same address, taken before it can underflow. */
#include "core/distributions/common/real.h"
#include "core/math/gamma.h"

RD_INLINE bool log_gamma_f64(const rd_gamma_shape *shape, const uint32_t *w, double *out)
{
    bool accepted = rd_gamma_attempt_pair(shape, w, out);
    out[0] = rd_log(out[0]);
    out[1] = rd_log(out[1]);
    return accepted;
}

RD_INLINE void log_gamma_f64_give_up(const rd_gamma_shape *shape, double *out)
{
    out[0] = out[1] = rd_log(shape->d);
}

RD_INLINE bool boosted_log_gamma_f64(const rd_gamma_shape *shape, const uint32_t *w, double *out)
{
    bool accepted = log_gamma_f64(shape, w, out);
    out[0] += rd_gamma_log_boost(shape, w + 4);
    out[1] += rd_gamma_log_boost(shape, w + 6);
    return accepted;
}

#define boosted_log_gamma_f64_give_up log_gamma_f64_give_up

RD_INLINE void unit_log_gamma_f64(const rd_gamma_shape *shape, const uint32_t *w, double *out)
{
    (void)shape;
    rd_exponential_pair(w, out);
    out[0] = rd_log(out[0]);
    out[1] = rd_log(out[1]);
}

RD_ROUND_DIRECT(unit_log_gamma, rd_gamma_shape, 2)
RD_ROUND_REJECTING(log_gamma, rd_gamma_shape, 2)
RD_ROUND_REJECTING(boosted_log_gamma, rd_gamma_shape, 2)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)                         \
    RD_BOTH_DTYPES(REJECTING, log_gamma, rd_gamma_shape, 4, 2)         \
    RD_BOTH_DTYPES(REJECTING, boosted_log_gamma, rd_gamma_shape, 8, 2) \
    RD_BOTH_DTYPES(DIRECT, unit_log_gamma, rd_gamma_shape, 4, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double shape = plan->arguments[0].real;
    rd_gamma_shape *c = shape < 1    ? RD_USE_REAL(plan, boosted_log_gamma)
                        : shape == 1 ? RD_USE_REAL(plan, unit_log_gamma)
                                     : RD_USE_REAL(plan, log_gamma);
    *c = rd_gamma_shape_of(shape);
    plan->coupling = rd_gamma_coupling(shape);
    return RANDD_OK;
}

const rd_distribution rd_distribution_log_gamma = {
    .name = "log-gamma",
    .summary = "The logarithm of a gamma variate of scale 1.",
    .reach = RD_TAIL_REACH " Always finite." RD_SPACING("shape is above 1e22 (f32: 1e9)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {1e-300, 1e300},
                    .narrow_bounds = {1e-36, 1e300}}},
    .prepare = prepare,
};
#endif
