/* The hypergeometric sampler against MPFR, and its hat against all that it must cover. */
#include "tests/core/distributions/plans.h"
#include "tests/support/unit.h"

#include <randd/sample/distributions/hypergeometric.h>

#include <stdio.h>

#include <mpfr.h>

#define ROUND MPFR_RNDN
#define LEAST_S 1.7

static mpfr_t sum, term;

/* Unlike fmax, this does not pass over a NaN. */
static double worse(double worst, double error)
{
    return isnan(error) ? INFINITY : fmax(worst, error);
}

static void expect_within(double worst, double bound)
{
    printf("%.4g ", worst);
    CU_ASSERT(worst <= bound);
}

static double log_probability(rd_cells cells, double k)
{
    const double a = cells.fewer, b = cells.more, c = cells.rest;
    const double above[] = {a, b, a + c, b + c, 0}, below[] = {k, a - k, b - k, c + k, a + b + c};
    if (k < 0 || k > a)
        return -INFINITY;
    mpfr_set_ui(sum, 0, ROUND);
    for (int i = 0; i < 10; i++) {
        mpfr_set_d(term, (i % 2 ? below : above)[i / 2] + 1, ROUND);
        mpfr_lngamma(term, term, ROUND);
        (i % 2 ? mpfr_sub : mpfr_add)(sum, sum, term, ROUND);
    }
    return mpfr_get_d(sum, ROUND);
}

/* Gives the variant. */
static uint32_t set_up(rd_hypergeometric_constants *c, double good, double total, double drawn)
{
    const rd_argument arguments[] = {{.real = good}, {.real = total - good}, {.real = drawn}};
    return rd_hypergeometric_setup(c, (rd_inputs){.arguments = arguments, .dtype = RD_I64}).variant;
}

static double s_of(const rd_cell_hat *hat)
{
    const double *inverse = hat->inverse_means;
    return 1 / sqrt(inverse[0] + inverse[1] + inverse[2] + inverse[3]);
}

/* At this distance from its centre, which is u (width + tails / (1/2 - u)). */
static double log_height(const rd_transformed_hat *hat, double distance)
{
    double middle = hat->width / 2 + hat->tails + distance;
    double r = 0.5 - distance / (middle + sqrt(middle * middle - 2 * hat->width * distance));
    return log(hat->area / (hat->width + hat->tails / (2 * r * r)));
}

/* The bound that transformed.h states. It peaks within 1/12, and falls from there. */
static double bound(double s, double e)
{
    return (1 + 2 * e) / (24 * s * s) - e * e / (2 * s * s + 2 * e / 3);
}

/* Both curves fall, so each step's far end of the hat is held against its near end of the bound.
 * Past 40 s the bound falls exponentially, and the hat as a square. */
static void the_hat_covers_the_bound(void)
{
    double worst = -INFINITY;
    for (int n = 0; n <= 1000; n++) {
        /* Evenly in 1 / s, in which both are smooth. */
        const double s = LEAST_S * 1000 / (1000.00001 - n), step = s / 2000;
        const rd_transformed_hat hat = rd_transformed_hat_of(0, s);
        for (int i = 0, next = 1; i < 80000; i = next, next += i < 12000 ? 1 : 100) {
            double near = fmax(i * step - 0.5, 1.0 / 12);
            worst = worse(worst, bound(s, near) - log_height(&hat, next * step));
        }
    }
    expect_within(worst, -0.001);
}

static double excess_over_bound(const rd_hypergeometric_constants *c, double k)
{
    double e = fabs(k - c->hat.shape.whole + 0.5 - c->hat.shape.fraction);
    return rd_cell_log_weight(c->cells, &c->hat, k) - bound(s_of(&c->hat), e);
}

/* The least s comes among these. */
static void every_small_urn_is_under_the_bound(void)
{
    double worst = -INFINITY, least = INFINITY;
    for (int total = 2; total <= 400; total++)
        for (int good = 1; good <= total / 2; good++)
            for (int drawn = 1; drawn <= good && drawn <= 50; drawn++) {
                rd_hypergeometric_constants c;
                if (set_up(&c, good, total, drawn) != RD_HYPERGEOMETRIC_HAT)
                    continue;
                least = fmin(least, s_of(&c.hat));
                for (int k = 0; k <= drawn; k++)
                    worst = worse(worst, excess_over_bound(&c, k));
            }
    expect_within(LEAST_S, least);
    expect_within(worst, 0);
}

static void weights_are_exact(void)
{
    double error = 0, excess = -INFINITY, rejection = 0;
    int urns = 0;
    for (int i = 0; i < 600; i++) {
        double total = i ? floor(random_size(66, i % 2 ? 1e4 : 2e15)) : 2e15;
        double good = i ? floor(random_size(sqrt(total), total / 2)) : 1e15;
        double drawn = i ? floor(random_size(total / good, total / 2)) : 1e15;
        rd_hypergeometric_constants c;
        if (set_up(&c, good, total, drawn) != RD_HYPERGEOMETRIC_HAT)
            continue;
        urns++;
        double centre = c.hat.shape.whole, s = s_of(&c.hat);
        double offset =
            rd_cell_log_weight(c.cells, &c.hat, centre) - log_probability(c.cells, centre);
        rejection = worse(rejection, 1 - exp(offset) / c.hat.shape.area);
        for (int n = 0; n < 8; n++) {
            double k = floor(centre + s * (random_fraction() - 0.5) * 18);
            double exact = log_probability(c.cells, k) + offset;
            if (exact < -45)
                continue;
            error = worse(error, fabs(rd_cell_log_weight(c.cells, &c.hat, k) - exact));
            excess = worse(excess, excess_over_bound(&c, k));
        }
    }
    CU_ASSERT(urns > 300);
    expect_within(error, 1e-12);
    /* A huge mean is rounded, by up to 1e-8 s. */
    expect_within(excess, 1e-7);
    expect_within(rejection, 0.4);
}

static void tails_are_exact(void)
{
    /* good, total and drawn */
    const double urns[][3] = {{1, 1e15, 1},     {12, 24, 12},     {13, 26, 13},
                              {32, 64, 32},     {32, 1e15, 32},   {33, 312, 33},
                              {1e15, 2e15, 32}, {1e3, 1e15, 1e3}, {1e8, 1e15, 34999999}};
    double worst = 0, lost = 0;
    for (size_t i = 0; i < sizeof urns / sizeof *urns; i++) {
        rd_hypergeometric_constants c;
        uint32_t variant = set_up(&c, urns[i][0], urns[i][1], urns[i][2]);
        CU_ASSERT_FATAL(variant != RD_HYPERGEOMETRIC_HAT);
        int length = variant == RD_HYPERGEOMETRIC_SHORT ? RD_SHORT_CELL : RD_LONG_CELL;
        double above = 0;
        for (int k = 2 * RD_LONG_CELL; k >= 0; k--) {
            above += exp(log_probability(c.cells, k + 1));
            if (k == length)
                lost = worse(lost, above);
            if (k < length)
                worst =
                    worse(worst, fabs(c.tails.above[k] / c.tails.total - above) - 1e-13 * above);
        }
    }
    expect_within(worst, 0x1p-65);
    expect_within(lost, 0x1p-65);
}

int main(void)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(the_hat_covers_the_bound), UNIT_TEST(every_small_urn_is_under_the_bound),
        UNIT_TEST(weights_are_exact), UNIT_TEST(tails_are_exact), CU_TEST_INFO_NULL};
    mpfr_inits2(128, sum, term, (mpfr_ptr)0);
    int status = unit_run("hypergeometric", tests);
    mpfr_clears(sum, term, (mpfr_ptr)0);
    mpfr_free_cache();
    return status;
}
