/* How a cursor moves, and what it refuses. */
#include "tests/client/lib/cursor/checks.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

/* The low 63 bits of the first 8 bytes, little-endian, of FIPS 180's SHA-256 of "abc". */
#define ABC_HASH UINT64_C(0x6ACF018FBF1678BA)

#define FAILS(call, status, cause) CU_ASSERT(cursor_failed(cursor, call, status, cause))

static double values[64];

static randd_status draw(randd_cursor *cursor, const randd_request *what)
{
    return randd_draw(cursor, what, values, sizeof values);
}

static void starts_at_random123s_known_answer(void)
{
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    uint32_t words[2];
    uint64_t pair;
    SUCCEEDS(randd_bits_u32(cursor, words, 2));
    CU_ASSERT(words[0] == 0x6627E8D5 && words[1] == 0xE169C58D);
    SUCCEEDS(randd_cursor_set_stream(cursor, 0));
    SUCCEEDS(randd_bits_u64(cursor, &pair, 1));
    CU_ASSERT_EQUAL(pair, UINT64_C(0xE169C58D6627E8D5));
    randd_cursor_close(cursor);
}

static void continues_whatever_the_parameters(void)
{
    for (size_t i = 0; i < 3; i++) {
        const char *engine = portable_engines[i];
        randd_cursor *cursor = OPEN(.seed = 5, .stream = 6, .origin = 3, .engine = engine);
        SUCCEEDS(randd_normal_f64(cursor, 0, 1, values, 1));
        SUCCEEDS(randd_uniform_f64(cursor, 0, 1, NULL, 0));
        SUCCEEDS(randd_normal_f64(cursor, 0, 1, values + 1, 3));
        CU_ASSERT(fill_gives(
            REQUEST("normal", .engine = engine, .seed = 5, .stream = 6, .origin = 3, .count = 4),
            values, 4 * sizeof(double)));
        CU_ASSERT(next_is_at(
            cursor,
            REQUEST("normal", .dtype = "f64",
                    PARAMS(randd_param_real("mean", 9), randd_param_word("method", "box-muller"))),
            3, 4));
        randd_cursor_close(cursor);
    }
}

static void moves_its_origin_when_the_run_changes(void)
{
    randd_cursor *cursor = OPEN(.origin = 1);
    SUCCEEDS(draw(cursor, REQUEST("normal", .count = 3))); /* words 1 to 8 */
    CU_ASSERT(next_is_at(cursor, REQUEST("uniform"), 12, 0));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal", .dtype = "f32"), 12, 0));
    CU_ASSERT(
        next_is_at(cursor, REQUEST("normal", PARAMS(randd_param_word("method", "polar"))), 12, 0));
    SUCCEEDS(draw(cursor, REQUEST("bits", .count = 4)));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 16, 0));
    SUCCEEDS(draw(cursor, REQUEST("bits", .count = 1)));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 20, 0));

    const double alpha[] = {1, 2, 3};
    SUCCEEDS(draw(cursor,
                  REQUEST("dirichlet", PARAMS(randd_param_array("alpha", alpha, 2)), .count = 3)));
    CU_ASSERT(next_is_at(
        cursor, REQUEST("dirichlet", PARAMS(randd_param_array("alpha", alpha + 1, 2))), 20, 3));
    CU_ASSERT(next_is_at(cursor, REQUEST("dirichlet", PARAMS(randd_param_array("alpha", alpha, 3))),
                         32, 0));
    randd_cursor_close(cursor);
}

static void draws_rows_from_the_streams_that_follow(void)
{
    randd_cursor *cursor = OPEN(.stream = 10);
    SUCCEEDS(draw(cursor, REQUEST("uniform", .count = 3, .streams = 2)));
    SUCCEEDS(draw(cursor, REQUEST("uniform", .count = 5, .streams = 4)));
    CU_ASSERT(fill_gives(REQUEST("uniform", .stream = 13, .offset = 3, .count = 5), values + 15,
                         5 * sizeof(double)));
    randd_cursor_close(cursor);
}

#define SAME_AS(call, type, ...)                                                  \
    do {                                                                          \
        type out[5];                                                              \
        SUCCEEDS(randd_cursor_set_stream(cursor, 0));                             \
        SUCCEEDS(call);                                                           \
        CU_ASSERT(fill_gives(REQUEST(__VA_ARGS__, .count = 5), out, sizeof out)); \
    } while (0)

static void typed_calls_make_their_requests(void)
{
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    const randd_param low = randd_param_int("low", -3), high = randd_param_int("high", 7),
                      mean = randd_param_int("mean", 3), stddev = randd_param_int("stddev", 7),
                      shape = randd_param_int("shape", 3), scale = randd_param_int("scale", 7);
    SAME_AS(randd_uniform_f32(cursor, -3, 7, out, 5), float, "uniform", "f32", PARAMS(low, high));
    SAME_AS(randd_uniform_f64(cursor, -3, 7, out, 5), double, "uniform", PARAMS(low, high));
    SAME_AS(randd_normal_f32(cursor, 3, 7, out, 5), float, "normal", "f32", PARAMS(mean, stddev));
    SAME_AS(randd_normal_f64(cursor, 3, 7, out, 5), double, "normal", PARAMS(mean, stddev));
    SAME_AS(randd_exponential_f32(cursor, 7, out, 5), float, "exponential", "f32", PARAMS(scale));
    SAME_AS(randd_exponential_f64(cursor, 7, out, 5), double, "exponential", PARAMS(scale));
    SAME_AS(randd_gamma_f32(cursor, 3, 7, out, 5), float, "gamma", "f32", PARAMS(shape, scale));
    SAME_AS(randd_gamma_f64(cursor, 3, 7, out, 5), double, "gamma", PARAMS(shape, scale));
    SAME_AS(randd_integers_i64(cursor, -3, 7, out, 5), int64_t, "integers", PARAMS(low, high));
    SAME_AS(randd_poisson_i64(cursor, 40, out, 5), int64_t, "poisson",
            PARAMS(randd_param_int("lambda", 40)));
    randd_cursor_close(cursor);
}

static void keeps_its_name_across_streams(void)
{
    randd_cursor *cursor = OPEN(.seed = 4, .stream_name = "abc", .stream = 2, .origin = 9);
    randd_request place = {.size = sizeof place};
    SUCCEEDS(randd_gamma_f64(cursor, 2, 1, values, 3));
    SUCCEEDS(randd_cursor_place(cursor, &place));
    CU_ASSERT(place.seed == 4 && place.stream == ABC_HASH + 2 && place.version == 1);
    CU_ASSERT(place.origin == 9 && place.offset == 3);
    CU_ASSERT_STRING_EQUAL(place.engine, "philox");
    CU_ASSERT_STRING_EQUAL(place.distribution, "gamma");
    CU_ASSERT_STRING_EQUAL(place.dtype, "f64");

    FAILS(randd_cursor_set_stream(cursor, UINT64_MAX - ABC_HASH + 1), RANDD_ERR_INVALID, "range");
    SUCCEEDS(randd_cursor_set_stream(cursor, UINT64_MAX - ABC_HASH));
    SUCCEEDS(randd_cursor_place(cursor, &place));
    CU_ASSERT(place.stream == UINT64_MAX && !place.origin && !place.offset && !place.distribution);
    randd_cursor_close(cursor);
}

static void check_bad_options(randd_cursor *cursor, randd_status status, const char *cause)
{
    const char *checkpoint;
    FAILS(randd_normal_f64(cursor, 0, 1, values, 1), status, cause);
    FAILS(randd_next_normal(cursor, 0, 1, values), status, cause);
    FAILS(randd_checkpoint(cursor, &checkpoint), status, cause);
    FAILS(randd_cursor_set_stream(cursor, 0), status, cause);
    randd_cursor_close(cursor);
}

static void reports_bad_options_on_every_use(void)
{
    check_bad_options(OPEN(.engine = "pcg"), RANDD_ERR_UNKNOWN_NAME, "pcg");
    check_bad_options(OPEN(.version = 2), RANDD_ERR_UNSUPPORTED, "version");
    check_bad_options(OPEN(.flags = RANDD_ENDLESS), RANDD_ERR_INVALID, "flags");
    check_bad_options(OPEN(.stream_name = ""), RANDD_ERR_INVALID, "name");
    check_bad_options(OPEN(.stream_name = "abc", .stream = UINT64_MAX), RANDD_ERR_INVALID,
                      "stream");
    check_bad_options(OPEN(.engine = "mrg32k3a", .stream = UINT64_C(1) << 51), RANDD_ERR_INVALID,
                      "stream");
    check_bad_options(OPEN(.engine = "mrg32k3a", .seed = 0xAAAAAAAA55555555), RANDD_ERR_INVALID,
                      "seed");
    check_bad_options(OPEN(.engine = "curand-sobol32", .flags = RANDD_SEED_GIVEN),
                      RANDD_ERR_INVALID, "seed");
    check_bad_options(randd_cursor_open(NULL, &(randd_cursor_options){0}), RANDD_ERR_INVALID,
                      "size");
    check_bad_options(NULL, RANDD_ERR_NO_MEMORY, "memory");
}

static void stays_put_after_an_error(void)
{
    randd_cursor *cursor = OPEN(.seed = 1);
    const double weights[] = {1, NAN};
    SUCCEEDS(draw(cursor, REQUEST("normal", .count = 1)));
    FAILS(randd_gamma_f64(cursor, -1, 1, values, 1), RANDD_ERR_INVALID, "shape");
    FAILS(randd_bits_u32(cursor, NULL, 1), RANDD_ERR_INVALID, "buffer");
    FAILS(randd_uniform_f64(cursor, 0, 1, values, SIZE_MAX / 8 + 2), RANDD_ERR_INVALID, "count");
    FAILS(draw(cursor, REQUEST("uniform", .count = 65)), RANDD_ERR_INVALID, "bytes");
    FAILS(draw(cursor, REQUEST("rice", .count = 1)), RANDD_ERR_UNKNOWN_NAME, "rice");
    FAILS(draw(cursor, REQUEST("bits", .flags = RANDD_ENDLESS)), RANDD_ERR_INVALID, "endless");
    FAILS(draw(cursor, REQUEST("categorical", PARAMS(randd_param_array("weights", weights, 2)),
                               .count = 1)),
          RANDD_ERR_INVALID, "weights[1]");
    FAILS(draw(cursor, NULL), RANDD_ERR_INVALID, "NULL");
    FAILS(draw(cursor, REQUEST("bits", .seed = 1)), RANDD_ERR_INVALID, "sets seed");
    FAILS(draw(cursor, REQUEST("bits", .offset = 1)), RANDD_ERR_INVALID, "sets offset");
    FAILS(draw(cursor, REQUEST("bits", .stream_name = "a")), RANDD_ERR_INVALID, "sets stream_name");
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 0, 1));
    randd_cursor_close(cursor);
}

static void ends_with_its_stream(void)
{
    randd_cursor *cursor = OPEN(.origin = UINT64_MAX - 7);
    FAILS(draw(cursor, REQUEST("normal", .count = 5)), RANDD_ERR_INVALID, "2^64");
    SUCCEEDS(draw(cursor, REQUEST("normal", .count = 1)));
    SUCCEEDS(draw(cursor, REQUEST("bits", .count = 3)));
    FAILS(draw(cursor, REQUEST("uniform", .count = 1)), RANDD_ERR_INVALID, "2^64");
    SUCCEEDS(draw(cursor, REQUEST("bits", .count = 1)));
    FAILS(draw(cursor, REQUEST("bits", .count = 1)), RANDD_ERR_INVALID, "2^64");
    FAILS(draw(cursor, REQUEST("uniform", .count = 1)), RANDD_ERR_INVALID, "2^64");
    randd_cursor_close(cursor);
}

static void advances_by_what_was_delivered(void)
{
    randd_cursor *cursor = OPEN(.seed = 1);
    randd_request located, other;
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("normal", .count = 10), &located));
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("bits", .flags = RANDD_ENDLESS), &other));
    FAILS(randd_cursor_advance(cursor, &located, NULL, 11), RANDD_ERR_INVALID, "count");
    FAILS(randd_cursor_advance(cursor, &located, &from_gpu, 1), RANDD_ERR_MISMATCH, "portable");
    SUCCEEDS(randd_cursor_advance(cursor, &located, NULL, 0));
    SUCCEEDS(randd_cursor_advance(cursor, &located, NULL, 3));
    FAILS(randd_cursor_advance(cursor, &located, NULL, 3), RANDD_ERR_INVALID, "already past");
    SUCCEEDS(randd_cursor_advance(cursor, &located, NULL, 5));
    FAILS(randd_cursor_advance(cursor, &other, NULL, 99), RANDD_ERR_INVALID, "not the cursor's");
    located.stream++;
    FAILS(randd_cursor_advance(cursor, &located, NULL, 7), RANDD_ERR_INVALID, "not the cursor's");
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 0, 5));

    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("bits", .flags = RANDD_ENDLESS), &other));
    SUCCEEDS(randd_cursor_advance(cursor, &other, NULL, 1001));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 12 + 1004, 0));
    randd_cursor_close(cursor);
}

static void fills_a_later_releases_request(void)
{
    struct {
        randd_request request;
        uint64_t later_field;
    } what = {{.size = sizeof what, .distribution = "bits"}, 0}, located = {.later_field = 7};
    randd_cursor *cursor = OPEN(.seed = 3);
    SUCCEEDS(randd_cursor_locate(cursor, &what.request, &located.request));
    CU_ASSERT(located.request.size == sizeof what && located.request.seed == 3);
    CU_ASSERT_EQUAL(located.later_field, 0);
    randd_cursor_close(cursor);
}

static void holds_a_curand_engine_to_one_ordering_and_source(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-xorwow");
    randd_request located;
    FAILS(draw(cursor, REQUEST("normal", .count = 1)), RANDD_ERR_UNSUPPORTED, "daemon");
    FAILS(randd_next_normal(cursor, 0, 1, values), RANDD_ERR_UNSUPPORTED, "daemon");
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("normal", .count = 9), &located));
    FAILS(randd_cursor_advance(cursor, &located, NULL, 1), RANDD_ERR_INVALID, "reply");
    SUCCEEDS(randd_cursor_advance(cursor, &located, &from_gpu, 1));
    FAILS(randd_cursor_advance(cursor, &located, &from_cpu, 2), RANDD_ERR_MISMATCH, "cpu");
    FAILS(randd_cursor_advance(cursor, &located, &from_later_gpu, 2), RANDD_ERR_MISMATCH, "10500");
    CU_ASSERT(next_is_at(cursor, REQUEST("uniform"), 1, 0));
    FAILS(randd_cursor_locate(
              cursor, REQUEST("normal", PARAMS(randd_param_word("ordering", "legacy"))), &located),
          RANDD_ERR_UNSUPPORTED, "ordering");
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 0, 1));
    randd_cursor_close(cursor);
}

static bool child_must_take_a_stream(randd_cursor *cursor)
{
    const char *checkpoint, *advice = "randd_cursor_set_stream";
    return cursor_failed(cursor, randd_next_normal(cursor, 0, 1, values), RANDD_ERR_FORKED,
                         advice) &&
           cursor_failed(cursor, draw(cursor, REQUEST("bits")), RANDD_ERR_FORKED, advice) &&
           cursor_failed(cursor, randd_checkpoint(cursor, &checkpoint), RANDD_ERR_FORKED, advice) &&
           randd_cursor_set_stream(cursor, 1) == RANDD_OK &&
           randd_next_normal(cursor, 0, 1, values) == RANDD_OK &&
           randd_normal_f64(cursor, 0, 1, values + 1, 1) == RANDD_OK &&
           fill_gives(REQUEST("normal", .seed = 8, .stream = 1, .count = 2), values,
                      2 * sizeof(double));
}

static void refuses_a_forked_child_until_it_takes_a_stream(void)
{
    randd_cursor *cursor = OPEN(.seed = 8);
    SUCCEEDS(randd_normal_f64(cursor, 0, 1, values, 2));
    SUCCEEDS(randd_next_normal(cursor, 0, 1, values)); /* leaves a value made ahead */
    pid_t child = fork();
    if (child == 0)
        _exit(!child_must_take_a_stream(cursor));
    int status;
    CU_ASSERT(waitpid(child, &status, 0) == child && status == 0);
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 0, 3));
    randd_cursor_close(cursor);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(starts_at_random123s_known_answer),
        UNIT_TEST(continues_whatever_the_parameters),
        UNIT_TEST(moves_its_origin_when_the_run_changes),
        UNIT_TEST(draws_rows_from_the_streams_that_follow),
        UNIT_TEST(typed_calls_make_their_requests),
        UNIT_TEST(keeps_its_name_across_streams),
        UNIT_TEST(reports_bad_options_on_every_use),
        UNIT_TEST(stays_put_after_an_error),
        UNIT_TEST(ends_with_its_stream),
        UNIT_TEST(advances_by_what_was_delivered),
        UNIT_TEST(fills_a_later_releases_request),
        UNIT_TEST(holds_a_curand_engine_to_one_ordering_and_source),
        UNIT_TEST(refuses_a_forked_child_until_it_takes_a_stream),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor", tests);
}
