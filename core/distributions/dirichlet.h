/* Gamma variates over their sum. If any alpha is below 1 they are kept as logarithms, since all of
 * them could underflow. */
#include "core/distributions/common/vector.h"
#include "core/math/gamma.h"

typedef struct {
    const rd_gamma_shape *shapes; /* an even number of them */
    uint32_t dims;
} dirichlet_constants;

RD_INLINE bool plain_f64(const dirichlet_constants *c, uint32_t g, const uint32_t *w, double *raw)
{
    const rd_gamma_shape *pair = c->shapes + 2 * (size_t)g;
    return rd_gamma_attempt_two(&pair[0], &pair[1], w, raw);
}

RD_INLINE void plain_f64_give_up(const dirichlet_constants *c, uint32_t g, double *raw)
{
    (void)c, (void)g;
    raw[0] = raw[1] = 1;
}

RD_INLINE uint32_t plain_f64_terms(const dirichlet_constants *c, uint32_t j)
{
    return j == 0 ? c->dims : 0;
}

RD_INLINE rd_fold plain_f64_fold(const dirichlet_constants *c, uint32_t j, uint32_t i,
                                 rd_fold so_far, double raw)
{
    (void)c, (void)j, (void)i;
    so_far.sum += raw;
    return so_far;
}

RD_INLINE double plain_f64_finish(const dirichlet_constants *c, uint32_t j, rd_fold fold,
                                  double raw)
{
    (void)c, (void)j;
    return raw / fold.sum;
}

/* With every alpha 1, the gamma variates are exponentials. */
RD_INLINE bool flat_f64(const dirichlet_constants *c, uint32_t g, const uint32_t *w, double *raw)
{
    (void)c, (void)g;
    rd_exponential_pair(w, raw);
    return true;
}

#define flat_f64_give_up plain_f64_give_up
#define flat_f64_terms plain_f64_terms
#define flat_f64_fold plain_f64_fold
#define flat_f64_finish plain_f64_finish

/* Stands for the logarithm of 0, but leaves differences finite. */
#define LOG_OF_ZERO (-1e307)

RD_INLINE bool logged_f64(const dirichlet_constants *c, uint32_t g, const uint32_t *w, double *raw)
{
    const rd_gamma_shape *pair = c->shapes + 2 * (size_t)g;
    bool accepted = plain_f64(c, g, w, raw);
    raw[0] = rd_max(rd_log(raw[0]) + rd_gamma_log_boost(&pair[0], w + 4), LOG_OF_ZERO);
    raw[1] = rd_max(rd_log(raw[1]) + rd_gamma_log_boost(&pair[1], w + 6), LOG_OF_ZERO);
    return accepted;
}

#define logged_f64_give_up plain_f64_give_up
#define logged_f64_terms plain_f64_terms

/* sum is that of exp(raw - peak), where peak is the largest so far. */
RD_INLINE rd_fold logged_f64_fold(const dirichlet_constants *c, uint32_t j, uint32_t i,
                                  rd_fold so_far, double raw)
{
    (void)c, (void)j;
    double peak = rd_select(i == 0, raw, so_far.peak);
    double ratio = rd_exp(-rd_abs(raw - peak));
    so_far.sum = rd_select(raw > peak, rd_fma(so_far.sum, ratio, 1), so_far.sum + ratio);
    so_far.peak = rd_max(raw, peak);
    return so_far;
}

RD_INLINE double logged_f64_finish(const dirichlet_constants *c, uint32_t j, rd_fold fold,
                                   double raw)
{
    (void)c, (void)j;
    return rd_exp(raw - fold.peak) / fold.sum;
}

RD_ROUND_VECTOR(plain, dirichlet_constants)
RD_ROUND_VECTOR(flat, dirichlet_constants)
RD_ROUND_VECTOR(logged, dirichlet_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)               \
    RD_BOTH_DTYPES(VECTOR, plain, dirichlet_constants, 4, 2) \
    RD_BOTH_DTYPES(VECTOR, flat, dirichlet_constants, 4, 2)  \
    RD_BOTH_DTYPES(VECTOR, logged, dirichlet_constants, 8, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

#define SMALLEST_ALPHA 1e-300
#define LARGEST_ALPHA 1e15

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    plan->dims = (uint32_t)plan->arguments[0].length;
    RD_USE_REAL(plan, plain)->dims = plan->dims;
    plan->table_bytes = (plan->dims + plan->dims % 2) * sizeof(rd_gamma_shape);
    return RANDD_OK;
}

static randd_status build_table(rd_plan *plan, rd_error *error)
{
    const double *alpha = plan->arguments[0].array;
    rd_gamma_shape *shapes = plan->table;
    double least = LARGEST_ALPHA, greatest = 0;
    for (uint32_t i = 0; i < plan->dims; i++) {
        if (alpha[i] > 0 && alpha[i] < SMALLEST_ALPHA)
            return rd_refuse_element(plan, 0, i, "it must be 0 or at least 1e-300", error);
        shapes[i] = rd_gamma_shape_of(alpha[i]);
        least = rd_min(least, alpha[i]);
        greatest = rd_max(greatest, alpha[i]);
    }
    if (greatest == 0)
        return rd_refuse_parameter(plan, 0, "the elements must not all be 0", error);
    /* The spare shape is one that never rejects. */
    if (plan->dims % 2)
        shapes[plan->dims] = rd_gamma_shape_of(LARGEST_ALPHA);
    if (least < 1)
        *RD_USE_REAL(plan, logged) = (dirichlet_constants){shapes, plan->dims};
    else if (greatest == 1)
        *RD_USE_REAL(plan, flat) = (dirichlet_constants){shapes, plan->dims};
    return RANDD_OK;
}

const rd_distribution rd_distribution_dirichlet = {
    .name = "dirichlet",
    .summary = "Vectors of shares that add up to 1, with means in proportion to alpha.",
    .reach = "Each element's tails to probability 1e-15. With small alphas, elements round to 0 "
             "and 1." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "alpha",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, LARGEST_ALPHA},
                    .max_length = RD_MAX_DIMS,
                    .condition = "each 0 or at least 1e-300, and not all 0"}},
    .is_vector = true,
    .prepare = prepare,
    .build_table = build_table,
};
#endif
