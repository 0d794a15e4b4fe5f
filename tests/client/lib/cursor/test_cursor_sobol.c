/* A cursor on the engine sobol, which serves one run. */
#include "tests/client/lib/cursor/checks.h"

#include <math.h>
#include <randd/sample.h>

#define FAILS(call, status, cause) CU_ASSERT(cursor_failed(cursor, call, status, cause))
#define POINTS(name, dims, ...) REQUEST(name, PARAMS(randd_param_int("dims", dims)), __VA_ARGS__)
#define PLAIN(n) REQUEST("uniform", PARAMS(randd_param_int("scramble", 0)), .count = (n))

static double values[1024];

static randd_status draw(randd_cursor *cursor, const randd_request *what)
{
    return randd_draw(cursor, what, values, sizeof values);
}

static void calls_go_on_through_the_points(void)
{
    /* Van der Corput's sequence, in Gray-code order. */
    static const double points[] = {0, 0.5, 0.75, 0.25, 0.375, 0.875, 0.625};
    randd_cursor *cursor = OPEN(.engine = "sobol");
    for (size_t done = 0, count = 1; done < 7; done += count, count *= 2)
        SUCCEEDS(randd_draw(cursor, PLAIN(count), values + done, 8 * count));
    for (size_t i = 0; i < 7; i++)
        CU_ASSERT(fabs(values[i] - points[i]) <= 0x1p-53);
    randd_cursor_close(cursor);
}

static void another_run_is_refused_and_moves_nothing(void)
{
    randd_cursor *cursor = OPEN(.engine = "sobol", .seed = 1);
    const randd_request *other = POINTS("normal", 2, .count = 9);
    randd_request stale;
    SUCCEEDS(randd_cursor_locate(cursor, other, &stale));
    SUCCEEDS(draw(cursor, REQUEST("uniform", .count = 3)));
    FAILS(draw(cursor, other), RANDD_ERR_UNSUPPORTED,
          "uniform f64 in 1 dimension; normal f64 in 2 dimensions would reuse the same points");
    FAILS(draw(cursor, POINTS("uniform", 2, .count = 1)), RANDD_ERR_UNSUPPORTED, "another stream");
    FAILS(draw(cursor, REQUEST("uniform", "f32", .count = 1)), RANDD_ERR_UNSUPPORTED, "f32");
    FAILS(draw(cursor, PLAIN(1)), RANDD_ERR_UNSUPPORTED, "scramble=0");
    FAILS(randd_cursor_advance(cursor, &stale, NULL, 9), RANDD_ERR_INVALID, "next");
    SUCCEEDS(randd_uniform_f64(cursor, -1, 1, values, 2));
    CU_ASSERT(next_is_at(cursor, POINTS("uniform", 1, .count = 1), 0, 5));
    SUCCEEDS(randd_cursor_set_stream(cursor, UINT64_MAX));
    SUCCEEDS(draw(cursor, other));
    CU_ASSERT(fill_gives(
        POINTS("normal", 2, .engine = "sobol", .seed = 1, .stream = UINT64_MAX, .count = 9), values,
        18 * sizeof *values));
    randd_cursor_close(cursor);
}

static void typed_calls_give_one_dimension_and_single_calls_are_refused(void)
{
    randd_cursor *cursor = OPEN(.engine = "sobol", .seed = 1);
    FAILS(randd_next_normal(cursor, 0, 1, values), RANDD_ERR_UNSUPPORTED, "only the bulk calls");
    FAILS(randd_gamma_f64(cursor, 2, 1, values, 1), RANDD_ERR_UNSUPPORTED, "gamma");
    FAILS(randd_cursor_get_rng(cursor, &(randd_rng){0}), RANDD_ERR_UNSUPPORTED, "sobol");
    SUCCEEDS(randd_normal_f64(cursor, 0, 1, values, 3));
    FAILS(randd_next_normal(cursor, 0, 1, values), RANDD_ERR_UNSUPPORTED, "only the bulk calls");
    SUCCEEDS(randd_normal_f64(cursor, 0, 1, values + 3, 4));
    CU_ASSERT(fill_gives(POINTS("normal", 1, .engine = "sobol", .seed = 1, .count = 7), values,
                         7 * sizeof *values));
    randd_cursor_close(cursor);
}

static void it_has_no_origin_and_ends_at_the_last_point(void)
{
    const uint64_t end = UINT64_C(1) << 52;
    randd_cursor *cursor = OPEN(.engine = "sobol", .origin = 4);
    FAILS(draw(cursor, PLAIN(1)), RANDD_ERR_INVALID, "origin");
    randd_cursor_close(cursor);
    cursor = OPEN(.engine = "sobol");
    FAILS(randd_cursor_seek(cursor, PLAIN(0), 4, 0), RANDD_ERR_INVALID, "origin");
    FAILS(randd_cursor_seek(cursor, PLAIN(0), 0, end + 1), RANDD_ERR_INVALID, "offset");
    SUCCEEDS(randd_cursor_seek(cursor, REQUEST("uniform"), 0, end - 3));
    SUCCEEDS(randd_uniform_f64(cursor, 0, 1, values, 3));
    FAILS(randd_uniform_f64(cursor, 0, 1, values, 1), RANDD_ERR_INVALID, "offset");
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 0, 0));
    SUCCEEDS(draw(cursor, PLAIN(1)));
    randd_cursor_close(cursor);
}

static void a_checkpoint_holds_the_run(void)
{
    randd_cursor *first = OPEN(.engine = "sobol", .seed = 1), *cursor = OPEN(.seed = 0);
    const char *text;
    SUCCEEDS(draw(first, POINTS("normal", 3, .count = 5)));
    SUCCEEDS(randd_checkpoint(first, &text));
    CU_ASSERT_STRING_EQUAL(text,
                           with_checksum("randd-c1:1:sobol:1:0:0:0:5:normal:inverse:f64:3:1:1"));
    SUCCEEDS(randd_restore(cursor, text));
    CU_ASSERT(next_is_at(cursor, POINTS("normal", 3, .count = 1), 0, 5));
    SUCCEEDS(randd_cursor_seek(first, PLAIN(0), 0, 7));
    SUCCEEDS(randd_checkpoint(first, &text));
    CU_ASSERT_STRING_EQUAL(
        text, with_checksum("randd-c2:1:sobol:1:0:0:0:7:uniform:-:f64:1:1:1:scramble=0"));
    SUCCEEDS(randd_restore(cursor, text));
    CU_ASSERT(next_is_at(cursor, PLAIN(1), 0, 7));
    FAILS(draw(cursor, REQUEST("uniform", .count = 1)), RANDD_ERR_UNSUPPORTED, "one run");
    FAILS(randd_restore(cursor, with_checksum("randd-c1:1:sobol:1:0:0:4")), RANDD_ERR_INVALID,
          "origin");
    FAILS(randd_restore(
              cursor, with_checksum("randd-c2:1:sobol:1:0:0:0:7:uniform:-:f64:1:1:1:per-value=1")),
          RANDD_ERR_INVALID, "distribution");
    randd_cursor_close(first);
    randd_cursor_close(cursor);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(calls_go_on_through_the_points),
        UNIT_TEST(another_run_is_refused_and_moves_nothing),
        UNIT_TEST(typed_calls_give_one_dimension_and_single_calls_are_refused),
        UNIT_TEST(it_has_no_origin_and_ends_at_the_last_point),
        UNIT_TEST(a_checkpoint_holds_the_run),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_sobol", tests);
}
