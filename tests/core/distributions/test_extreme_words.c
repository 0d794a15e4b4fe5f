/* Feeds every sampler in the catalogue every mix of all-zero and all-one words, spills included,
 * over a grid of parameters. What it accepts, and its fallback, must lie in the support. At the
 * farthest parameters that a narrow dtype accepts, they must fit that too. */
#include "core/cpu/tile.h"
#include "tests/core/conformance/narrowing.h"
#include "tests/core/distributions/plans.h"
#include "tests/support/samplers.h"
#include "tests/support/unit.h"

#include <stdalign.h>
#include <stdio.h>

enum {
    MAX_DIMS = 6,
    CHOICES = 10,
    BISECTIONS = 150 /* for each entry and narrow dtype, at most */
};

/* Bounds that hold whatever the parameters. */
static const struct {
    const char *names;
    rd_bounds bounds;
} supports[] = {
    {" lognormal exponential gamma chi-square f weibull pareto rayleigh wald ", {0, INFINITY}},
    {" noncentral-chi-square noncentral-f ", {0, INFINITY}},
    {" beta dirichlet bernoulli power ", {0, 1}},
    {" poisson binomial negative-binomial categorical ", {0, 1.001e15}},
    {" geometric ", {1, 1e15}},
    {" zipf log-series ", {1, 0x1p63}},
    {" sphere ", {-1, 1}},
    {" von-mises ", {-RD_PI, RD_PI}},
};

/* One that is not listed above need only be finite here; its law's tests know its support. */
static rd_bounds support_of(const rd_plan *plan)
{
    const rd_distribution *entry = plan->distribution;
    char word[64];
    snprintf(word, sizeof word, " %s ", entry->name);
    rd_bounds support = {-INFINITY, INFINITY};
    for (size_t i = 0; i < sizeof supports / sizeof *supports; i++)
        if (strstr(supports[i].names, word))
            support = supports[i].bounds;
    for (size_t i = 0; entry->parameters[i].name; i++) {
        const char *name = entry->parameters[i].name;
        double value = plan->arguments[i].real;
        value = plan->dtype == RD_F32 ? (float)value : value;
        if (strcmp(name, "low") == 0)
            support.min = fmax(support.min, value);
        if (strcmp(name, "high") == 0)
            support.max =
                fmin(support.max, entry->parameters[i].type == RD_INTEGER ? value - 1 : value);
        if (strcmp(name, "n") == 0 && strcmp(entry->name, "binomial") == 0)
            support.max = value;
        if (strcmp(name, "weights") == 0)
            support.max = (double)plan->arguments[i].length - 1;
    }
    if (strcmp(entry->name, "hypergeometric") == 0) {
        const rd_argument *a = plan->arguments;
        support = (rd_bounds){fmax(a[2].real - a[1].real, 0), fmin(a[0].real, a[2].real)};
    }
    return support;
}

static double element(rd_dtype dtype, const unsigned char *values, size_t index)
{
    union {
        float f32;
        double f64;
        uint32_t u32;
        uint64_t u64;
        int32_t i32;
        int64_t i64;
    } x = {0};
    memcpy(&x, values + index * rd_dtype_bytes(dtype), rd_dtype_bytes(dtype));
    const double as[] = {[RD_F32] = x.f32,         [RD_F64] = x.f64, [RD_U32] = x.u32,
                         [RD_U64] = (double)x.u64, [RD_I32] = x.i32, [RD_I64] = (double)x.i64};
    return as[dtype];
}

static bool are_valid(const rd_plan *plan, const unsigned char *values, size_t elements)
{
    rd_bounds support = support_of(plan);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < elements; i++) {
        double x = element(plan->dtype, values, i);
        if (!isfinite(x) || x < support.min || x > support.max)
            return false;
        sum += x;
        squares += x * x;
        if ((i + 1) % plan->dims != 0)
            continue;
        if ((strcmp(plan->distribution->name, "sphere") == 0 && fabs(sqrt(squares) - 1) > 1e-6) ||
            (strcmp(plan->distribution->name, "dirichlet") == 0 && fabs(sum - 1) > 1e-6))
            return false;
        sum = squares = 0;
    }
    return true;
}

/* A pattern has a bit for each word, and above those a kind. */
enum {
    PLAIN_WORDS,
    /* A uniform's two words overlap by xor, so its greatest value does not come from all ones. */
    GREATEST_UNIFORMS,
    QUARTER_TURNS, /* those, and an angle whose sine is 1 or -1 */
    KINDS
};

/* To keep the patterns few, the longest attempts have a bit for each pair of spilt words. */
static uint32_t bit_of(const rd_variant *variant, uint32_t word)
{
    return variant->words > 8 && word > 4 ? 2 + word / 2 : word;
}

static uint32_t pattern_count(const rd_plan *plan)
{
    return (uint32_t)KINDS << bit_of(rd_plan_variant(plan), rd_plan_variant(plan)->words);
}

/* One attempt at a group on words that follow the pattern; the fallback if it fails. */
static void attempt(const rd_cpu_kernels *kernels, uint32_t group, uint32_t pattern, void *out)
{
    uint32_t words[RD_MAX_ATTEMPT_WORDS];
    for (uint32_t i = 0; i < RD_MAX_ATTEMPT_WORDS; i++)
        words[i] = pattern >> bit_of(kernels->variant, i) & 1 ? UINT32_MAX : 0;
    const uint32_t kind = pattern >> bit_of(kernels->variant, kernels->variant->words);
    for (size_t i = 0; kind != PLAIN_WORDS && i < RD_MAX_ATTEMPT_WORDS; i += 2)
        words[i] ^= words[i + 1] << 21;
    words[3] ^= kind == QUARTER_TURNS ? 1U << 30 : 0;
    uint32_t rejected = 0;
    kernels->sampler->run(&kernels->plan->constants, group, words, 1, 1, out, &rejected);
    if (rejected)
        rd_cpu_store_fallback(kernels, out);
}

/* Gives the number of elements, for which values has room. */
static size_t values_of(const rd_plan *plan, uint32_t pattern, unsigned char *values)
{
    rd_cpu_kernels kernels;
    rd_cpu_kernels_init(&kernels, plan, RD_ISA_PORTABLE);
    if (kernels.variant->kind != RD_VECTOR) {
        attempt(&kernels, 0, pattern, values);
        return kernels.lane_bytes / rd_dtype_bytes(plan->dtype);
    }
    double group[RD_MAX_QUAD_BYTES / sizeof(double)], raw[MAX_DIMS * RD_FOLD_LANES];
    uint32_t size = kernels.lane_bytes / sizeof(double);
    for (uint32_t i = 0; i < plan->dims; i++) {
        attempt(&kernels, i / size, pattern, group);
        for (size_t lane = 0; lane < RD_FOLD_LANES; lane++)
            raw[(size_t)i * RD_FOLD_LANES + lane] = group[i % size];
    }
    kernels.sampler->finish(&plan->constants, plan->dims, raw, 1, values);
    return plan->dims;
}

static bool survives(const rd_plan *plan, uint32_t pattern)
{
    alignas(8) unsigned char values[MAX_DIMS * sizeof(double)];
    return are_valid(plan, values, values_of(plan, pattern, values));
}

static randd_param choose(const rd_parameter *parameter, rd_dtype dtype, size_t choice)
{
    static const struct {
        size_t length;
        double values[4];
    } arrays[CHOICES] = {{1, {2}},
                         {1, {0}},
                         {2, {1, 1}},
                         {2, {0, 1e-300}},
                         {2, {1e15, 3}},
                         {2, {1e307, -1e307}},
                         {3, {0.5, 0, 2}},
                         {4, {2, 0.5, 0.5, 1}},
                         {4, {1e70, 1e70, 1e70, 1e70}},
                         {4, {1e308, 0, 0, 1e-308}}};
    bool narrow = rd_dtype_bytes(dtype) <= 4 && parameter->narrow_bounds.max != 0;
    rd_bounds ends = narrow ? parameter->narrow_bounds : parameter->bounds;
    const double reals[CHOICES] = {ends.min, ends.max, -3, 0, 0.01, 0.5, 0.8, 1, 2, 100};
    const double integers[CHOICES] = {ends.min, ends.max, -3, 1, 2, 3, 5, 25, 1000, 0x1p40};
    if (parameter->type == RD_ARRAY)
        return array_param(parameter->name, arrays[choice].values, arrays[choice].length);
    if (parameter->type != RD_WORD)
        return real_param(parameter->name, (parameter->type == RD_REAL ? reals : integers)[choice]);
    size_t words = 1;
    while (parameter->words[words])
        words++;
    return (randd_param){
        parameter->name, RANDD_PARAM_WORD, {.word = parameter->words[choice % words]}, 0};
}

static size_t parameter_count(const rd_distribution *entry)
{
    return rd_parameter_index(entry->parameters, "");
}

static size_t grid_size(const rd_distribution *entry)
{
    return (size_t)pow(CHOICES, (double)parameter_count(entry));
}

static void choose_all(const rd_distribution *entry, rd_dtype dtype, size_t combination,
                       randd_param *params)
{
    for (size_t i = 0; entry->parameters[i].name; i++, combination /= CHOICES)
        params[i] = choose(&entry->parameters[i], dtype, combination % CHOICES);
}

/* Returns a bit for each sampler that was fed. */
static uint64_t feed(const rd_distribution *entry, rd_dtype dtype)
{
    uint64_t fed = 0;
    for (size_t combination = 0; combination < grid_size(entry); combination++) {
        randd_param params[RD_MAX_PARAMETERS];
        choose_all(entry, dtype, combination, params);
        rd_plan plan;
        if (!make_plan(&plan, entry->name, rd_dtype_name(dtype), params, parameter_count(entry)))
            continue;
        for (uint32_t pattern = 0; plan.dims <= MAX_DIMS && pattern < pattern_count(&plan);
             pattern++) {
            fed |= 1ULL << sampler_of(&plan);
            if (survives(&plan, pattern))
                continue;
            printf("\n%s %s: choices %zu (read from the right), words %#x", entry->name,
                   rd_dtype_name(dtype), combination, pattern);
            CU_FAIL("a value lies outside the support");
            break;
        }
        rd_plan_release(&plan);
    }
    return fed;
}

/* These make no attempts: see test_joint_extremes.py. */
static bool is_joint(const rd_distribution *entry)
{
    return entry->variants[0].kind == RD_JOINT;
}

static void every_sampler_survives(void)
{
    for (size_t i = 0; !rd_catalogue_entry(i)->engines; i++) {
        const rd_distribution *entry = rd_catalogue_entry(i);
        if (is_joint(entry))
            continue;
        uint64_t unfed = (1ULL << sampler_count(entry)) - 1;
        for (const rd_dtype *dtype = entry->dtypes; *dtype && !rd_dtype_is_narrow(*dtype); dtype++)
            unfed &= ~feed(entry, *dtype);
        if (unfed)
            printf("\n%s: the grid misses samplers %#x", entry->name, (unsigned)unfed);
        CU_ASSERT(unfed == 0);
    }
}

/* ---- Narrow dtypes ---- */

static bool accepts(const rd_distribution *entry, rd_dtype dtype, const randd_param *params)
{
    rd_plan plan;
    bool accepted =
        make_plan(&plan, entry->name, rd_dtype_name(dtype), params, parameter_count(entry));
    rd_plan_release(&plan);
    return accepted;
}

/* Moves a number, or scales an array, toward this one for as long as the dtype accepts it. */
static void push(const rd_distribution *entry, rd_dtype dtype, randd_param *params, size_t i,
                 double toward)
{
    static double scaled[MAX_DIMS];
    const randd_param start = params[i];
    const bool is_array = start.type == RANDD_PARAM_ARRAY;
    /* The inverse sinh is a logarithm that passes through 0. */
    const double unit = 1e-100;
    double near = asinh((is_array ? 1 : start.value.real) / unit), far = asinh(toward / unit);
    for (int step = 0; step <= 50 && isfinite(near); step++) {
        double tried = step < 50 ? (near + far) / 2 : near, x = unit * sinh(tried);
        for (size_t k = 0; k < start.length; k++)
            scaled[k] = x * start.value.array[k];
        params[i] =
            is_array ? array_param(start.name, scaled, start.length)
                     : real_param(start.name, entry->parameters[i].type == RD_REAL ? x : round(x));
        *(accepts(entry, dtype, params) ? &near : &far) = tried;
    }
    if (!accepts(entry, dtype, params))
        params[i] = start;
}

static void check_fit(const rd_distribution *entry, rd_dtype dtype, const randd_param *params)
{
    rd_plan wide;
    const char *wide_dtype = dtype == RD_F16 || dtype == RD_BF16 ? "f32" : "i32";
    CU_ASSERT_FATAL(make_plan(&wide, entry->name, wide_dtype, params, parameter_count(entry)));
    const narrowing step = narrowing_of(&wide, dtype);
    for (uint32_t pattern = 0; wide.dims <= MAX_DIMS && pattern < pattern_count(&wide); pattern++) {
        alignas(8) unsigned char values[MAX_DIMS * sizeof(double)], narrowed[sizeof values];
        if (narrowing_apply(&step, values, values_of(&wide, pattern, values), narrowed))
            continue;
        /* With several extreme words at once, this gives the largest number of any dtype. */
        if (strcmp(entry->name, "noncentral-f") == 0 && element(RD_F32, values, 0) == RD_F32_MAX)
            continue;
        printf("\n%s %s: words %#x give %g with", entry->name, rd_dtype_name(dtype), pattern,
               element(wide.dtype, values, 0));
        for (size_t i = 0; entry->parameters[i].name; i++)
            printf(" %s=%.17g", entry->parameters[i].name, wide.arguments[i].real);
        CU_FAIL("a value does not fit its dtype");
        break;
    }
    rd_plan_release(&wide);
}

static void check_farthest(const rd_distribution *entry, rd_dtype dtype)
{
    size_t checked = 0;
    /* A stride with no factor 2 or 5 visits the whole grid, in a scattered order. */
    for (size_t n = 0; n < grid_size(entry) && checked < BISECTIONS; n++) {
        randd_param params[RD_MAX_PARAMETERS], pushed[RD_MAX_PARAMETERS];
        choose_all(entry, dtype, n * 7919 % grid_size(entry), params);
        if (!accepts(entry, dtype, params))
            continue;
        check_fit(entry, dtype, params);
        for (size_t way = 0; way < 2 * parameter_count(entry); way++, checked++) {
            memcpy(pushed, params, sizeof params);
            if (params[way / 2].type != RANDD_PARAM_WORD)
                push(entry, dtype, pushed, way / 2, way % 2 ? 1e100 : -1e100);
            check_fit(entry, dtype, pushed);
        }
    }
    if (!checked)
        printf("\n%s: the grid has nothing for %s", entry->name, rd_dtype_name(dtype));
    CU_ASSERT(checked > 0);
}

static void every_narrow_dtype_holds_its_farthest_values(void)
{
    for (size_t i = 0; !rd_catalogue_entry(i)->engines; i++)
        for (const rd_dtype *dtype = rd_catalogue_entry(i)->dtypes; *dtype; dtype++)
            if (rd_dtype_is_narrow(*dtype) && !is_joint(rd_catalogue_entry(i)))
                check_farthest(rd_catalogue_entry(i), *dtype);
}

int main(void)
{
    const CU_TestInfo tests[] = {UNIT_TEST(every_sampler_survives),
                                 UNIT_TEST(every_narrow_dtype_holds_its_farthest_values),
                                 CU_TEST_INFO_NULL};
    return unit_run("extreme_words", tests);
}
