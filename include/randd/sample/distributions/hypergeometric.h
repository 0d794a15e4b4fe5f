/* Hypergeometric counts. Good or bad, and drawn or left, divide the items into four cells. This
 * samples the cell with the least mean: by inversion if it stays small, else by rejection. Neither
 * set-up takes a logarithm, since a multivariate value pays one for each element. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_HYPERGEOMETRIC_H
#define RD_SAMPLE_DISTRIBUTIONS_HYPERGEOMETRIC_H

#include <randd/sample/common/transformed.h>
#include <randd/sample/math/saddle.h>
#include <randd/sample/math/uniform.h>

enum {
    RD_HYPERGEOMETRIC_SHORT,
    RD_HYPERGEOMETRIC_LONG,
    RD_HYPERGEOMETRIC_HAT
};

/* The greatest counts that the first two give. */
#define RD_SHORT_CELL 12
#define RD_LONG_CELL 32

/* Below this mean, a count passes RD_LONG_CELL less often than 2^-65. */
#define RD_SMALL_CELL_MEAN 3.5

/* With k in the first cell, the others hold fewer - k, more - k and rest + k. */
typedef struct {
    double fewer, more, rest;
} rd_cells;

/* P(count > k) is above[k] / total. */
typedef struct {
    double total, above[RD_LONG_CELL];
} rd_cell_tails;

typedef struct {
    double total, inverse_total;
    double product, product_rest; /* the first mean times total, and what rounding took from it */
    double inverse_means[4];
    rd_transformed_hat shape;
} rd_cell_hat;

typedef struct {
    rd_cells cells;
    uint64_t base, flip; /* the value is base + (count ^ flip) */
    rd_cell_tails tails;
    rd_cell_hat hat;
} rd_hypergeometric_constants;

/* P(k + 1) / P(k) is rises[k] / fall. Horner's rule sums from the far end, so small tails keep
 * their precision, and a common denominator spares the divisions. */
RD_INLINE void rd_cell_tails_of(rd_cells cells, int length, rd_cell_tails *tails)
{
    double scale = 1 / (cells.more + cells.rest + 1); /* against overflow */
    double more = rd_mul(cells.more, scale), rest = rd_mul(cells.rest, scale);
    double rises[RD_LONG_CELL], falls = 1, sum = 1, risen = 1;
    RD_UNROLL_LONG
    for (int k = RD_LONG_CELL - 1; k >= 0; k--) {
        if (k >= length)
            continue;
        tails->above[k] = sum;
        rises[k] = rd_mul(cells.fewer - k, rd_fma(-k, scale, more));
        falls = rd_mul(falls, rd_mul(k + 1, rd_fma(k + 1, scale, rest)));
        sum = rd_fma(rises[k], sum, falls);
    }
    tails->total = sum;
    RD_UNROLL
    for (int k = 0; k < length; k++) {
        risen = rd_mul(risen, rises[k]);
        tails->above[k] = rd_mul(tails->above[k], risen);
    }
}

RD_INLINE uint64_t rd_cell_invert(const rd_hypergeometric_constants *c, rd_attempt a, int length)
{
    rd_cell_tails own;
    if (a.single)
        rd_cell_tails_of(c->cells, length, &own);
    const rd_cell_tails *tails = a.single ? &own : &c->tails;
    double target = rd_mul(rd_uniform_fine(a.w), tails->total);
    uint64_t count = 0;
    RD_UNROLL
    for (int k = 0; k < length; k++)
        count += (uint64_t)(target < tails->above[k]);
    return count;
}

/* Its s is at least 1.7. */
RD_INLINE rd_cell_hat rd_cell_hat_of(rd_cells cells)
{
    double row = cells.fewer + 1, other_row = cells.more + cells.rest + 1;
    double column = cells.more + 1, other_column = cells.fewer + cells.rest + 1;
    rd_cell_hat hat;
    hat.total = row + other_row;
    hat.inverse_total = 1 / hat.total;
    hat.product = rd_mul(row, column);
    hat.product_rest = rd_fma(row, column, -hat.product);
    double opposite = rd_mul(other_row, other_column);
    double margins = rd_mul(rd_mul(hat.product, opposite), hat.inverse_total);
    double inverse = 1 / margins;
    hat.inverse_means[0] = rd_mul(opposite, inverse);
    hat.inverse_means[1] = rd_mul(rd_mul(other_row, column), inverse);
    hat.inverse_means[2] = rd_mul(rd_mul(row, other_column), inverse);
    hat.inverse_means[3] = rd_mul(hat.product, inverse);
    hat.shape = rd_transformed_hat_of(rd_mul(hat.product, hat.inverse_total),
                                      rd_mul(rd_sqrt(margins), hat.inverse_total));
    return hat;
}

/* The cells as four Poisson counts with fixed margins. */
RD_INLINE double rd_cell_log_weight(rd_cells cells, const rd_cell_hat *hat, double k)
{
    double excess =
        rd_mul(rd_fma(k + 0.5, hat->total, -hat->product) - hat->product_rest, hat->inverse_total);
    const double *inverse = hat->inverse_means;
    return (rd_poisson_term(k + 1, 0.5 + excess, inverse[0]) +
            rd_poisson_term((cells.fewer + 1) - k, 0.5 - excess, inverse[1])) +
           (rd_poisson_term((cells.more + 1) - k, 0.5 - excess, inverse[2]) +
            rd_poisson_term((cells.rest + 1) + k, 0.5 + excess, inverse[3]));
}

RD_INLINE rd_result rd_cell_attempt(rd_cells cells, const rd_cell_hat *hat, const uint32_t *w)
{
    const rd_proposal proposal = rd_transformed_propose(&hat->shape, w);
    const double k = proposal.count;
    bool possible = rd_min(k, cells.fewer - k) >= 0;
    bool likely = rd_cell_log_weight(cells, hat, k) > proposal.threshold;
    return rd_accept_if(possible & likely, rd_count(k));
}

RD_INLINE rd_choice rd_hypergeometric_setup(rd_hypergeometric_constants *c, rd_inputs in)
{
    double good = in.arguments[0].real, bad = in.arguments[1].real, drawn = in.arguments[2].real;
    double total = good + bad, left = total - drawn;
    double kind = rd_min(good, bad), side = rd_min(drawn, left);
    double product = rd_mul(kind, side);
    c->cells.fewer = rd_min(kind, side);
    c->cells.more = rd_max(kind, side);
    c->cells.rest = total - kind - side;
    /* The first cell holds bad items if they are fewer, and those left if they are fewer. */
    double base = rd_select(bad < good, rd_select(left < drawn, drawn - bad, drawn),
                            rd_select(left < drawn, good, 0));
    c->flip = (0 - (uint64_t)(bad < good)) ^ (0 - (uint64_t)(left < drawn));
    c->base = rd_count(base).integer[0] - c->flip;
    c->hat = rd_cell_hat_of(c->cells);

    /* The greatest count that can come. */
    double last = rd_min(c->cells.fewer, rd_select(product < rd_mul(total, RD_SMALL_CELL_MEAN),
                                                   RD_LONG_CELL, total));
    uint32_t variant = (uint32_t)(last > RD_SHORT_CELL) + (uint32_t)(last > RD_LONG_CELL);
    /* Each is positive where its rule is broken. With more branches, gcc would not vectorise. */
    double overflow =
        rd_min(rd_min(good, drawn) - (in.dtype == RD_I32 ? RD_I32_MAX : RD_LARGEST_COUNT),
               rd_fma(total, -RD_LARGEST_MEAN_I32, rd_mul(good, drawn)));
    double rarity = rd_min(product, rd_fma(total, in.coarse ? RD_POW2(-32) : 0, -product));
    if (rd_max(-left, rd_max(overflow, rarity)) > 0)
        return rd_refuse("nsample",
                         left < 0 ? "it must be at most ngood + nbad"
                         : overflow > 0
                             ? "in i32, it or ngood must be below 2^31, or the mean at most 2.14e9"
                             : RD_RARE_RULE("the mean's distance from each end of the support"));
    if (!in.single && variant == RD_HYPERGEOMETRIC_SHORT)
        rd_cell_tails_of(c->cells, RD_SHORT_CELL, &c->tails);
    if (!in.single && variant == RD_HYPERGEOMETRIC_LONG)
        rd_cell_tails_of(c->cells, RD_LONG_CELL, &c->tails);
    return rd_choose(variant);
}

RD_INLINE rd_result rd_hypergeometric_attempt(const rd_hypergeometric_constants *c, rd_attempt a)
{
    rd_result result;
    if (a.variant == RD_HYPERGEOMETRIC_SHORT)
        result = rd_integer(rd_cell_invert(c, a, RD_SHORT_CELL));
    else if (a.variant == RD_HYPERGEOMETRIC_LONG)
        result = rd_integer(rd_cell_invert(c, a, RD_LONG_CELL));
    else
        result = rd_cell_attempt(c->cells, &c->hat, a.w);
    result.integer[0] = c->base + (result.integer[0] ^ c->flip);
    return result;
}

RD_INLINE rd_result rd_hypergeometric_fallback(const rd_hypergeometric_constants *c,
                                               uint32_t variant)
{
    (void)variant;
    return rd_integer(c->base + (rd_count(c->hat.shape.whole).integer[0] ^ c->flip));
}

/* Drawing with replacement has the longer tails. */
RD_INLINE rd_reach rd_hypergeometric_reach(const rd_argument *a)
{
    double share = a[0].real / rd_max(a[0].real + a[1].real, 1), mean = rd_mul(a[2].real, share);
    double greatest = rd_greatest_count(mean, rd_mul(mean, 1 - share));
    return rd_reach_of(0, rd_min(rd_min(a[0].real, a[2].real), greatest));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_hypergeometric_distribution = {
    .name = "hypergeometric",
    .summary = "The number of good items among nsample that are drawn, without replacement, from "
               "ngood good and nbad bad ones.",
    .reach = "Both tails to a probability of 2^-52. With mrg32k3a, to 2^-32.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters =
        {{.name = "ngood", .type = RD_INTEGER, .required = true, .bounds = {0, RD_LARGEST_COUNT}},
         {.name = "nbad", .type = RD_INTEGER, .required = true, .bounds = {0, RD_LARGEST_COUNT}},
         {.name = "nsample",
          .type = RD_INTEGER,
          .required = true,
          .bounds = {0, RD_LARGEST_COUNT},
          .condition = "at most ngood + nbad; in i32, it or ngood below 2^31, or the mean at most "
                       "2.14e9; with mrg32k3a, the mean's distance from each end of the support 0 "
                       "or at least 2^-32"}},
    .variants = {[RD_HYPERGEOMETRIC_SHORT] = {.words = 4, .elements = 1},
                 [RD_HYPERGEOMETRIC_LONG] = {.words = 4, .elements = 1},
                 [RD_HYPERGEOMETRIC_HAT] = {.kind = RD_REJECTING, .words = 4, .elements = 1}},
};
#endif

#endif
