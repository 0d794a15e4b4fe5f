/* The ratio of two gamma variates, each over its shape. */
#include "core/distributions/common/real.h"
#include "core/math/gamma.h"

typedef struct {
    rd_gamma_shape above, below;
    double per_above, per_below; /* 1 / shape */
    double largest;
} f_constants;

RD_INLINE bool f_f64(const f_constants *c, const uint32_t *w, double *out)
{
    double gammas[2];
    bool accepted = rd_gamma_attempt_two(&c->above, &c->below, w, gammas);
    out[0] = gammas[0] * c->per_above / (gammas[1] * c->per_below);
    return accepted;
}

RD_INLINE void f_f64_give_up(const f_constants *c, double *out)
{
    (void)c;
    out[0] = 1;
}

RD_INLINE bool boosted_f_f64(const f_constants *c, const uint32_t *w, double *out)
{
    bool accepted = f_f64(c, w, out);
    double log_ratio = rd_gamma_log_boost(&c->above, w + 4) - rd_gamma_log_boost(&c->below, w + 6);
    out[0] = rd_min(out[0] * rd_exp(log_ratio), c->largest);
    return accepted;
}

#define boosted_f_f64_give_up f_f64_give_up

RD_ROUND_REJECTING(f, f_constants, 1)
RD_ROUND_REJECTING(boosted_f, f_constants, 1)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)      \
    RD_BOTH_DTYPES(REJECTING, f, f_constants, 4, 1) \
    RD_BOTH_DTYPES(REJECTING, boosted_f, f_constants, 8, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double above = plan->arguments[0].real / 2;
    double below = plan->arguments[1].real / 2;
    *(above < 1 || below < 1 ? RD_USE_REAL(plan, boosted_f) : RD_USE_REAL(plan, f)) = (f_constants){
        .above = rd_gamma_shape_of(above),
        .below = rd_gamma_shape_of(below),
        .per_above = 1 / above,
        .per_below = 1 / below,
        .largest = plan->dtype == RD_F32 ? FLT_MAX : DBL_MAX,
    };
    return RANDD_OK;
}

const rd_distribution rd_distribution_f = {
    .name = "f",
    .summary = "Fisher's F with dfnum and dfden degrees of freedom.",
    .reach = RD_TAIL_REACH " A value too small for the dtype rounds to 0; fewer than 1e-16 are too "
                           "large, and give its largest number." RD_SPACING(
                               "both dfnum and dfden are above 1e26 (f32: 1e12)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "dfnum", .required = true, .bounds = {1e-100, 1e300}},
                   {.name = "dfden",
                    .required = true,
                    .bounds = {0.11, 1e300},
                    .narrow_bounds = {0.85, 1e300}}},
    .prepare = prepare,
};
#endif
