/* Factors a covariance by Cholesky's method with pivoting, which a semi-definite one needs.
 * A large one takes a second, so it is done in steps of one row or column. */
#ifndef RD_SAMPLE_COMMON_CHOLESKY_H
#define RD_SAMPLE_COMMON_CHOLESKY_H

#include <randd/sample/math/basic.h>

/* How far a strict try may move a correlation. */
#define RD_STRICT_TOLERANCE 1e-8
/* How far the lenient try may move a covariance: these shares of the product of its standard
 * deviations, and of the largest variance. The second is for matrices that came from a
 * subtraction, whose small elements are mere noise. */
#define RD_OWN_TOLERANCE 5e-5
#define RD_SCALE_TOLERANCE 5e-9

typedef struct rd_cholesky_element {
    double stddev;
    double unit;        /* in which its row of the factor is made */
    double unexplained; /* the part of its variance that the factor still lacks, in that unit */
    size_t terms;       /* of its row, once it has been a pivot */
} rd_cholesky_element;

typedef enum rd_cholesky_stage {
    RD_CHOLESKY_START,
    RD_CHOLESKY_READ,
    RD_CHOLESKY_FACTOR,
    RD_CHOLESKY_VERIFY,
    RD_CHOLESKY_SCALE,
    RD_CHOLESKY_DONE,
    RD_CHOLESKY_FAILED /* cov is no covariance */
} rd_cholesky_stage;

/* It starts zeroed, except for the first five fields. */
typedef struct rd_cholesky {
    size_t dims;
    const double *cov;
    double *factor; /* row i starts at i * pitch */
    size_t pitch;
    rd_cholesky_element *elements; /* room for dims */

    rd_cholesky_stage stage;
    unsigned tries;
    size_t row, rank;
    bool lenient;
    double negligible, largest_variance;
    size_t culprit; /* after a failure: the index in cov that broke the rule */
    const char *rule;
} rd_cholesky;

RD_FUNCTION double *rd_cholesky_row(const rd_cholesky *f, size_t i)
{
    return f->factor + i * f->pitch;
}

/* A strict try works on correlations, so that elements of very different scales are treated alike.
 * One is infinite if an element with no variance has a covariance. */
RD_FUNCTION double rd_cholesky_given(const rd_cholesky *f, size_t i, size_t j)
{
    double covariance = f->cov[i * f->dims + j];
    return covariance == 0 ? 0 : covariance / f->elements[i].unit / f->elements[j].unit;
}

/* The part of an element that the columns so far leave out. */
RD_FUNCTION double rd_cholesky_residual(const rd_cholesky *f, size_t i, size_t j)
{
    const double *a = rd_cholesky_row(f, i), *b = rd_cholesky_row(f, j);
    double rest = rd_cholesky_given(f, i, j);
    if (f->lenient)
        rest += (rd_cholesky_given(f, j, i) - rest) / 2;
    for (size_t k = 0; k < f->rank; k++)
        rest -= a[k] * b[k];
    return rest;
}

RD_FUNCTION bool rd_cholesky_fail(rd_cholesky *f, size_t i, size_t j, const char *rule)
{
    f->culprit = i * f->dims + j;
    f->rule = rule;
    return false;
}

RD_FUNCTION bool rd_cholesky_tolerates(const rd_cholesky *f, size_t i, size_t j, double error)
{
    double lenient = RD_OWN_TOLERANCE * f->elements[i].stddev * f->elements[j].stddev +
                     RD_SCALE_TOLERANCE * f->largest_variance;
    return rd_abs(error) <= (f->lenient ? lenient : RD_STRICT_TOLERANCE);
}

RD_FUNCTION bool rd_cholesky_fits(rd_cholesky *f, size_t i, size_t j, double error)
{
    return rd_cholesky_tolerates(f, i, j, error) ||
           rd_cholesky_fail(f, i, j,
                            "the matrix must be positive semi-definite, and the other elements "
                            "rule this one out");
}

/* A singular matrix that was stored with few digits has pivots of mere noise, and dividing by those
 * magnifies the rest of the noise. The second try leaves them out, and the third is lenient. Each
 * try defines the bytes of the matrices that it is the first to accept. */
RD_FUNCTION void rd_cholesky_start_try(rd_cholesky *f)
{
    f->negligible = ++f->tries == 1 ? (double)f->dims * RD_POW2(-50) : RD_STRICT_TOLERANCE;
    f->lenient = f->tries == 3;
    f->row = f->rank = 0;
    for (size_t i = 0; i < f->dims; i++)
        f->largest_variance = rd_max(f->largest_variance, f->cov[i * f->dims + i]);
}

RD_FUNCTION bool rd_cholesky_read_row(rd_cholesky *f, size_t i)
{
    double variance = f->cov[i * f->dims + i], stddev = rd_sqrt(rd_max(variance, 0));
    rd_cholesky_element strict = {stddev, stddev, (double)(variance > 0), 0};
    rd_cholesky_element lenient = {stddev, 1, variance, 0};
    f->elements[i] = f->lenient ? lenient : strict;
    memset(rd_cholesky_row(f, i), 0, f->dims * sizeof(double));
    if (variance < 0 && !(f->lenient && rd_cholesky_tolerates(f, i, i, variance)))
        return rd_cholesky_fail(f, i, i, "a variance must not be negative");
    for (size_t j = 0; j < i; j++)
        if (!rd_cholesky_tolerates(f, i, j,
                                   rd_cholesky_given(f, i, j) - rd_cholesky_given(f, j, i)))
            return rd_cholesky_fail(f, i, j, "the matrix must be symmetric");
    return true;
}

/* The element with the most left unexplained, of those that have more than a negligible share of
 * their variance left; dims if there is none. */
RD_FUNCTION size_t rd_cholesky_pivot(const rd_cholesky *f)
{
    size_t pivot = f->dims;
    double most = 0;
    for (size_t i = 0; i < f->dims; i++) {
        double left = f->elements[i].unexplained;
        if (left > most && left > f->negligible * (f->lenient ? f->cov[i * f->dims + i] : 1)) {
            most = left;
            pivot = i;
        }
    }
    return pivot;
}

RD_FUNCTION bool rd_cholesky_add_column(rd_cholesky *f, size_t pivot)
{
    double root = rd_sqrt(f->elements[pivot].unexplained);
    rd_cholesky_row(f, pivot)[f->rank] = root;
    f->elements[pivot].unexplained = 0;
    f->elements[pivot].terms = f->rank + 1;
    for (size_t i = 0; i < f->dims; i++) {
        if (f->elements[i].terms)
            continue;
        double entry = rd_cholesky_residual(f, i, pivot) / root;
        /* Only noise makes an entry larger than its pivot, and it must not be magnified. */
        if (f->lenient && !(rd_abs(entry) <= root)) {
            if (!rd_cholesky_fits(f, i, pivot, (rd_abs(entry) - root) * root))
                return false;
            entry = entry < 0 ? -root : root;
        }
        rd_cholesky_row(f, i)[f->rank] = entry;
        f->elements[i].unexplained -= entry * entry;
    }
    f->rank++;
    return true;
}

/* The elements that never became pivots must follow from those that did. */
RD_FUNCTION bool rd_cholesky_verify_row(rd_cholesky *f, size_t i)
{
    for (size_t j = 0; j <= i && !f->elements[i].terms; j++)
        if (!f->elements[j].terms && !rd_cholesky_fits(f, i, j, rd_cholesky_residual(f, i, j)))
            return false;
    return true;
}

RD_FUNCTION void rd_cholesky_scale_row(rd_cholesky *f, size_t i)
{
    if (!f->elements[i].terms)
        f->elements[i].terms = f->rank ? f->rank : 1;
    for (size_t k = 0; k < f->rank; k++)
        rd_cholesky_row(f, i)[k] *= f->elements[i].unit;
}

/* Call it until the stage is DONE, when the factor and each element's terms are set, or FAILED. */
RD_FUNCTION void rd_cholesky_step(rd_cholesky *f)
{
    size_t next = f->stage == RD_CHOLESKY_FACTOR ? rd_cholesky_pivot(f) : f->row++;
    bool holds = true;
    if (f->stage == RD_CHOLESKY_START) {
        rd_cholesky_start_try(f);
        f->stage = RD_CHOLESKY_READ;
    } else if (next == f->dims) {
        f->stage = (rd_cholesky_stage)(f->stage + 1);
        f->row = 0;
    } else if (f->stage == RD_CHOLESKY_READ) {
        holds = rd_cholesky_read_row(f, next);
    } else if (f->stage == RD_CHOLESKY_FACTOR) {
        holds = rd_cholesky_add_column(f, next);
    } else if (f->stage == RD_CHOLESKY_VERIFY) {
        holds = rd_cholesky_verify_row(f, next);
    } else {
        rd_cholesky_scale_row(f, next);
    }
    if (!holds)
        f->stage = f->lenient ? RD_CHOLESKY_FAILED : RD_CHOLESKY_START;
}

#endif
