/* What a plan refuses of boxes, ids, a parameter for each value and narrow dtypes, and why. */
#include "core/cpu/generate.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define REQUEST(...) (&(randd_request){.size = sizeof(randd_request), .distribution = __VA_ARGS__})
#define PARAMS(...) \
    .params = (randd_param[]){__VA_ARGS__}, .param_count = COUNT(randd_param, __VA_ARGS__)
#define BOX(...) .box = (randd_axis[]){__VA_ARGS__}, .axes = COUNT(randd_axis, __VA_ARGS__)
#define IDS(...) \
    .stream_ids = (uint64_t[]){__VA_ARGS__}, .stream_id_count = COUNT(uint64_t, __VA_ARGS__)
#define EACH(name, ...) randd_param_array(name, (double[]){__VA_ARGS__}, COUNT(double, __VA_ARGS__))
#define BIT(n) (UINT64_C(1) << (n))

static rd_plan plan;
static rd_error error;

static bool accepted(const randd_request *request)
{
    return rd_plan_init(&plan, request, &error) == RANDD_OK &&
           rd_check_arrays(&plan, RD_ISA_PORTABLE, &error) == RANDD_OK;
}

static bool part_accepted(const randd_request *request, uint64_t first, uint64_t count)
{
    return rd_plan_init_part(&plan, request, (rd_range){first, count}, &error) == RANDD_OK &&
           rd_check_arrays(&plan, RD_ISA_PORTABLE, &error) == RANDD_OK;
}

static bool refused_for(bool was_accepted, const char *cause)
{
    if (!was_accepted && error.status == RANDD_ERR_INVALID && strstr(error.message, cause))
        return true;
    printf("\nwanted '%s', got '%s'\n", cause, was_accepted ? "accepted" : error.message);
    return false;
}

static bool refused(const randd_request *request, const char *cause)
{
    return refused_for(accepted(request), cause);
}

static void bad_boxes(void)
{
    CU_ASSERT(refused(REQUEST("bits", BOX({6, 0, 6}, {10, 4, 11})), "4:11 of axis 1"));
    CU_ASSERT(refused(REQUEST("bits", BOX({6, 3, 2})), "3:2 of axis 0"));
    CU_ASSERT(refused(REQUEST("bits", .axes = 2), "box is NULL"));
    CU_ASSERT(refused(REQUEST("bits", .box = (randd_axis[9]){{0}}, .axes = 9), "at most 8"));
    CU_ASSERT(refused(REQUEST("bits", BOX({6, 0, 3}, {10, 0, 10}), .count = 30), "array, 60"));
    CU_ASSERT(refused(REQUEST("bits", BOX({BIT(32), 0, 1}, {BIT(32), 0, 1})), "2^64 values"));
    CU_ASSERT(refused(REQUEST("bits", BOX({6, 0, 3}), .flags = RANDD_ENDLESS), "takes no box"));
    CU_ASSERT(refused(REQUEST("bits", .engine = "curand-philox", BOX({6, 0, 3})), "takes no box"));
    CU_ASSERT(
        refused(REQUEST("bits", BOX({BIT(40), 0, BIT(40)}), .streams = BIT(24)), "2^64 bytes"));
    /* The whole array must fit the stream, though the box lies at its start. */
    CU_ASSERT(accepted(REQUEST("normal", BOX({BIT(31), 0, 1}, {BIT(32), 0, 1}))));
    CU_ASSERT(refused(REQUEST("normal", BOX({BIT(31), 0, 1}, {BIT(32), 0, 1}), .offset = 1),
                      "the stream's end"));
}

static void empty_forms_have_no_values(void)
{
    const uint64_t id = 0;
    CU_ASSERT(accepted(REQUEST("bits", BOX({6, 2, 2}, {10, 0, 5}))) && plan.total == 0);
    CU_ASSERT(accepted(REQUEST("bits", BOX({6, 0, 6}, {10, 10, 10}))) && plan.total == 0);
    CU_ASSERT(accepted(REQUEST("bits", BOX({0, 0, 0}, {BIT(63), 0, 1}, {BIT(63), 0, 1}))) &&
              plan.total == 0);
    CU_ASSERT(accepted(REQUEST("bits", .stream_ids = &id, .count = 5)) && plan.total == 0);
    CU_ASSERT(accepted(REQUEST("poisson", PARAMS(randd_param_array("lambda", NULL, 0)))) &&
              plan.total == 0);
}

static void bad_ids(void)
{
    CU_ASSERT(refused(REQUEST("bits", .stream_id_count = 2, .count = 1), "stream_ids is NULL"));
    CU_ASSERT(refused(REQUEST("bits", IDS(4, 4), .streams = 3, .count = 1), "2 stream ids"));
    CU_ASSERT(refused(REQUEST("bits", IDS(4), .flags = RANDD_ENDLESS), "takes no stream ids"));
    CU_ASSERT(
        refused(REQUEST("bits", .engine = "curand-philox", IDS(0), .count = 1), "only stream 0"));
    CU_ASSERT(accepted(REQUEST("bits", IDS(UINT64_MAX, 0), .count = 1)));
    CU_ASSERT(accepted(REQUEST("bits", IDS(0, 0, 0), .stream = UINT64_MAX, .count = 1)));
    CU_ASSERT(refused(REQUEST("bits", IDS(0, 1, 2, 3), .stream = UINT64_MAX - 1, .count = 1),
                      "stream_ids[2]=2 is out of range"));
    CU_ASSERT(refused(REQUEST("bits", .engine = "mrg32k3a", IDS(BIT(51) - 1, BIT(51)), .count = 1),
                      "stream_ids[1]=2251799813685248"));
}

static void bad_arrays(void)
{
    const double two[] = {1, 2};
    const randd_param rates = EACH("lambda", 1, 2, 3, 4, 5, 6);
    CU_ASSERT(accepted(REQUEST("poisson", PARAMS(rates), .streams = 2, .count = 3)));
    CU_ASSERT(accepted(REQUEST("poisson", PARAMS(rates), IDS(7, 7), BOX({9, 1, 4}))));
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(rates), .count = 5), "6 elements for 5 values"));
    CU_ASSERT(
        refused(REQUEST("poisson", PARAMS(rates), .streams = 2, .count = 6), "for 12 values"));
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(rates), BOX({6, 0, 3})), "for 3 values"));
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(rates)), "for 0 values"));
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(rates), .flags = RANDD_ENDLESS), "endless"));
    CU_ASSERT(refused(REQUEST("poisson", .engine = "curand-philox", PARAMS(rates), .count = 6),
                      "not an array"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(EACH("mean", 1, 2), EACH("stddev", 1)), .count = 2),
                      "stddev has 1 elements"));
    CU_ASSERT(refused(REQUEST("normal", PARAMS(EACH("method", 0)), .count = 1), "its words"));
    CU_ASSERT(refused(REQUEST("sphere", PARAMS(EACH("dims", 2, 3)), .count = 2), "not an array"));
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(randd_param_array("lambda", NULL, 1)), .count = 1),
                      "lambda is NULL"));
    const randd_param shifted = {
        "lambda", RANDD_PARAM_ARRAY, {.elements = (const char *)two + 4}, 1};
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(shifted), .count = 1), "not aligned"));
    CU_ASSERT(
        refused(REQUEST("categorical", PARAMS(randd_param_array_f32("weights", (float[]){1}, 1))),
                "in f64"));
}

static void the_first_bad_element_is_named_with_its_range(void)
{
    CU_ASSERT(refused(REQUEST("poisson", PARAMS(EACH("lambda", 1, -2, NAN)), .count = 3),
                      "lambda[1]=-2 is out of range; its range is: 0 to 1e15"));
    CU_ASSERT(
        refused(REQUEST("binomial", PARAMS(EACH("n", 1, 2, -1), EACH("p", 1, 2, 0)), .count = 3),
                "p[1]=2"));
    CU_ASSERT(refused(REQUEST("binomial", PARAMS(EACH("n", 1, 2.5), EACH("p", 1, 1)), .count = 2),
                      "n[1] must be a 64-bit integer, not 2.5"));
    CU_ASSERT(refused(REQUEST("uniform", PARAMS(EACH("low", 0, 1)), .count = 2), "with low[1]=1"));
    CU_ASSERT(refused(REQUEST("poisson", .dtype = "u8", PARAMS(EACH("lambda", 1, 250)), .count = 2),
                      "lambda[1]=250"));
}

static void one_nan_among_ten_million_rates(void)
{
    const size_t count = 10000000;
    float *rates = malloc(count * sizeof *rates);
    if (!rates)
        abort();
    for (size_t i = 0; i < count; i++)
        rates[i] = i == count - 2 ? NAN : (float)(i % 1000);
    randd_client *client = randd_open("local", NULL);
    const randd_reply *reply;
    CU_ASSERT(randd_shape(client,
                          REQUEST("poisson", .count = count,
                                  PARAMS(randd_param_array_f32("lambda", rates, count))),
                          &reply) == RANDD_ERR_INVALID);
    CU_ASSERT(strstr(randd_message(client), "lambda[9999998]=nan") != NULL);
    randd_close(client);
    free(rates);
}

static void a_part_has_just_its_own_arrays_and_the_wholes_indices(void)
{
    const randd_request *request = REQUEST("poisson", PARAMS(EACH("lambda", 1, 2, -3)), IDS(5, 6),
                                           .streams = 100, .count = 10);
    CU_ASSERT(refused_for(part_accepted(request, 508, 3), "lambda[510]=-3"));
    CU_ASSERT(refused_for(part_accepted(request, 509, 2), "3 elements for 2 values"));
    CU_ASSERT(refused_for(part_accepted(request, 500, 3),
                          "2 stream ids, and the values asked for need 1"));
    CU_ASSERT(refused_for(part_accepted(request, 998, 3), "passes the request's 1000"));
    CU_ASSERT(refused_for(part_accepted(request, UINT64_MAX, 3), "passes the request's 1000"));
    request = REQUEST("bits", IDS(0, UINT64_MAX), .stream = 1, .streams = 100, .count = 10);
    CU_ASSERT(refused_for(part_accepted(request, 509, 2), "stream_ids[51]"));
}

static void narrow_dtypes_hold_exactly_their_ranges(void)
{
    static const struct {
        const char *dtype;
        int64_t least, greatest;
    } ranges[] = {{"bool", 0, 1},
                  {"u8", 0, 255},
                  {"i8", -128, 127},
                  {"u16", 0, 65535},
                  {"i16", -32768, 32767}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        for (int past = 0; past < 3; past++) {
            const randd_param low = randd_param_int("low", ranges[i].least - (past == 1));
            const randd_param high = randd_param_int("high", ranges[i].greatest + 1 + (past == 2));
            const randd_request *request =
                REQUEST("integers", .dtype = ranges[i].dtype, PARAMS(low, high), .count = 1);
            CU_ASSERT(past ? refused(request, "use a wider dtype") : accepted(request));
        }
    CU_ASSERT(refused(REQUEST("bits", .dtype = "u8"), "no dtype 'u8'"));
    CU_ASSERT(refused(REQUEST("poisson", .dtype = "bool", PARAMS(randd_param_real("lambda", 1))),
                      "no dtype 'bool'"));
    CU_ASSERT(refused(REQUEST("normal", .dtype = "bf16", .engine = "curand-philox"), "no dtype"));
}

int main(void)
{
    const CU_TestInfo tests[] = {UNIT_TEST(bad_boxes),
                                 UNIT_TEST(empty_forms_have_no_values),
                                 UNIT_TEST(bad_ids),
                                 UNIT_TEST(bad_arrays),
                                 UNIT_TEST(the_first_bad_element_is_named_with_its_range),
                                 UNIT_TEST(one_nan_among_ten_million_rates),
                                 UNIT_TEST(a_part_has_just_its_own_arrays_and_the_wholes_indices),
                                 UNIT_TEST(narrow_dtypes_hold_exactly_their_ranges),
                                 CU_TEST_INFO_NULL};
    return unit_run("plan_forms", tests);
}
