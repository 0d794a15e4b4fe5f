/* mean + factor * normals, where factor comes from Cholesky's method with pivoting, which a
 * semi-definite covariance needs. */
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
RD_DECLARE_SAMPLERS

enum {
    MEAN,
    COV,
    MOST_DIMS = 1024
};

/* How far a correlation of the result may be from the one given. */
#define TOLERANCE 1e-8

/* Works on correlations, so that elements of very different scales are treated alike. */
typedef struct {
    size_t dims, rank;
    const double *cov;
    double *table;
    double stddev[MOST_DIMS];
    double unexplained[MOST_DIMS]; /* the share of each variance that the factor still lacks */
} factoring;

static double *factor_row(const factoring *f, size_t i)
{
    return f->table + i * (ROW_FACTOR + f->dims) + ROW_FACTOR;
}

static double *terms_of(const factoring *f, size_t i)
{
    return factor_row(f, i) - ROW_FACTOR + ROW_TERMS;
}

/* Infinite if an element with no variance has a covariance. */
static double correlation(const factoring *f, size_t i, size_t j)
{
    double covariance = f->cov[i * f->dims + j];
    return covariance == 0 ? 0 : covariance / f->stddev[i] / f->stddev[j];
}

/* The part of a correlation that the columns so far leave out. */
static double residual(const factoring *f, size_t i, size_t j)
{
    const double *a = factor_row(f, i), *b = factor_row(f, j);
    double rest = correlation(f, i, j);
    for (size_t k = 0; k < f->rank; k++)
        rest -= a[k] * b[k];
    return rest;
}

static bool begin(factoring *f)
{
    for (size_t i = 0; i < f->dims; i++) {
        double variance = f->cov[i * f->dims + i];
        if (variance < 0)
            return false;
        f->stddev[i] = rd_sqrt(variance);
        f->unexplained[i] = variance > 0;
        for (size_t j = 0; j < i; j++)
            if (!(rd_abs(correlation(f, i, j) - correlation(f, j, i)) <= TOLERANCE))
                return false;
    }
    return true;
}

/* False when no element has more than a negligible share of its variance left. */
static bool add_column(factoring *f, double negligible)
{
    size_t pivot = 0;
    for (size_t i = 1; i < f->dims; i++)
        pivot = f->unexplained[i] > f->unexplained[pivot] ? i : pivot;
    if (!(f->unexplained[pivot] > negligible))
        return false;
    double root = rd_sqrt(f->unexplained[pivot]);
    factor_row(f, pivot)[f->rank] = root;
    f->unexplained[pivot] = 0;
    *terms_of(f, pivot) = (double)f->rank + 1;
    for (size_t i = 0; i < f->dims; i++) {
        if (*terms_of(f, i) > 0)
            continue;
        double entry = residual(f, i, pivot) / root;
        factor_row(f, i)[f->rank] = entry;
        f->unexplained[i] -= entry * entry;
    }
    f->rank++;
    return true;
}

/* Whether the elements that never became pivots follow from those that did. */
static bool is_semidefinite(const factoring *f)
{
    for (size_t i = 0; i < f->dims; i++)
        for (size_t j = 0; j <= i && *terms_of(f, i) == 0; j++)
            if (*terms_of(f, j) == 0 && !(rd_abs(residual(f, i, j)) <= TOLERANCE))
                return false;
    return true;
}

static bool factorise(factoring *f, double negligible)
{
    memset(f->table, 0, f->dims * (ROW_FACTOR + f->dims) * sizeof(double));
    f->rank = 0;
    if (!begin(f))
        return false;
    while (add_column(f, negligible))
        continue;
    return is_semidefinite(f);
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    size_t dims = plan->arguments[MEAN].length;
    if (plan->arguments[COV].length != dims * dims)
        return rd_refuse_parameter(plan, COV, error);
    plan->dims = (uint32_t)dims;
    RD_USE_REAL(plan, correlated)->row_length = ROW_FACTOR + plan->dims;
    plan->table_bytes = dims * (ROW_FACTOR + dims) * sizeof(double);
    return RANDD_OK;
}

static randd_status build_table(rd_plan *plan, rd_error *error)
{
    factoring f = {.dims = plan->dims, .cov = plan->arguments[COV].array, .table = plan->table};
    /* A singular matrix that was stored with few digits has pivots of mere noise, and dividing by
     * those magnifies the rest of the noise. The second try leaves them out. */
    if (!factorise(&f, (double)f.dims * 0x1p-50) && !factorise(&f, TOLERANCE))
        return rd_refuse_parameter(plan, COV, error);
    for (size_t i = 0; i < f.dims; i++) {
        double *row = factor_row(&f, i) - ROW_FACTOR;
        row[ROW_MEAN] = plan->arguments[MEAN].array[i];
        if (row[ROW_TERMS] == 0)
            row[ROW_TERMS] = rd_max((double)f.rank, 1);
        for (size_t k = 0; k < f.rank; k++)
            row[ROW_FACTOR + k] *= f.stddev[i];
    }
    return RANDD_OK;
}

const rd_distribution rd_distribution_multivariate_normal = {
    .name = "multivariate-normal",
    .summary = "Normal vectors with this mean and covariance matrix, given row by row.",
    .reach = "At least 8.5 standard deviations in every direction.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {{.name = "mean",
                    .type = RD_ARRAY,
                    .required = true,
                    RD_LOCATION_BOUNDS,
                    .max_length = MOST_DIMS},
                   {.name = "cov",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {-1e308, 1e308},
                    .narrow_bounds = {-1e70, 1e70},
                    .max_length = MOST_DIMS * MOST_DIMS,
                    .condition = "a square as wide as mean, symmetric and positive semi-definite "
                                 "to within 1e-8 in each correlation"}},
    .is_vector = true,
    .prepare = prepare,
    .build_table = build_table,
};
#endif
