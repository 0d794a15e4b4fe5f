/* With a parameter for each value, a small count comes from a search in place of a table. They
 * round differently, so this puts the words on every threshold of the table, and around it. */
#include "core/cpu/generate.h"
#include "tests/core/distributions/plans.h"
#include "tests/support/philox_address.h"
#include "tests/support/unit.h"

#include <stdio.h>

enum {
    LAWS = 60,
    VALUES = 3 /* so that the value has neighbours in its vector */
};

/* The count of a draw whose first two words join, by docs/streams.md, to n. */
static int64_t count_at(const rd_plan *table, uint64_t n)
{
    const uint32_t words[4] = {(uint32_t)n, (uint32_t)(n >> 32) - (uint32_t)n};
    int64_t count = -1;
    rd_error error;
    rd_generate_from_words(table, RD_ISA_PORTABLE, words, 1, &count, &error);
    return count;
}

/* The first word above from at which the count is no longer from's. */
static uint64_t next_threshold(const rd_plan *table, uint64_t from)
{
    const int64_t count = count_at(table, from);
    uint64_t past = UINT64_MAX;
    while (past - from > 1) {
        uint64_t middle = from + (past - from) / 2;
        *(count_at(table, middle) == count ? &from : &past) = middle;
    }
    return past;
}

static bool search_agrees(const rd_plan *table, randd_request request, uint64_t n)
{
    const uint32_t words[4] = {(uint32_t)n, (uint32_t)(n >> 32) - (uint32_t)n};
    philox_address_of(words, &request);
    rd_plan plan;
    rd_error error;
    bool agrees = rd_plan_init(&plan, &request, &error) == RANDD_OK;
    for (rd_isa isa = 0; agrees && isa < RD_ISA_COUNT; isa++) {
        int64_t counts[VALUES];
        agrees = !rd_isa_available(isa) ||
                 (rd_generate(&plan, isa, 0, VALUES, counts, &error) == RANDD_OK &&
                  counts[0] == count_at(table, n));
    }
    return agrees;
}

/* The first parameter becomes an array. Gives how many thresholds there are. */
static int check_law(const char *name, const randd_param *lone, size_t param_count)
{
    /* In words: one, an ulp of a uniform near 1, and both sides of the search's margin. */
    static const uint64_t distances[] = {1, 2048, 1 << 16, 18000000, 19000000, 1 << 30};
    rd_plan table;
    if (!make_plan(&table, name, "i64", lone, param_count) ||
        rd_plan_variant(&table)->kind != RD_DIRECT)
        return 0;
    const double elements[VALUES] = {lone->value.real, lone->value.real, lone->value.real};
    const randd_param params[] = {array_param(lone->name, elements, VALUES), lone[param_count - 1]};
    const randd_request request = {.size = sizeof request,
                                   .distribution = name,
                                   .params = params,
                                   .param_count = param_count,
                                   .count = VALUES};
    int thresholds = 0;
    for (uint64_t n = 0;; n = next_threshold(&table, n), thresholds++) {
        bool agrees = search_agrees(&table, request, n);
        for (size_t i = 0; i < sizeof distances / sizeof *distances; i++)
            agrees &= search_agrees(&table, request, n - distances[i]) &&
                      search_agrees(&table, request, n + distances[i]);
        if (!agrees)
            printf("\n%s %a %a: near word %#llx", name, lone[0].value.real,
                   lone[param_count - 1].value.real, (unsigned long long)n);
        CU_ASSERT(agrees);
        if (n == UINT64_MAX)
            return thresholds;
    }
}

static void the_search_gives_the_tables_counts(void)
{
    int poisson = 0, binomial = 0, negative = 0;
    for (int i = 0; i < LAWS; i++) {
        double mean = i % 2 ? 15 * random_fraction() : random_size(1e-15, 15);
        randd_param lambda = real_param("lambda", mean);
        poisson += check_law("poisson", &lambda, 1);

        double n = ceil(2 * mean * random_size(1, i % 3 ? 10 : 1e13)), p = mean / n;
        binomial += check_law(
            "binomial", (randd_param[]){real_param("n", n), real_param("p", i % 4 < 2 ? p : 1 - p)},
            2);

        double q = random_size(i % 3 ? 0.05 : 1e-13, 0.25);
        negative += check_law(
            "negative-binomial",
            (randd_param[]){real_param("n", mean / 2.2 * (1 - q) / q), real_param("p", 1 - q)}, 2);
    }
    CU_ASSERT(poisson > 10 * LAWS && binomial > 10 * LAWS && negative > 10 * LAWS);
}

int main(void)
{
    const CU_TestInfo tests[] = {UNIT_TEST(the_search_gives_the_tables_counts), CU_TEST_INFO_NULL};
    return unit_run("count_search", tests);
}
