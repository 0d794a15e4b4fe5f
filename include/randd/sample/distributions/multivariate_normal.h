/* mean + factor * normals. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_MULTIVARIATE_NORMAL_H
#define RD_SAMPLE_DISTRIBUTIONS_MULTIVARIATE_NORMAL_H

#include <randd/sample/common/cholesky.h>
#include <randd/sample/common/real.h>
#include <randd/sample/math/normal.h>

/* The table has a row for each element: these, then dims entries of the factor. */
enum {
    RD_ROW_MEAN,
    RD_ROW_TERMS, /* how many of the entries count */
    RD_ROW_FACTOR
};

#define RD_MAX_COV_DIMS 1024

typedef struct {
    const double *table;
    size_t pitch;
} rd_multivariate_normal_constants;

RD_FUNCTION rd_choice rd_multivariate_normal_setup(rd_multivariate_normal_constants *c,
                                                   rd_inputs in)
{
    size_t dims = in.arguments[0].length;
    if (in.arguments[1].length != dims * dims)
        return rd_refuse("cov", "its length must be the square of that of mean");
    c->pitch = RD_ROW_FACTOR + dims;
    rd_choice choice = rd_choose(0);
    choice.dims = (uint32_t)dims;
    choice.table_bytes = dims * c->pitch * sizeof(double);
    choice.scratch_bytes = sizeof(rd_cholesky) + dims * sizeof(rd_cholesky_element);
    return choice;
}

RD_FUNCTION rd_choice rd_multivariate_normal_tabulate(rd_inputs in, void *table, void *scratch)
{
    double *rows = (double *)table;
    rd_cholesky *f = (rd_cholesky *)scratch;
    f->dims = in.arguments[0].length;
    f->cov = in.arguments[1].array;
    f->factor = rows + RD_ROW_FACTOR;
    f->pitch = RD_ROW_FACTOR + f->dims;
    f->elements = (rd_cholesky_element *)(f + 1);
    rd_cholesky_step(f);
    if (f->stage == RD_CHOLESKY_FAILED)
        return rd_refuse_element("cov", f->culprit, f->rule);
    if (f->stage != RD_CHOLESKY_DONE)
        return rd_unfinished();
    for (size_t i = 0; i < f->dims; i++) {
        rows[i * f->pitch + RD_ROW_MEAN] = in.arguments[0].array[i];
        rows[i * f->pitch + RD_ROW_TERMS] = (double)f->elements[i].terms;
    }
    return rd_choose(0);
}

RD_INLINE rd_result rd_multivariate_normal_attempt(const rd_multivariate_normal_constants *c,
                                                   rd_attempt a)
{
    (void)c;
    double z[2];
    rd_nonzero_normals(a.w, z);
    return rd_real_pair(z[0], z[1]);
}

RD_INLINE rd_result rd_multivariate_normal_fallback(const rd_multivariate_normal_constants *c,
                                                    uint32_t variant)
{
    (void)c, (void)variant;
    return rd_real_pair(0, 0);
}

RD_INLINE uint32_t rd_multivariate_normal_terms(const rd_multivariate_normal_constants *c,
                                                uint32_t j)
{
    return (uint32_t)c->table[j * c->pitch + RD_ROW_TERMS];
}

RD_INLINE rd_fold rd_multivariate_normal_fold(const rd_multivariate_normal_constants *c,
                                              rd_term term, rd_fold so_far)
{
    so_far.sum = rd_fma(c->table[term.j * c->pitch + RD_ROW_FACTOR + term.i], term.raw, so_far.sum);
    return so_far;
}

RD_INLINE double rd_multivariate_normal_finish(const rd_multivariate_normal_constants *c,
                                               rd_term term, rd_fold fold)
{
    return c->table[term.j * c->pitch + RD_ROW_MEAN] + fold.sum;
}

RD_INLINE rd_reach rd_multivariate_normal_reach(const rd_argument *a)
{
    double farthest = 0;
    for (size_t i = 0, dims = a[0].length; i < dims; i++) {
        double stddev = rd_sqrt(rd_abs(a[1].array[i * dims + i]));
        farthest = rd_max(rd_fma(RD_NORMAL_REACH, stddev, rd_abs(a[0].array[i])), farthest);
    }
    return rd_reach_around(0, farthest);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_multivariate_normal_distribution = {
    .name = "multivariate-normal",
    .summary = "Normal vectors with this mean and covariance matrix, given row by row.",
    .reach = "At least 8.5 standard deviations in every direction." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "mean",
                    .type = RD_ARRAY,
                    .required = true,
                    RD_LOCATION_BOUNDS,
                    .max_length = RD_MAX_COV_DIMS},
                   {.name = "cov",
                    .type = RD_ARRAY,
                    .required = true,
                    .is_matrix = true,
                    .bounds = {-1e308, 1e308},
                    .narrow_bounds = {-1e70, 1e70},
                    .max_length = RD_MAX_COV_DIMS * RD_MAX_COV_DIMS,
                    .condition =
                        "a square as wide as mean, symmetric and positive semi-definite "
                        "to within 5e-5 of a correlation plus 5e-9 of the largest variance"}},
    .is_vector = true,
    .variants = {{.kind = RD_VECTOR, .words = 4, .elements = 2}},
    .tabulate = rd_multivariate_normal_tabulate,
};
#endif

#endif
