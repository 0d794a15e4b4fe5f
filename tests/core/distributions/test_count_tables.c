/* Thresholds, alias tables and Cholesky factors, to a precision that no sample could show. */
#include "core/cpu/generate.h"
#include "tests/core/distributions/plans.h"
#include "tests/support/unit.h"

#include <stdlib.h>

__extension__ typedef unsigned __int128 wide_integer;

/* The first value of a draw whose words join, by docs/streams.md, to n and n. */
static uint64_t value_at(const rd_plan *plan, uint64_t n)
{
    uint32_t low = (uint32_t)n, high = (uint32_t)(n >> 32) - low;
    const uint32_t words[] = {low, high, low, high};
    uint64_t values[2];
    rd_error error;
    CU_ASSERT(rd_generate_from_words(plan, RD_ISA_PORTABLE, words, 1, values, &error) == RANDD_OK);
    return values[0];
}

static void bernoulli_resolves_1e_15(void)
{
    rd_plan plan;
    randd_param p = real_param("p", 1e-15); /* 18446.74 / 2^64 */
    CU_ASSERT_FATAL(make_plan(&plan, "bernoulli", "i64", &p, 1));
    CU_ASSERT(value_at(&plan, 18446) == 1 && value_at(&plan, 18447) == 0);
    for (int certain = 0; certain < 2; certain++) {
        p.value.real = certain;
        CU_ASSERT_FATAL(make_plan(&plan, "bernoulli", "i64", &p, 1));
        CU_ASSERT(value_at(&plan, 0) == (uint64_t)certain);
        CU_ASSERT(value_at(&plan, UINT64_MAX) == (uint64_t)certain);
    }
}

static void integers_are_the_upper_half_of_the_product(void)
{
    int retried = 0;
    for (int i = 0; i < 2000; i++) {
        uint64_t span = (uint64_t)random_size(1, 0x1.fp63) | (uint64_t)i % 2;
        uint64_t n = (uint64_t)(random_fraction() * 0x1p64) ^ (uint64_t)i;
        rd_plan plan;
        randd_param high = {"high", RANDD_PARAM_UINT, {.unsigned_integer = span}, 0};
        CU_ASSERT_FATAL(make_plan(&plan, "integers", "u64", &high, 1));
        wide_integer product = (wide_integer)n * span;
        bool passes = span <= 1ULL << 32 || (uint64_t)product >= ((wide_integer)1 << 64) % span;
        CU_ASSERT((value_at(&plan, n) == product >> 64) == passes);
        retried += !passes;
    }
    CU_ASSERT(retried > 10);
}

static void check_alias_table(const double *weights, size_t length)
{
    rd_plan plan;
    randd_param param = array_param("weights", weights, length);
    CU_ASSERT_FATAL(make_plan(&plan, "categorical", "i64", &param, 1));
    const uint64_t *table = plan.table;
    size_t columns = plan.choice.table_bytes / sizeof *table;
    uint64_t *drawn = calloc(columns, sizeof *drawn); /* of 2^63 */
    if (!drawn)
        abort();
    long double total = 0;
    for (size_t i = 0; i < columns; i++) {
        uint64_t own = table[i] / columns / 2;
        drawn[i] += own;
        drawn[table[i] % columns] += (1ULL << 63) / columns - own;
        total += i < length ? weights[i] : 0;
    }
    bool right = true;
    for (size_t i = 0; i < columns; i++) {
        long double exact = i < length ? weights[i] / total * 0x1p63 : 0;
        right &= exact == 0 ? drawn[i] == 0 : fabsl(drawn[i] - exact) <= 1 + exact * 0x1p-30;
    }
    CU_ASSERT(right);
    free(drawn);
    rd_plan_release(&plan);
}

static void alias_tables_hold_their_weights(void)
{
    static double weights[1 << 20];
    for (int trial = 0; trial < 300; trial++) {
        size_t length = trial < 3 ? (1U << 20) - (size_t)trial : (size_t)random_size(1, 3000);
        double scale = random_size(1e-150, 1e150);
        for (size_t i = 0; i < length; i++) {
            double uneven = trial % 3 ? random_fraction() : random_size(1e-25, 1);
            weights[i] = i % 5 == 1 ? 0 : scale * (trial % 3 == 1 ? 0.1 : uneven);
        }
        check_alias_table(weights, length);
    }
}

static void a_zero_weight_is_not_drawn_at_the_edge_of_its_column(void)
{
    const double weights[] = {0, 1, 0};
    rd_plan plan;
    randd_param param = array_param("weights", weights, 3);
    CU_ASSERT_FATAL(make_plan(&plan, "categorical", "i64", &param, 1));
    for (uint64_t column = 0; column < 4; column++)
        CU_ASSERT(value_at(&plan, column << 62) == 1 && value_at(&plan, (column << 62) - 1) == 1);
    rd_plan_release(&plan);
}

enum {
    MAX_DIMS = 24
};

static double dot(const double *a, const double *b, size_t length)
{
    double sum = 0;
    for (size_t k = 0; k < length; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Of this rank, and with elements of very different scales. */
static void make_covariance(double *cov, size_t dims, size_t rank)
{
    double root[MAX_DIMS][MAX_DIMS];
    for (size_t i = 0; i < dims; i++) {
        double scale = i % 7 == 3 ? 0 : random_size(1e-70, 1e70);
        for (size_t k = 0; k < rank; k++)
            root[i][k] = scale * (random_fraction() - 0.5);
        for (size_t j = 0; j <= i; j++)
            cov[i * dims + j] = cov[j * dims + i] = dot(root[i], root[j], rank);
    }
}

static void factors_multiply_back_at_every_rank(void)
{
    const double mean[MAX_DIMS] = {0};
    double cov[MAX_DIMS * MAX_DIMS];
    for (size_t dims = 1; dims <= MAX_DIMS; dims++)
        for (size_t rank = 0; rank <= dims; rank++) {
            make_covariance(cov, dims, rank);
            rd_plan plan;
            randd_param params[] = {array_param("mean", mean, dims),
                                    array_param("cov", cov, dims * dims)};
            CU_ASSERT_FATAL(make_plan(&plan, "multivariate-normal", "f64", params, 2));
            bool right = true;
            for (size_t i = 0; i < dims; i++)
                for (size_t j = 0; j < dims; j++) {
                    /* A row is the mean, the number of terms that are used, and the terms. */
                    const double *a = (const double *)plan.table + i * (dims + 2);
                    const double *b = (const double *)plan.table + j * (dims + 2);
                    double error = dot(a + 2, b + 2, (size_t)fmin(a[1], b[1])) - cov[i * dims + j];
                    right &= fabs(error) <= 1e-12 * sqrt(cov[i * dims + i] * cov[j * dims + j]);
                }
            CU_ASSERT(right);
            rd_plan_release(&plan);
        }
}

int main(void)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(bernoulli_resolves_1e_15),
        UNIT_TEST(integers_are_the_upper_half_of_the_product),
        UNIT_TEST(alias_tables_hold_their_weights),
        UNIT_TEST(a_zero_weight_is_not_drawn_at_the_edge_of_its_column),
        UNIT_TEST(factors_multiply_back_at_every_rank),
        CU_TEST_INFO_NULL,
    };
    return unit_run("count_tables", tests);
}
