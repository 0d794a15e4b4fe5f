/* The counting samplers against MPFR: errors far too small for a statistical test to see.
 * An argument multiplies the number of points. */
#include "tests/core/distributions/plans.h"
#include "tests/support/unit.h"

#include <randd/sample/distributions/binomial.h>
#include <randd/sample/distributions/negative_binomial.h>
#include <randd/sample/distributions/poisson.h>

#include <stdio.h>
#include <stdlib.h>

#include <mpfr.h>

#define ROUND MPFR_RNDN

static long points = 300;
static mpfr_t sum, term, spare;

typedef struct {
    const char *name;
    double n, p; /* Poisson has only n, its mean */
} count_law;

static void expect_within(double worst, double bound)
{
    printf("%.3g ", worst);
    CU_ASSERT(worst <= bound);
}

/* Unlike fmax, this does not pass over a NaN. */
static double worse(double worst, double error)
{
    return isnan(error) ? INFINITY : fmax(worst, error);
}

/* sum += sign * log Gamma(a + b) */
static void add_log_gamma(double sign, double a, double b)
{
    mpfr_set_d(term, a, ROUND);
    mpfr_add_d(term, term, b, ROUND);
    mpfr_lngamma(term, term, ROUND);
    mpfr_mul_d(term, term, sign, ROUND);
    mpfr_add(sum, sum, term, ROUND);
}

/* sum += times * log(a + b) */
static void add_log(double times, double a, double b)
{
    if (times == 0)
        return;
    mpfr_set_d(term, a, ROUND);
    mpfr_add_d(term, term, b, ROUND);
    mpfr_log(term, term, ROUND);
    mpfr_mul_d(term, term, times, ROUND);
    mpfr_add(sum, sum, term, ROUND);
}

static double log_probability(const count_law *law, double k)
{
    mpfr_set_ui(sum, 0, ROUND);
    add_log_gamma(-1, k, 1);
    if (strcmp(law->name, "poisson") == 0) {
        add_log(k, law->n, 0);
        mpfr_sub_d(sum, sum, law->n, ROUND);
    } else if (strcmp(law->name, "binomial") == 0) {
        if (k > law->n)
            return -INFINITY;
        add_log_gamma(1, law->n, 1);
        add_log_gamma(-1, law->n - k, 1);
        add_log(k, law->p, 0);
        add_log(law->n - k, 1, -law->p);
    } else {
        add_log_gamma(1, law->n, k);
        add_log_gamma(-1, law->n, 0);
        add_log(law->n, law->p, 0);
        add_log(k, 1, -law->p);
    }
    return mpfr_get_d(sum, ROUND);
}

static void stirling_error(void)
{
    double worst = 0;
    for (long i = 0; i < 10 * points; i++) {
        double x = i < 20 ? (double)i + 1 : random_size(1, i % 4 ? 100 : 1e50);
        mpfr_const_pi(sum, ROUND);
        mpfr_mul_ui(sum, sum, 2, ROUND);
        mpfr_log(sum, sum, ROUND);
        mpfr_div_si(sum, sum, -2, ROUND);
        add_log_gamma(1, x, 0);
        add_log(-x, x, 0);
        add_log(0.5, x, 0);
        mpfr_add_d(sum, sum, x, ROUND);
        worst = worse(worst, fabs(rd_stirling_error(x) - mpfr_get_d(sum, ROUND)));
    }
    expect_within(worst, 1e-13);
}

static void deviance(void)
{
    double worst = 0;
    for (long i = 0; i < 20 * points; i++) {
        double mean = random_size(1e-12, 1e16);
        double x = mean * (i % 2 ? random_size(0.01, 100)
                                 : 1 + (random_fraction() - 0.5) * random_size(1e-12, 1));
        rd_deviance got = rd_deviance_of(x, x - mean, 1 / mean);
        mpfr_set_d(spare, x, ROUND);
        mpfr_div_d(spare, spare, mean, ROUND);
        mpfr_log(spare, spare, ROUND);
        mpfr_mul_d(sum, spare, x, ROUND);
        mpfr_add_d(sum, sum, mean, ROUND);
        mpfr_sub_d(sum, sum, x, ROUND);
        if (x == mean)
            continue;
        worst = worse(worst, fabs(got.log_ratio / mpfr_get_d(spare, ROUND) - 1));
        worst = worse(worst, fabs(got.value / mpfr_get_d(sum, ROUND) - 1));
    }
    expect_within(worst, 1e-14);
    CU_ASSERT(rd_deviance_of(0, -3, 1.0 / 3).value == 3);
}

/* False if the law is refused or has a sampler of the other kind. */
static bool plan_for(rd_plan *plan, const count_law *law, rd_variant_kind kind)
{
    bool poisson = strcmp(law->name, "poisson") == 0;
    randd_param params[] = {real_param(poisson ? "lambda" : "n", law->n), real_param("p", law->p)};
    return make_plan(plan, law->name, "i64", params, poisson ? 1 : 2) &&
           rd_plan_variant(plan)->kind == kind;
}

static double hat_height(const rd_hat *hat, double k)
{
    if (k >= hat->right.start)
        return hat->right.height - (k - hat->right.start) * hat->right.fall;
    if (k <= hat->left.start)
        return hat->left.height - (hat->left.start - k) * hat->left.fall;
    return hat->peak;
}

/* How far a tail's share of the proposals is from the sum of its heights. */
static double share_error(const rd_hat *hat, const rd_hat_tail *tail)
{
    if (tail->start < 0)
        return tail->share;
    double area = exp(tail->height - hat->peak) / -expm1(-tail->fall);
    return fabs(tail->share * hat->area / area - 1) + fabs(tail->share * tail->inverse_share - 1);
}

/* Where the hat is tightest, and then anywhere in the law's reach. */
static double count_to_try(const rd_hat *hat, double variance, int index)
{
    double distance = floor(sqrt(2 * variance)) + 1;
    const double places[] = {hat->mode, hat->left.start, hat->right.start, hat->mode + distance,
                             hat->mode - fmin(distance, floor(hat->mode / 2))};
    if (index < 15)
        return places[index / 3] + index % 3 - 1;
    return floor(hat->mode + distance * (random_fraction() - 0.5) * 12);
}

typedef struct {
    double weight_error, excess, share_error, rejection;
    long laws;
} findings;

typedef union {
    rd_poisson_constants poisson;
    rd_binomial_constants binomial;
    rd_negative_binomial_constants negative_binomial;
} any_constants;

static double poisson_log_weight(const any_constants *c, double k)
{
    return rd_poisson_log_weight(&c->poisson, k);
}

static double binomial_log_weight(const any_constants *c, double k)
{
    return rd_binomial_log_weight(&c->binomial, k);
}

static double negative_binomial_log_weight(const any_constants *c, double k)
{
    return rd_negative_binomial_log_weight(&c->negative_binomial, k);
}

static void examine_hat(const count_law *law, double variance,
                        double (*log_weight)(const any_constants *, double), findings *found)
{
    rd_plan plan;
    if (!plan_for(&plan, law, RD_REJECTING))
        return;
    any_constants c;
    memcpy(&c, plan.constants.bytes, sizeof c);
    /* All three begin with an inversion and a hat. */
    rd_hat hat = c.poisson.hat;
    double at_mode = log_probability(law, hat.mode);
    for (int i = 0; i < 20; i++) {
        double k = count_to_try(&hat, variance, i);
        double exact = k < 0 ? -INFINITY : log_probability(law, k) - at_mode;
        if (exact < -40)
            continue;
        double ours = log_weight(&c, k) - hat.peak;
        found->weight_error = worse(found->weight_error, fabs(ours - exact));
        found->excess = worse(found->excess, exact - (hat_height(&hat, k) - hat.peak));
    }
    double flat = (hat.right.start - hat.left.start - 1) / hat.area;
    found->share_error =
        worse(found->share_error, share_error(&hat, &hat.left) + share_error(&hat, &hat.right) +
                                      fabs(hat.left.share + flat + hat.right.share - 1));
    found->rejection = worse(found->rejection, 1 - exp(-at_mode) / hat.area);
    found->laws++;
}

static void expect_exact(const findings *found)
{
    CU_ASSERT(found->laws > points / 4);
    expect_within(found->weight_error, 1e-12);
    expect_within(found->excess, 1e-12);
    expect_within(found->share_error, 1e-14);
    expect_within(found->rejection, 0.25);
}

static void poisson_hat(void)
{
    findings found = {0};
    for (long i = 0; i < points; i++) {
        double mean = i < 2 ? (i ? 1e15 : 15) : random_size(15, i % 2 ? 1e3 : 1e15);
        examine_hat(&(count_law){"poisson", mean, 0}, mean, poisson_log_weight, &found);
    }
    expect_exact(&found);
}

static void binomial_hat(void)
{
    findings found = {0};
    for (long i = 0; i < points; i++) {
        double n = floor(i < 2 ? (i ? 1e15 : 30) : random_size(30, i % 2 ? 1e3 : 1e15));
        double p = i < 2 ? 0.5 : random_size(15 / n, 0.5);
        examine_hat(&(count_law){"binomial", n, p}, n * p * (1 - p), binomial_log_weight, &found);
    }
    expect_exact(&found);
}

static void negative_binomial_hat(void)
{
    findings found = {0};
    for (long i = 0; i < 2 * points; i++) {
        const double sizes[] = {1, 1 + random_size(1e-15, 1), random_size(1, 30),
                                random_size(1, 1e15), random_size(1, 1e15)};
        double n = sizes[i % 5], small = random_size(i % 3 ? 1e-12 : 0.01, 1);
        double p = i % 5 == 4 ? 1 - small : small;
        examine_hat(&(count_law){"negative-binomial", n, p}, n * (1 - p) / (p * p),
                    negative_binomial_log_weight, &found);
    }
    expect_exact(&found);
}

static void inversion_tables(void)
{
    const count_law laws[] = {
        {"poisson", 2e-19, 0},
        {"poisson", 0.5, 0},
        {"poisson", 14.999999, 0},
        {"binomial", 1, 1e-10},
        {"binomial", 29, 0.5},
        {"binomial", 1e15, 1.4999e-14},
        {"negative-binomial", 1e-9, 0.75},
        {"negative-binomial", 20.999, 0.75},
        {"negative-binomial", 1e12, 1 - 6.99e-12},
    };
    double worst = 0, lost = 0;
    for (size_t i = 0; i < sizeof laws / sizeof *laws; i++) {
        rd_plan plan;
        rd_inversion inversion;
        CU_ASSERT_FATAL(plan_for(&plan, &laws[i], RD_DIRECT));
        memcpy(&inversion, plan.constants.bytes, sizeof inversion);
        double above = 0;
        for (int k = 2 * RD_LONG_TAIL; k >= 0; k--) {
            above += exp(log_probability(&laws[i], k + 1));
            if (k == RD_LONG_TAIL - 1)
                lost = worse(lost, above);
            if (k < RD_LONG_TAIL)
                worst = worse(worst, fabs(inversion.above[k] - above) / (above + 1e-7));
        }
    }
    expect_within(worst, 1e-13);
    expect_within(lost, 0x1p-65);
}

static void fine_uniform(void)
{
    bool right = true;
    for (long i = 0; i < 10 * points; i++) {
        uint64_t n = i < 2 ? (uint64_t)-i : (uint64_t)random_size(1, 0x1.fp63) ^ (uint64_t)i;
        const uint32_t words[] = {(uint32_t)n, (uint32_t)(n >> 32) - (uint32_t)n};
        mpfr_set_d(sum, (double)(n >> 32) * 0x1p-32, ROUND);
        mpfr_add_d(sum, sum, (words[0] + 0.5) * 0x1p-64, ROUND);
        right &= rd_uniform_fine(words) == mpfr_get_d(sum, ROUND);
    }
    CU_ASSERT(right);
}

int main(int argc, char **argv)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(stirling_error),        UNIT_TEST(deviance),
        UNIT_TEST(poisson_hat),           UNIT_TEST(binomial_hat),
        UNIT_TEST(negative_binomial_hat), UNIT_TEST(inversion_tables),
        UNIT_TEST(fine_uniform),          CU_TEST_INFO_NULL,
    };
    if (argc > 1)
        points *= strtol(argv[1], NULL, 10);
    mpfr_inits2(256, sum, term, spare, (mpfr_ptr)0);
    int status = unit_run("count_laws", tests);
    mpfr_clears(sum, term, spare, (mpfr_ptr)0);
    mpfr_free_cache();
    return status;
}
