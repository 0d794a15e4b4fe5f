/* Gamma variates over their sum. If any alpha is below 1 they are kept as logarithms, since all of
 * them could underflow. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_DIRICHLET_H
#define RD_SAMPLE_DISTRIBUTIONS_DIRICHLET_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/gamma.h>

enum {
    RD_DIRICHLET_PLAIN,
    RD_DIRICHLET_FLAT, /* every alpha is 1, so the gamma variates are exponentials */
    RD_DIRICHLET_LOGGED
};

#define RD_MAX_ALPHA 1e15

typedef struct {
    const rd_gamma_shape *shapes; /* an even number of them */
    uint32_t dims;
} rd_dirichlet_constants;

RD_FUNCTION rd_choice rd_dirichlet_setup(rd_dirichlet_constants *c, rd_inputs in)
{
    rd_choice choice = rd_choose(RD_DIRICHLET_PLAIN);
    choice.dims = c->dims = (uint32_t)in.arguments[0].length;
    choice.table_bytes = (c->dims + c->dims % 2) * sizeof(rd_gamma_shape);
    return choice;
}

RD_FUNCTION rd_choice rd_dirichlet_tabulate(rd_inputs in, void *table, void *scratch)
{
    (void)scratch;
    const double *alpha = in.arguments[0].array;
    size_t dims = in.arguments[0].length;
    rd_gamma_shape *shapes = (rd_gamma_shape *)table;
    double least = RD_MAX_ALPHA, greatest = 0;
    for (size_t i = 0; i < dims; i++) {
        if (alpha[i] > 0 && alpha[i] < 1e-300)
            return rd_refuse_element("alpha", i, "it must be 0 or at least 1e-300");
        shapes[i] = rd_gamma_shape_of(alpha[i]);
        least = rd_min(least, alpha[i]);
        greatest = rd_max(greatest, alpha[i]);
    }
    if (greatest == 0)
        return rd_refuse("alpha", "the elements must not all be 0");
    /* The spare shape is one that never rejects. */
    if (dims % 2)
        shapes[dims] = rd_gamma_shape_of(RD_MAX_ALPHA);
    return rd_choose(least < 1       ? RD_DIRICHLET_LOGGED
                     : greatest == 1 ? RD_DIRICHLET_FLAT
                                     : RD_DIRICHLET_PLAIN);
}

RD_INLINE rd_result rd_dirichlet_attempt(const rd_dirichlet_constants *c, rd_attempt a)
{
    const double log_of_zero = -1e307; /* it leaves differences finite */
    const rd_gamma_shape *pair = c->shapes + 2 * (size_t)a.group;
    double x[2];
    bool accepted = true;
    if (a.variant == RD_DIRICHLET_FLAT)
        rd_exponential_pair(a.w, x);
    else
        accepted = rd_gamma_attempt_two(&pair[0], &pair[1], a.w, rd_may_branch(a), x);
    if (a.variant == RD_DIRICHLET_LOGGED) {
        x[0] = rd_max(rd_log(x[0]) + rd_gamma_log_boost(&pair[0], a.w + 4), log_of_zero);
        x[1] = rd_max(rd_log(x[1]) + rd_gamma_log_boost(&pair[1], a.w + 6), log_of_zero);
    }
    return rd_accept_if(accepted, rd_real_pair(x[0], x[1]));
}

RD_INLINE rd_result rd_dirichlet_fallback(const rd_dirichlet_constants *c, uint32_t variant)
{
    (void)c, (void)variant;
    return rd_real_pair(1, 1);
}

RD_INLINE uint32_t rd_dirichlet_terms(const rd_dirichlet_constants *c, uint32_t j)
{
    return j == 0 ? c->dims : 0;
}

/* Of logarithms, the sum is that of exp(raw - peak), where peak is the largest so far. */
RD_INLINE rd_fold rd_dirichlet_fold(const rd_dirichlet_constants *c, rd_term term, rd_fold so_far)
{
    (void)c;
    if (term.variant != RD_DIRICHLET_LOGGED) {
        so_far.sum += term.raw;
        return so_far;
    }
    double peak = rd_select(term.i == 0, term.raw, so_far.peak);
    double ratio = rd_exp(-rd_abs(term.raw - peak));
    so_far.sum = rd_select(term.raw > peak, rd_fma(so_far.sum, ratio, 1), so_far.sum + ratio);
    so_far.peak = rd_max(term.raw, peak);
    return so_far;
}

RD_INLINE double rd_dirichlet_finish(const rd_dirichlet_constants *c, rd_term term, rd_fold fold)
{
    (void)c;
    return (term.variant == RD_DIRICHLET_LOGGED ? rd_exp(term.raw - fold.peak) : term.raw) /
           fold.sum;
}

RD_INLINE rd_reach rd_dirichlet_reach(const rd_argument *a)
{
    (void)a;
    return rd_reach_of(0, 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_dirichlet_distribution = {
    .name = "dirichlet",
    .summary = "Vectors of shares that add up to 1, with means in proportion to alpha.",
    .reach = "Each element's tails to probability 1e-15. With small alphas, elements round to 0 "
             "and 1." RD_SPREAD_SPACING,
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "alpha",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, RD_MAX_ALPHA},
                    .max_length = RD_MAX_DIMS,
                    .condition = "each 0 or at least 1e-300, and not all 0"}},
    .is_vector = true,
    .variants = {[RD_DIRICHLET_PLAIN] = {.kind = RD_VECTOR, .words = 4, .elements = 2},
                 [RD_DIRICHLET_FLAT] = {.kind = RD_VECTOR, .words = 4, .elements = 2},
                 [RD_DIRICHLET_LOGGED] = {.kind = RD_VECTOR, .words = 8, .elements = 2}},
    .tabulate = rd_dirichlet_tabulate,
};
#endif

#endif
