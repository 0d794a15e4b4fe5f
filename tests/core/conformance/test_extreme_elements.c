/* Extreme numbers as elements, for every entry, dtype and instruction set: an element is refused,
 * by its index, exactly when a request with that lone number is, and else gives that one's value.
 *
 * test-extreme-elements --in-place [TRIALS] holds the GPU's check to the CPU's verdict and words.
 */
#include "tests/core/conformance/forms.h"
#include "tests/core/conformance/in_place.h"
#include "tests/core/conformance/reference.h"
#include "tests/support/samplers.h"
#include "tests/support/unit.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum {
    VALUES = 140 /* more than the check takes at a time */
};

static int trials_each = 120; /* for each parameter and dtype */
static randd_client *gpu_client;
static test_case current;
static uint64_t elements[RD_MAX_PARAMETERS][VALUES];
static uint8_t set_of[VALUES];

static double extreme_real(const rd_parameter *parameter)
{
    static const double sizes[] = {0,      5e-324, 1e-308,  1e-300,   1e-100, 1e-45, 1e-38, 1e-12,
                                   2e-10,  6e-8,   1e-3,    0.5,      1,      2,     15,    127,
                                   128,    255,    256,     32768,    65504,  65520, 65536, 0x1p31,
                                   0x1p32, 1e12,   1e15,    0x1p63,   0x1p64, 1e22,  1e36,  3.5e38,
                                   1e100,  1e300,  DBL_MAX, INFINITY, NAN};
    const double bounds[] = {parameter->bounds.min, parameter->bounds.max,
                             parameter->narrow_bounds.min, parameter->narrow_bounds.max};
    double x = random_below(4) ? sizes[random_below(LENGTH(sizes))] * (random_below(5) ? 1 : -1)
                               : bounds[random_below(LENGTH(bounds))];
    return random_below(3) ? x : nextafter(x, random_below(2) ? INFINITY : -INFINITY);
}

/* As the type of the lone number that it replaces. */
static randd_param extreme_like(const randd_param *ordinary, const rd_parameter *parameter)
{
    static const uint64_t integers[] = {0,
                                        1,
                                        128,
                                        256,
                                        32768,
                                        65536,
                                        UINT64_C(1) << 31,
                                        UINT64_C(1) << 32,
                                        1000000000000000,
                                        UINT64_C(1) << 53,
                                        UINT64_C(1) << 63};
    randd_param made = *ordinary;
    if (made.type == RANDD_PARAM_REAL) {
        made.value.real = extreme_real(parameter);
    } else {
        uint64_t size = integers[random_below(LENGTH(integers))] + random_below(3) - 1;
        made.value.unsigned_integer = random_below(4) ? size : 0 - size;
    }
    return made;
}

/* Makes an array of the parameter at this place: in i64 or u64 now and then, if it is whole. */
static void spread(size_t place, size_t index)
{
    const rd_parameter *parameters = current.plan.distribution->parameters;
    randd_param *param = &current.params[place], *ordinary = &current.sets[0][place];
    double x = ordinary->value.real;
    randd_param_type type = RANDD_PARAM_ARRAY;
    if (x == floor(x) && fabs(x) < 0x1p63 && random_below(2)) {
        type = x < 0 || random_below(2) ? RANDD_PARAM_ARRAY_I64 : RANDD_PARAM_ARRAY_U64;
        ordinary->type = type == RANDD_PARAM_ARRAY_I64 ? RANDD_PARAM_INT : RANDD_PARAM_UINT;
        ordinary->value.integer = (int64_t)x;
    }
    current.sets[1][place] =
        random_below(4)
            ? extreme_like(ordinary, &parameters[rd_parameter_index(parameters, param->name)])
            : *ordinary;
    for (size_t i = 0; i < VALUES; i++)
        elements[place][i] = current.sets[i == index][place].value.unsigned_integer;
    *param = (randd_param){param->name, type, {.elements = elements[place]}, VALUES};
}

static bool agrees(rd_isa isa, bool is_served, size_t index, rd_error *error)
{
    static unsigned char expected[VALUES * 8], got[VALUES * 8];
    char label[32];
    snprintf(label, sizeof label, "[%zu]", index);
    rd_error_set(error, RANDD_OK, "served");
    randd_status status = rd_check_arrays(&current.plan, isa, error);
    if (!is_served)
        return status == RANDD_ERR_INVALID && strstr(error->message, label);
    return status == RANDD_OK && reference_values(&current, isa, expected) &&
           rd_generate(&current.plan, isa, 0, VALUES, got, error) == RANDD_OK &&
           memcmp(got, expected, VALUES * current.plan.value_bytes) == 0;
}

static bool gpu_agrees(rd_error *error)
{
    static unsigned char expected[VALUES * 8], got[VALUES * 8];
    const size_t bytes = VALUES * current.plan.value_bytes;
    randd_status verdict = randd_fill(gpu_client, &current.request, expected, bytes);
    rd_error refusal;
    rd_error_set(&refusal, verdict, "in an earlier fill of GPU memory, %s",
                 randd_message(gpu_client));
    if (verdict != RANDD_OK)
        memset(expected, 0xFF, bytes);
    rd_error_set(error, RANDD_OK, "served");
    return in_place_fill(gpu_client, &current.request, true, got, bytes, error) == verdict &&
           memcmp(got, expected, bytes) == 0 &&
           (verdict == RANDD_OK || strcmp(error->message, refusal.message) == 0);
}

/* Starts from accepted lone numbers. Counts the outcome in outcomes[is_served]. */
static void try_one(size_t outcomes[2])
{
    randd_request *request = &current.request;
    size_t index = random_below(VALUES);
    memcpy(current.sets[0], current.params, sizeof current.params);
    memcpy(current.sets[1], current.params, sizeof current.params);
    bool has_array = false;
    for (size_t place = 0; place < request->param_count; place++)
        if (current.params[place].type == RANDD_PARAM_REAL && random_below(3)) {
            spread(place, index);
            has_array = true;
        }
    if (!has_array)
        return;
    memset(set_of, 0, sizeof set_of);
    set_of[index] = 1;
    current.set_of = set_of;
    current.set_count = 2;
    request->seed = 1 + random_below(1000);
    request->count = VALUES;
    CU_ASSERT_FATAL(case_plan(&current));

    rd_plan lone;
    rd_error error;
    randd_request scalar = case_scalar_request(&current, current.sets[1]);
    bool is_served = rd_plan_init(&lone, &scalar, &error) == RANDD_OK;
    outcomes[is_served]++;
    if (gpu_client && !gpu_agrees(&error)) {
        printf("\nthe GPU says of element %zu: %s: ", index, error.message);
        case_print(&current, index);
        CU_FAIL("the GPU and the CPU disagree");
    }
    for (rd_isa isa = 0; !gpu_client && isa < RD_ISA_COUNT; isa++)
        if (rd_isa_available(isa) && !agrees(isa, is_served, index, &error)) {
            printf("\n%s: the lone numbers are %s; element %zu: %s: ", rd_isa_name(isa),
                   is_served ? "served" : "refused", index, error.message);
            case_print(&current, index);
            CU_FAIL("an element and its lone number disagree");
        }
}

static void try_dtype(size_t entry, rd_dtype dtype, size_t outcomes[2])
{
    const rd_distribution *distribution = rd_catalogue_entry(entry);
    int trials = trials_each * __builtin_popcount(form_numeric_parameters(distribution));
    for (uint32_t sampler = 0; trials && sampler < sampler_count(distribution); sampler++)
        for (rd_engine_id engine = RD_PHILOX; engine <= RD_MRG32K3A; engine += RD_MRG32K3A) {
            if (!case_find_parameters(&current, entry, sampler, engine, dtype))
                continue;
            randd_param lone[RD_MAX_PARAMETERS];
            memcpy(lone, current.params, sizeof lone);
            for (int trial = 0; trial < trials / 2; trial++) {
                memcpy(current.params, lone, sizeof lone);
                try_one(outcomes);
            }
        }
}

static void elements_are_refused_as_lone_numbers_are(void)
{
    for (size_t entry = 0; !rd_catalogue_entry(entry)->engines; entry++) {
        const rd_distribution *distribution = rd_catalogue_entry(entry);
        size_t outcomes[2] = {0};
        if (!form_numeric_parameters(distribution))
            continue;
        for (const rd_dtype *dtype = distribution->dtypes; *dtype; dtype++)
            try_dtype(entry, *dtype, outcomes);
        CU_ASSERT(outcomes[false] > (size_t)trials_each / 6 &&
                  outcomes[true] > (size_t)trials_each / 6);
    }
}

int main(int argc, char **argv)
{
    rd_error error;
    if (argc > 1 && strcmp(argv[1], "--in-place") == 0) {
        if (in_place_find_gpu(&error) != RANDD_OK)
            return unit_skip(error.message);
        gpu_client = randd_open("local", NULL);
    }
    if (argc > 2)
        trials_each = (int)strtol(argv[2], NULL, 10);
    const CU_TestInfo tests[] = {UNIT_TEST(elements_are_refused_as_lone_numbers_are),
                                 CU_TEST_INFO_NULL};
    int status = unit_run("extreme_elements", tests);
    randd_close(gpu_client);
    return status;
}
