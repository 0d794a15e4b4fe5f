/* The real samplers at the words that no stream will show in a test: those of the farthest tails.
 */
#include "core/cpu/generate.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>

/* Two words give the largest 53-bit uniform as 0x1FFFFF, 0xFFFFFFFF. The rest lie beside an axis
 * as angles, and beside 0, 1/2 or 1 as uniforms. */
static const uint32_t edge_words[] = {0,          0x1FFFFF,   0x3FFFFFFF, 0x40000000,
                                      0x7FFFFFFF, 0x80000000, 0xC0000000, 0xFFFFFFFF};

enum {
    EDGES = sizeof edge_words / sizeof *edge_words,
    WORDS = 4 * EDGES * EDGES * EDGES * EDGES,
    CHOICES = 5
};

typedef struct {
    double least, most;
} extent;

/* False if the request is refused. A NaN makes the extent infinite. */
static bool find_extent(const char *name, rd_dtype dtype, const randd_param *params, size_t count,
                        extent *found)
{
    static uint32_t words[WORDS];
    static union {
        double wide[WORDS];
        float narrow[WORDS];
    } values;
    for (size_t quad = 0; quad < WORDS / 4; quad++)
        for (size_t i = 0, rest = quad; i < 4; i++, rest /= EDGES)
            words[4 * quad + i] = edge_words[rest % EDGES];

    randd_request request = {.size = sizeof request,
                             .distribution = name,
                             .dtype = rd_dtype_name(dtype),
                             .params = params,
                             .param_count = count,
                             .count = 1};
    rd_plan plan;
    rd_error error;
    rd_isa isa;
    if (rd_plan_init(&plan, &request, &error) != RANDD_OK)
        return false;
    size_t draws = WORDS / plan.words_per_draw;
    CU_ASSERT_FATAL(rd_isa_choose(&isa, &error) == RANDD_OK);
    CU_ASSERT_FATAL(rd_generate_from_words(&plan, isa, words, draws, &values, &error) == RANDD_OK);
    *found = (extent){INFINITY, -INFINITY};
    for (size_t i = 0; i < draws * plan.values_per_draw; i++) {
        double value = dtype == RD_F32 ? values.narrow[i] : values.wide[i];
        found->least = fmin(found->least, value);
        found->most = isnan(value) ? INFINITY : fmax(found->most, value);
    }
    return true;
}

static randd_param real(const char *name, double value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_REAL, .value.real = value};
}

static randd_param word(const char *name, const char *value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_WORD, .value.word = value};
}

/* Either end of the parameter's range, 0, 1 or its middle; or one of its words. */
static randd_param choose(const rd_parameter *parameter, rd_dtype dtype, size_t choice)
{
    if (parameter->type == RD_WORD) {
        size_t index = 0;
        while (index < choice && parameter->words[index + 1])
            index++;
        return word(parameter->name, parameter->words[index]);
    }
    bool narrow = dtype == RD_F32 && parameter->narrow_bounds.max != 0;
    rd_bounds bounds = narrow ? parameter->narrow_bounds : parameter->bounds;
    const double values[CHOICES] = {bounds.min, bounds.max, 0, 1, bounds.min / 2 + bounds.max / 2};
    return real(parameter->name, values[choice]);
}

static void try_corners(const rd_distribution *distribution, rd_dtype dtype)
{
    size_t count = 0, corners = 1, served = 0;
    for (; distribution->parameters[count].name; count++)
        corners *= CHOICES;
    for (size_t corner = 0; corner < corners; corner++) {
        randd_param params[RD_MAX_PARAMETERS];
        for (size_t i = 0, rest = corner; i < count; i++, rest /= CHOICES)
            params[i] = choose(&distribution->parameters[i], dtype, rest % CHOICES);
        extent found;
        if (!find_extent(distribution->name, dtype, params, count, &found))
            continue;
        served++;
        if (!isfinite(found.least) || !isfinite(found.most)) {
            printf("\n%s %s, corner %zu", distribution->name, rd_dtype_name(dtype), corner);
            CU_FAIL("a value is not finite");
        }
    }
    CU_ASSERT(served >= 3);
}

static void every_corner_of_every_range_is_finite(void)
{
    for (size_t i = 0; i < rd_catalogue_size(); i++) {
        const rd_distribution *entry = rd_catalogue_entry(i);
        if (rd_distribution_serves(entry, &rd_engines[RD_PHILOX]) && !entry->is_vector &&
            entry->dtypes[0] == RD_F64) {
            try_corners(entry, RD_F64);
            try_corners(entry, RD_F32);
        }
    }
}

typedef struct {
    const char *name;
    rd_dtype dtype;
    extent expected;
    randd_param params[4];
} edge_case;

static void expect_extents(const edge_case *cases, double tolerance)
{
    for (; cases->name; cases++) {
        size_t count = 0;
        while (count < 4 && cases->params[count].name)
            count++;
        extent found = {NAN, NAN}, expected = cases->expected;
        CU_ASSERT(find_extent(cases->name, cases->dtype, cases->params, count, &found));
        if (fabs(found.least - expected.least) <= tolerance * fabs(expected.least) &&
            fabs(found.most - expected.most) <= tolerance * fabs(expected.most))
            continue;
        printf("\n%s %s: %a to %a", cases->name, rd_dtype_name(cases->dtype), found.least,
               found.most);
        CU_FAIL("wrong extent");
    }
}

static void tails_reach_as_far_as_the_words_allow(void)
{
    const double fine = 0x1p-53, coarse = 0x1p-33;
    const double wide = sqrt(-2 * log(fine / 2)), narrow = sqrt(-2 * log(coarse));
    const double far = -log(fine);
    const edge_case cases[] = {
        {"normal", RD_F64, {-wide, wide}, {{0}}},
        {"normal", RD_F32, {-narrow, narrow}, {{0}}},
        {"normal", RD_F64, {-8.209536, 8.209536}, {word("method", "inverse")}},
        {"normal", RD_F32, {-6.337958, 6.337958}, {word("method", "inverse")}},
        {"lognormal", RD_F64, {exp(-wide), exp(wide)}, {{0}}},
        {"lognormal", RD_F32, {exp(-narrow), exp(narrow)}, {{0}}},
        {"exponential", RD_F64, {fine, far}, {{0}}},
        {"exponential", RD_F32, {coarse, -log(coarse)}, {{0}}},
        {"cauchy", RD_F64, {-1 / (M_PI * fine), 1 / (M_PI * fine)}, {{0}}},
        {"laplace", RD_F64, {log(2 * fine), -log(2 * fine)}, {{0}}},
        {"logistic", RD_F64, {-far, far}, {{0}}},
        {"gumbel", RD_F64, {-log(far), far}, {{0}}},
        {"rayleigh", RD_F64, {sqrt(2 * fine), sqrt(2 * far)}, {{0}}},
        {"pareto", RD_F64, {fine / 2, pow(fine, -0.5)}, {real("shape", 2)}},
        {"weibull",
         RD_F64,
         {pow(fine * 1e8, 25), pow(far * 1e8, 25)},
         {real("shape", 0.04), real("scale", 1e200)}},
        {"student-t",
         RD_F64,
         {-sqrt(0.06) * exp(far / 0.06), sqrt(0.06) * exp(far / 0.06)},
         {real("df", 0.06)}},
        {"student-t", RD_F64, {-sqrt(2 * far), sqrt(2 * far)}, {real("df", 1e280)}},
        {0},
    };
    expect_extents(cases, 2e-6);
}

static void rounding_never_crosses_a_bound(void)
{
    /* f32 rounds 0.7 down and 1.1 up. */
    const randd_param low = real("low", 0.7), high = real("high", 1.1), closed = real("closed", 1);
    const extent inside = {nextafterf(0.7F, 1), nextafterf(1.1F, 0)};
    const edge_case cases[] = {
        {"uniform", RD_F64, {0x1p-54, 1 - 0x1p-53}, {{0}}},
        {"uniform", RD_F64, {0x1p-54, 1}, {closed}},
        {"uniform", RD_F32, {0x1p-33, 1 - 0x1p-24}, {{0}}},
        {"uniform", RD_F32, {0x1p-33, 1}, {closed}},
        {"uniform", RD_F64, {0.7, nextafter(1.1, 0)}, {low, high}},
        {"uniform", RD_F32, inside, {low, high}},
        {"uniform", RD_F32, inside, {low, high, closed}},
        {"uniform", RD_F32, {0.5, nextafterf(0.7F, 0)}, {real("low", 0.5), real("high", 0.7)}},
        {"uniform", RD_F32, {0x1p24, 0x1p24}, {real("low", 0x1p24), real("high", 0x1p24 + 2)}},
        {"triangular", RD_F32, inside, {low, real("mode", 1), high}},
        {"truncated-normal", RD_F32, inside, {low, high}},
        {"von-mises",
         RD_F32,
         {nextafterf((float)-M_PI, 0), nextafterf((float)M_PI, 0)},
         {real("kappa", 0)}},
        {0},
    };
    expect_extents(cases, 0);
}

static void degenerate_parameters_give_one_value(void)
{
    const randd_param mean = real("mean", 3), still = real("stddev", 0), flat = real("scale", 0);
    const randd_param low = real("low", 3), high = real("high", 3);
    for (rd_dtype dtype = RD_F32; dtype <= RD_F64; dtype++) {
        const edge_case cases[] = {
            {"uniform", dtype, {3, 3}, {low, high, real("closed", 1)}},
            {"normal", dtype, {3, 3}, {mean, still}},
            {"normal", dtype, {3, 3}, {mean, still, word("method", "polar")}},
            {"lognormal", dtype, {1, 1}, {still}},
            {"exponential", dtype, {0, 0}, {flat}},
            {"gamma", dtype, {0, 0}, {real("shape", 0)}},
            {"gamma", dtype, {0, 0}, {real("shape", -0.0)}},
            {"gamma", dtype, {0, 0}, {real("shape", 0.5), flat}},
            {"cauchy", dtype, {3, 3}, {real("loc", 3), flat}},
            {"weibull", dtype, {0, 0}, {real("shape", 2), flat}},
            {"triangular", dtype, {3, 3}, {low, real("mode", 3), high}},
            {"truncated-normal", dtype, {3, 3}, {low, high}},
            {"truncated-normal", dtype, {3, 3}, {mean, still, low}},
            {0},
        };
        expect_extents(cases, 0);
    }
}

int main(void)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(every_corner_of_every_range_is_finite),
        UNIT_TEST(tails_reach_as_far_as_the_words_allow),
        UNIT_TEST(rounding_never_crosses_a_bound),
        UNIT_TEST(degenerate_parameters_give_one_value),
        CU_TEST_INFO_NULL,
    };
    return unit_run("real edges", tests);
}
