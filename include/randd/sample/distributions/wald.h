/* The inverse Gaussian distribution (Michael, Schucany and Haas, 1976). */
#include "core/distributions/common/real.h"
#include "core/math/normal.h"

typedef struct {
    double mean;
    double spread; /* mean / (2 scale) */
} wald_constants;

/* A normal gives two roots, mean * ratio and mean / ratio. Taking the ratio above 1 avoids the
 * cancellation of the usual formula. */
RD_INLINE double wald_value(const wald_constants *c, double z, double u)
{
    double y = c->spread * (z * z);
    double ratio = 1 + (y + rd_sqrt(y * (y + 2)));
    return rd_select(u * (1 + ratio) < 1, c->mean * ratio, c->mean / ratio);
}

RD_INLINE void wald_f64(const wald_constants *c, const uint32_t *w, double *out)
{
    rd_box_muller(w, out);
    out[0] = wald_value(c, out[0], rd_uniform_open(w[4], w[5]));
    out[1] = wald_value(c, out[1], rd_uniform_open(w[6], w[7]));
}

RD_ROUND_DIRECT(wald, wald_constants, 2)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) RD_BOTH_DTYPES(DIRECT, wald, wald_constants, 8, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    double mean = plan->arguments[0].real;
    *RD_USE_REAL(plan, wald) = (wald_constants){mean, mean / (2 * plan->arguments[1].real)};
    return RANDD_OK;
}

const rd_distribution rd_distribution_wald = {
    .name = "wald",
    .summary = "Wald (inverse Gaussian) with this mean and variance mean^3 / scale.",
    .reach =
        RD_TAIL_REACH " Never 0 or infinite." RD_SPACING("scale / mean is above 1e26 (f32: 1e12)"),
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "mean",
                    .required = true,
                    .bounds = {1e-75, 1e75},
                    .narrow_bounds = {1e-30, 1e22}},
                   {.name = "scale",
                    .required = true,
                    .bounds = {1e-75, 1e75},
                    .narrow_bounds = {1e-30, 1e75}}},
    .prepare = prepare,
};
#endif
