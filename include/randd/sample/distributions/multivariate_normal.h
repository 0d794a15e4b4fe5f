/* mean + factor * normals. */
#include "core/distributions/common/vector.h"

/* The table has a row for each element: these, then dims entries of the factor. */
enum {
    ROW_MEAN,
    ROW_TERMS, /* how many of the entries count */
    ROW_FACTOR
};

typedef struct {
    const double *table;
    uint32_t row_length;
} correlated_constants;

RD_INLINE const double *row_of(const correlated_constants *c, uint32_t j)
{
    return c->table + (size_t)j * c->row_length;
}

RD_INLINE bool correlated_f64(const correlated_constants *c, uint32_t g, const uint32_t *w,
                              double *raw)
{
    (void)c, (void)g;
    return rd_nonzero_normals(w, raw);
}

RD_INLINE void correlated_f64_give_up(const correlated_constants *c, uint32_t g, double *raw)
{
    (void)c, (void)g;
    raw[0] = raw[1] = 0;
}

RD_INLINE uint32_t correlated_f64_terms(const correlated_constants *c, uint32_t j)
{
    return (uint32_t)row_of(c, j)[ROW_TERMS];
}

RD_INLINE rd_fold correlated_f64_fold(const correlated_constants *c, uint32_t j, uint32_t i,
                                      rd_fold so_far, double raw)
{
    so_far.sum = rd_fma(row_of(c, j)[ROW_FACTOR + (size_t)i], raw, so_far.sum);
    return so_far;
}

RD_INLINE double correlated_f64_finish(const correlated_constants *c, uint32_t j, rd_fold fold,
                                       double raw)
{
    (void)raw;
    return row_of(c, j)[ROW_MEAN] + fold.sum;
}

RD_ROUND_VECTOR(correlated, correlated_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_BOTH_DTYPES(VECTOR, correlated, correlated_constants, 4, 2)

#ifdef RD_DESCRIBE
#include "core/distributions/common/cholesky.h"

#include <stdlib.h>

RD_DECLARE_SAMPLERS

enum {
    MEAN,
    COV,
    MOST_DIMS = 1024
};

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    size_t dims = plan->arguments[MEAN].length;
    if (plan->arguments[COV].length != dims * dims)
        return rd_refuse_parameter(plan, COV, "its length must be the square of that of mean",
                                   error);
    plan->dims = (uint32_t)dims;
    RD_USE_REAL(plan, correlated)->row_length = ROW_FACTOR + plan->dims;
    plan->table_bytes = dims * (ROW_FACTOR + dims) * sizeof(double);
    return RANDD_OK;
}

static randd_status build_table(rd_plan *plan, rd_error *error)
{
    double *table = plan->table;
    rd_cholesky f = {.dims = plan->dims,
                     .cov = plan->arguments[COV].array,
                     .factor = table + ROW_FACTOR,
                     .pitch = ROW_FACTOR + plan->dims,
                     .elements = calloc(plan->dims, sizeof(rd_cholesky_element))};
    if (!f.elements)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory to factorise cov");
    bool valid = rd_cholesky_factorise(&f);
    for (size_t i = 0; i < f.dims; i++) {
        table[i * f.pitch + ROW_MEAN] = plan->arguments[MEAN].array[i];
        table[i * f.pitch + ROW_TERMS] = (double)f.elements[i].terms;
    }
    free(f.elements);
    return valid ? RANDD_OK : rd_refuse_element(plan, COV, f.culprit, f.rule, error);
}

const rd_distribution rd_distribution_multivariate_normal = {
    .name = "multivariate-normal",
    .summary = "Normal vectors with this mean and covariance matrix, given row by row.",
    .reach = "At least 8.5 standard deviations in every direction." RD_SPREAD_SPACING,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "mean",
                    .type = RD_ARRAY,
                    .required = true,
                    RD_LOCATION_BOUNDS,
                    .max_length = MOST_DIMS},
                   {.name = "cov",
                    .type = RD_ARRAY,
                    .required = true,
                    .is_matrix = true,
                    .bounds = {-1e308, 1e308},
                    .narrow_bounds = {-1e70, 1e70},
                    .max_length = MOST_DIMS * MOST_DIMS,
                    .condition =
                        "a square as wide as mean, symmetric and positive semi-definite "
                        "to within 5e-5 of a correlation plus 5e-9 of the largest variance"}},
    .is_vector = true,
    .prepare = prepare,
    .build_table = build_table,
};
#endif
