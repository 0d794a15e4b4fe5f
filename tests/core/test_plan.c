#include "core/cpu/generate.h"
#include "tests/support/unit.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define REQUEST(...) (&(randd_request){.size = sizeof(randd_request), .distribution = __VA_ARGS__})
#define PARAMS(...)                         \
    .params = (randd_param[]){__VA_ARGS__}, \
    .param_count = sizeof((randd_param[]){__VA_ARGS__}) / sizeof(randd_param)

static rd_plan plan;
static rd_error error;

static randd_param real(const char *name, double value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_REAL, .value.real = value};
}

static randd_param word(const char *name, const char *value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_WORD, .value.word = value};
}

static bool accepted(const randd_request *request)
{
    return rd_plan_init(&plan, request, &error) == RANDD_OK;
}

static bool refused(const randd_request *request, randd_status status, const char *cause)
{
    error.message[0] = '\0';
    if (rd_plan_init(&plan, request, &error) == status && strstr(error.message, cause))
        return true;
    printf("\nwanted '%s', got '%s'\n", cause, error.message);
    return false;
}

static void unknown_names_are_named(void)
{
    const randd_status unknown = RANDD_ERR_UNKNOWN_NAME;
    CU_ASSERT(
        refused(REQUEST("gaussian"), unknown, "'gaussian'; did you mean normal? there are: bits"));
    CU_ASSERT(refused(REQUEST("normal", .engine = "mt"), unknown, "engine 'mt'"));
    CU_ASSERT(refused(REQUEST("normal", .dtype = "f8"), unknown, "'f8'"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(real("sigma", 1))), unknown, "mean, stddev"));
    CU_ASSERT(refused(REQUEST("normal", .flags = 64), unknown, "flags"));
    CU_ASSERT(refused(REQUEST("a\x1b[2J\xff\xc3\xa9"), unknown, "'a?[2J?\xc3\xa9'"));
    CU_ASSERT(refused(REQUEST("normal", .version = 2), RANDD_ERR_UNSUPPORTED, "version 2"));
}

static void bad_parameters_are_named_with_their_range(void)
{
    const randd_status invalid = RANDD_ERR_INVALID;
    CU_ASSERT(refused(REQUEST("normal", .dtype = "u32"), invalid, "f64, f32"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(real("stddev", -1))), invalid, "stddev=-1"));
    CU_ASSERT(strstr(error.message, "range is: 0 to ") != NULL);
    CU_ASSERT(refused(REQUEST("normal", PARAMS(real("mean", NAN))), invalid, "mean=nan"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(word("mean", "x"))), invalid, "a number, not 'x'"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(word("method", "x"))), invalid, "box-muller"));
    CU_ASSERT(refused(REQUEST("uniform", PARAMS(real("closed", 0.5))), invalid, "not 0.5"));
    CU_ASSERT(refused(REQUEST("gamma"), invalid, "shape is required"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(real("mean", 1), real("mean", 1))), invalid,
                      "mean is given twice"));
}

static void the_last_word_is_served_and_no_more(void)
{
    const randd_status invalid = RANDD_ERR_INVALID;
    const uint64_t last = UINT64_MAX;
    CU_ASSERT(accepted(REQUEST("bits", .offset = last, .count = 1)));
    CU_ASSERT(refused(REQUEST("bits", .offset = last, .count = 2), invalid, "word 2^64"));
    CU_ASSERT(accepted(REQUEST("bits", .origin = last, .count = 1)));
    CU_ASSERT(refused(REQUEST("bits", .origin = last, .offset = 1, .count = 1), invalid, "2^64"));
    CU_ASSERT(
        refused(REQUEST("bits", .dtype = "u64", .origin = last, .count = 1), invalid, "origin"));
    /* A normal's draw is four words and two values. */
    CU_ASSERT(accepted(REQUEST("normal", .offset = last / 2, .count = 1)));
    CU_ASSERT(refused(REQUEST("normal", .offset = last / 2 + 1, .count = 1), invalid, "2^64"));
    CU_ASSERT(accepted(REQUEST("normal", .origin = last - 6, .flags = RANDD_ENDLESS)));
    CU_ASSERT_EQUAL(plan.total, 2);
}

static void sizes_and_streams_that_overflow_are_refused(void)
{
    const randd_status invalid = RANDD_ERR_INVALID;
    const uint64_t mrg_streams = UINT64_C(1) << 51;
    CU_ASSERT(accepted(REQUEST("bits", .stream = UINT64_MAX - 1, .streams = 2)));
    CU_ASSERT(refused(REQUEST("bits", .stream = UINT64_MAX, .streams = 2), invalid, "stream"));
    CU_ASSERT(refused(REQUEST("bits", .count = UINT64_C(1) << 62), invalid, "2^64 bytes"));
    CU_ASSERT(refused(REQUEST("bits", .streams = UINT64_C(1) << 32, .count = UINT64_C(1) << 32),
                      invalid, "2^64 bytes"));
    CU_ASSERT(refused(REQUEST("bits", .streams = 2, .flags = RANDD_ENDLESS), invalid, "endless"));
    CU_ASSERT(accepted(REQUEST("bits", .engine = "mrg32k3a", .stream = mrg_streams - 1)));
    CU_ASSERT(refused(REQUEST("bits", .engine = "mrg32k3a", .stream = mrg_streams), invalid,
                      "0 to 2251799813685247"));
    CU_ASSERT(refused(REQUEST("bits", .engine = "mrg32k3a", .seed = 0xAAAAAAAA55555555U), invalid,
                      "seed"));
}

static void flush_to_zero(bool on)
{
#ifdef __x86_64__
    _mm_setcsr((_mm_getcsr() & ~0x8040U) | (on ? 0x8040U : 0));
#elif defined __aarch64__
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"((control & ~(1UL << 24)) | (uint64_t)on << 24));
#endif
}

static void the_callers_floating_point_mode_changes_nothing(void)
{
    enum {
        COUNT = 5000
    };
    /* Many of these values are subnormal, and the engine rounds too. */
    const randd_request *request = REQUEST("gamma", .dtype = "f32", .engine = "mrg32k3a",
                                           PARAMS(real("shape", 0.01)), .count = COUNT);
    static uint32_t values[2][COUNT];
    volatile float third = 1, tiny = 0x1p-126F;
    for (int hostile = 0; hostile < 2; hostile++) {
        fesetround(hostile ? FE_DOWNWARD : FE_TONEAREST);
        flush_to_zero(hostile);
        rd_isa isa;
        CU_ASSERT(accepted(request) && rd_isa_choose(&isa, &error) == RANDD_OK &&
                  rd_generate(&plan, isa, 0, COUNT, values[hostile], &error) == RANDD_OK);
    }
    third /= 3;
    tiny /= 2;
    fesetround(FE_TONEAREST);
    flush_to_zero(false);
    CU_ASSERT(third == 0x1.555554p-2F && tiny == 0); /* the caller's mode was put back */
    CU_ASSERT(memcmp(values[0], values[1], sizeof values[0]) == 0);
}

int main(void)
{
    return unit_run("plan",
                    (CU_TestInfo[]){UNIT_TEST(unknown_names_are_named),
                                    UNIT_TEST(bad_parameters_are_named_with_their_range),
                                    UNIT_TEST(the_last_word_is_served_and_no_more),
                                    UNIT_TEST(sizes_and_streams_that_overflow_are_refused),
                                    UNIT_TEST(the_callers_floating_point_mode_changes_nothing),
                                    CU_TEST_INFO_NULL});
}
