#include "tests/client/lib/cursor/checks.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define ADDRESS "randd-r1:version=1:engine=philox:seed=0:stream=0:streams=1:origin=0:offset=0:"
#define NORMALS ADDRESS "count=1:dtype=f64:distribution=normal"

static randd_receipt *receipt;

static randd_status make(const randd_request *request, const randd_reply *reply)
{
    randd_receipt_free(receipt);
    return randd_receipt_make(request, reply, &receipt);
}

static randd_status parse(const char *text)
{
    randd_receipt_free(receipt);
    return randd_receipt_parse(text, &receipt);
}

static bool failed(randd_status status, randd_status expected, const char *cause)
{
    return failed_with(status, randd_receipt_message(receipt), expected, cause);
}

static bool holds(const char *part)
{
    return strstr(randd_receipt_text(receipt), part) != NULL;
}

static void spells_out_the_defaults(void)
{
    SUCCEEDS(make(REQUEST("normal", PARAMS(randd_param_int("stddev", 2)), .seed = 42, .stream = 7,
                          .count = 1000),
                  NULL));
    /* Its checksum is zlib's. */
    CU_ASSERT_STRING_EQUAL(
        randd_receipt_text(receipt),
        "randd-r1:version=1:engine=philox:seed=42:stream=7:streams=1:origin=0:offset=0:count=1000:"
        "dtype=f64:distribution=normal:mean=0.0:stddev=2.0:method=box-muller:1082ba5c");
    SUCCEEDS(
        make(REQUEST("bits", .stream_name = "abc", .stream = 1, .flags = RANDD_ENDLESS), NULL));
    CU_ASSERT(holds(":stream=7696372005097339067:") && holds(":count=endless:"));
    CU_ASSERT(randd_receipt_request(receipt)->flags & RANDD_ENDLESS);
}

static void check_replay(randd_request *request)
{
    request->seed = UINT64_MAX;
    request->stream_name = "é:=";
    request->streams = request->origin = request->offset = request->count = 3;
    double values[27];
    randd_client *client = randd_open("local", NULL);
    SUCCEEDS(randd_fill(client, request, values, sizeof values));
    const randd_reply *reply = randd_last_reply(client);
    SUCCEEDS(make(request, reply));
    char *text = strdup(randd_receipt_text(receipt));
    CU_ASSERT_EQUAL(text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_:=,.+-")], '\0');
    SUCCEEDS(parse(text));
    SUCCEEDS(randd_receipt_check(receipt, reply));
    CU_ASSERT(fill_gives(randd_receipt_request(receipt), values, 9 * reply->value_bytes));
    free(text);
    randd_close(client);
}

static void replays_the_same_bytes(void)
{
    const double weights[] = {0.1, -0.0, 1.0 / 3, DBL_TRUE_MIN}, cov[] = {2, 1, 1, 3};
    check_replay(REQUEST("bits", "u64", "mrg32k3a"));
    check_replay(REQUEST("normal", "f32", "xorwow", PARAMS(randd_param_word("method", "polar"))));
    check_replay(
        REQUEST("uniform", PARAMS(randd_param_real("low", -1e300), randd_param_int("closed", 1))));
    check_replay(REQUEST("exponential", PARAMS(randd_param_uint("scale", UINT64_MAX))));
    check_replay(REQUEST("truncated-normal", PARAMS(randd_param_real("low", -INFINITY),
                                                    randd_param_real("high", 0.1))));
    check_replay(REQUEST(
        "integers", PARAMS(randd_param_int("low", INT64_MIN), randd_param_int("high", INT64_MAX))));
    check_replay(REQUEST("integers", "u64", PARAMS(randd_param_uint("high", UINT64_MAX))));
    check_replay(REQUEST("categorical", PARAMS(randd_param_array("weights", weights, 4))));
    check_replay(REQUEST("categorical", PARAMS(randd_param_array("weights", weights, 1))));
    check_replay(REQUEST("categorical", PARAMS(randd_param_real("weights", 2))));
    check_replay(REQUEST("multivariate-normal", PARAMS(randd_param_array("mean", weights, 2),
                                                       randd_param_array("cov", cov, 4))));
}

static void keeps_every_bit_of_a_long_array_in_any_rounding_mode(void)
{
    enum {
        LENGTH = 20000
    };
    static double weights[LENGTH];
    unsigned short state[3] = {0};
    for (size_t i = 0; i < LENGTH; i++)
        weights[i] = ldexp(erand48(state) / 3, (int)(i % 1900) - 1070);
    fesetround(FE_DOWNWARD);
    randd_status status =
        make(REQUEST("categorical", PARAMS(randd_param_array("weights", weights, LENGTH))), NULL);
    fesetround(FE_TONEAREST);
    SUCCEEDS(status);
    const randd_param *kept = randd_receipt_request(receipt)->params;
    CU_ASSERT_EQUAL_FATAL(kept->length, LENGTH);
    size_t changed = 0;
    for (size_t i = 0; i < LENGTH; i++)
        changed += kept->value.array[i] != weights[i];
    CU_ASSERT_EQUAL(changed, 0);
}

static void ties_a_curand_engine_to_its_source(void)
{
    const randd_request *request = REQUEST("uniform", .engine = "curand-sobol32", .count = 1);
    CU_ASSERT(failed(make(request, NULL), RANDD_ERR_INVALID, "reply"));
    CU_ASSERT(failed(make(request, &(randd_reply){.backend = "a:b"}), RANDD_ERR_INVALID, "reply"));
    SUCCEEDS(make(request, &from_gpu));
    CU_ASSERT(holds(":backend=gpu:curand=10400:stream=0:") && holds(":dims=1:ordering=default:"));
    SUCCEEDS(randd_receipt_check(receipt, &from_gpu));
    CU_ASSERT(failed(randd_receipt_check(receipt, &from_cpu), RANDD_ERR_MISMATCH, "cpu"));
    CU_ASSERT(failed(randd_receipt_check(receipt, &from_later_gpu), RANDD_ERR_MISMATCH, "10500"));
    SUCCEEDS(make(REQUEST("uniform"), NULL));
    CU_ASSERT(failed(randd_receipt_check(receipt, &from_gpu), RANDD_ERR_MISMATCH, "portable"));
}

static void is_not_made_for_a_bad_request(void)
{
    const double weights[] = {1, NAN};
    CU_ASSERT(failed(make(NULL, NULL), RANDD_ERR_INVALID, "NULL"));
    CU_ASSERT(failed(make(REQUEST("gamma"), NULL), RANDD_ERR_INVALID, "shape"));
    CU_ASSERT(failed(make(REQUEST("rice"), NULL), RANDD_ERR_UNKNOWN_NAME, "rice"));
    CU_ASSERT(
        failed(make(REQUEST("categorical", PARAMS(randd_param_array("weights", weights, 2))), NULL),
               RANDD_ERR_INVALID, "weights[1]"));
    CU_ASSERT(!randd_receipt_text(receipt) && !randd_receipt_request(receipt));
    CU_ASSERT_EQUAL(randd_receipt_check(receipt, NULL), RANDD_ERR_INVALID);
}

static void a_bad_text_is_refused_with_its_cause(void)
{
    static const struct {
        const char *body;
        randd_status status;
        const char *cause;
    } cases[] = {
        {"randd-r3:", RANDD_ERR_UNSUPPORTED, "format 3"},
        {"randd-c1:1:philox:0:0:0:0", RANDD_ERR_INVALID, "this is a checkpoint"},
        {"randd-r1:version=1:engine=pcg", RANDD_ERR_UNKNOWN_NAME, "pcg"},
        {"randd-r1:version=1:engine=philox:stream=0", RANDD_ERR_INVALID, "seed"},
        {"randd-r1:version=1:engine=curand-philox:seed=0", RANDD_ERR_INVALID, "backend"},
        {ADDRESS "count=1e3", RANDD_ERR_INVALID, "count"},
        {ADDRESS "count=1:dtype=f64", RANDD_ERR_INVALID, "distribution"},
        {NORMALS ":", RANDD_ERR_INVALID, "parameters"},
        {NORMALS ":mean=", RANDD_ERR_INVALID, "mean"},
        {NORMALS ":mean=1:mean=1", RANDD_ERR_INVALID, "twice"},
        {NORMALS ":mean=1e999", RANDD_ERR_INVALID, "mean"},
        {NORMALS ":mean=1,x", RANDD_ERR_INVALID, "mean"},
        {NORMALS ":mean=$1", RANDD_ERR_INVALID, "character"},
        {NORMALS ":skew=1", RANDD_ERR_UNKNOWN_NAME, "skew"},
        {NORMALS ":a=1,1:b=1:c=1:d=1:e=1:f=1:g=1", RANDD_ERR_INVALID, "parameters"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        CU_ASSERT(failed(parse(with_checksum(cases[i].body)), cases[i].status, cases[i].cause));
    CU_ASSERT(failed(parse(NORMALS ":00000000"), RANDD_ERR_INVALID, "damaged"));
    CU_ASSERT(failed(parse(NORMALS), RANDD_ERR_INVALID, "cut short"));
    /* A later release can add a parameter, which earlier receipts then lack. */
    SUCCEEDS(parse(with_checksum(NORMALS)));
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(spells_out_the_defaults),
        UNIT_TEST(replays_the_same_bytes),
        UNIT_TEST(keeps_every_bit_of_a_long_array_in_any_rounding_mode),
        UNIT_TEST(ties_a_curand_engine_to_its_source),
        UNIT_TEST(is_not_made_for_a_bad_request),
        UNIT_TEST(a_bad_text_is_refused_with_its_cause),
        CU_TEST_INFO_NULL,
    };
    int status = unit_run("receipt", tests);
    randd_receipt_free(receipt);
    return status;
}
