/* How a cursor moves with a parameter for each value, a list of streams, a box or a narrow dtype.
 */
#include "tests/client/lib/cursor/checks.h"

#include <randd/sample.h>
#include <stdlib.h>

#define FAILS(call, status, cause) CU_ASSERT(cursor_failed(cursor, call, status, cause))
#define GAMMAS(shapes, n) \
    REQUEST("gamma", PARAMS(randd_param_array("shape", shapes, n)), .count = (n))
#define GAMMA(shape) REQUEST("gamma", PARAMS(randd_param_real("shape", shape)), .count = 1)

static const double shapes[] = {1, 2, 1, 0.5, 7};
static double values[64];

static randd_status draw(randd_cursor *cursor, const randd_request *what)
{
    return randd_draw(cursor, what, values, sizeof values);
}

static void array_calls_are_one_run_apart_from_scalar_calls(void)
{
    randd_cursor *cursor = OPEN(.seed = 3), *resumed = OPEN(.seed = 0);
    double pieces[5];
    const char *checkpoint;
    SUCCEEDS(draw(cursor, GAMMA(2)));
    SUCCEEDS(randd_draw(cursor, GAMMAS(shapes, 1), pieces, sizeof *pieces));
    SUCCEEDS(randd_checkpoint(cursor, &checkpoint));
    CU_ASSERT_STRING_EQUAL(
        checkpoint, with_checksum("randd-c2:1:philox:3:0:0:4:1:gamma:-:f64:1:4:2:per-value=1"));
    SUCCEEDS(randd_restore(resumed, checkpoint));
    SUCCEEDS(randd_draw(resumed, GAMMAS(shapes + 1, 4), pieces + 1, 4 * sizeof *pieces));
    CU_ASSERT(fill_gives(REQUEST("gamma", PARAMS(randd_param_array("shape", shapes, 5)), .seed = 3,
                                 .origin = 4, .count = 5),
                         pieces, sizeof pieces));
    CU_ASSERT(next_is_at(resumed, GAMMA(2), 16, 0));
    randd_cursor_close(resumed);
    randd_cursor_close(cursor);
}

static void what_fails_in_an_array_run_moves_nothing(void)
{
    static const double bad[] = {1, 2, -1};
    for (size_t i = 0; i < 3; i++) {
        randd_cursor *cursor = OPEN(.engine = portable_engines[i]);
        SUCCEEDS(draw(cursor, GAMMAS(shapes, 3)));
        FAILS(draw(cursor, GAMMAS(bad, 3)), RANDD_ERR_INVALID, "shape[2]");
        FAILS(randd_next_gamma(cursor, -1, 1, values), RANDD_ERR_INVALID, "shape");
        CU_ASSERT(next_is_at(cursor, GAMMAS(shapes, 1), 0, 3));
        SUCCEEDS(randd_next_gamma(cursor, 2, 1, values));
        CU_ASSERT(fill_gives(REQUEST("gamma", PARAMS(randd_param_real("shape", 2)),
                                     .engine = portable_engines[i], .origin = 8, .count = 1),
                             values, sizeof *values));
        CU_ASSERT(next_is_at(cursor, GAMMAS(shapes, 1), 12, 0));
        randd_cursor_close(cursor);
    }
}

static void an_array_that_overlaps_the_values_is_refused(void)
{
    randd_cursor *cursor = OPEN(.seed = 3);
    uint64_t ids[] = {7, 3};
    for (size_t i = 0; i < 12; i++)
        values[i] = 2;
    for (size_t first = 1; first < 8; first++)
        FAILS(randd_draw(cursor, GAMMAS(values + 4, 4), values + first, 4 * sizeof *values),
              RANDD_ERR_INVALID, "shape overlaps");
    FAILS(randd_draw(cursor, REQUEST("bits", .stream_ids = ids, .stream_id_count = 2, .count = 1),
                     ids, sizeof ids),
          RANDD_ERR_INVALID, "stream_ids overlaps");
    CU_ASSERT(next_is_at(cursor, GAMMAS(shapes, 1), 0, 0));
    /* Only the bytes that are written count, and not the whole capacity. */
    SUCCEEDS(draw(cursor, GAMMAS(values + 4, 4)));
    SUCCEEDS(randd_draw(cursor, GAMMAS(values + 4, 4), values + 8, 4 * sizeof *values));
    randd_cursor_close(cursor);
}

static void an_rng_begins_the_run_after_an_array_run(void)
{
    randd_cursor *cursor = OPEN(.seed = 3);
    randd_rng rng;
    SUCCEEDS(draw(cursor, GAMMAS(shapes, 3)));
    SUCCEEDS(randd_cursor_get_rng(cursor, &rng));
    CU_ASSERT(next_is_at(cursor, GAMMAS(shapes, 1), 0, 3));
    SUCCEEDS(draw(cursor, GAMMA(2)));
    CU_ASSERT_EQUAL(randd_rng_gamma(&rng, 2, 1), values[0]);
    randd_cursor_close(cursor);
}

static void a_seek_takes_arrays_of_any_length_and_boxes(void)
{
    randd_cursor *cursor = OPEN(.seed = 3);
    for (size_t length = 0; length < 3; length++) {
        SUCCEEDS(randd_cursor_seek(cursor, GAMMAS(shapes, length), 8, 100 + length));
        CU_ASSERT(next_is_at(cursor, GAMMAS(shapes, 1), 8, 100 + length));
    }
    FAILS(randd_cursor_seek(cursor, GAMMAS(shapes, 2), 8, UINT64_MAX), RANDD_ERR_INVALID, "end");
    SUCCEEDS(
        randd_cursor_seek(cursor, REQUEST("bits", .box = &(randd_axis){9, 2, 4}, .axes = 1), 0, 5));
    CU_ASSERT(next_is_at(cursor, REQUEST("bits"), 0, 5));
    randd_cursor_close(cursor);
}

static void a_list_moves_it_by_one_row(void)
{
    static const uint64_t ids[] = {7, 3, 7};
    randd_cursor *cursor = OPEN(.seed = 3, .stream = 10);
    SUCCEEDS(draw(cursor, REQUEST("uniform", .stream_ids = ids, .count = 4)));
    SUCCEEDS(draw(cursor, REQUEST("uniform", .stream_ids = ids, .stream_id_count = 3, .count = 2)));
    CU_ASSERT(fill_gives(REQUEST("uniform", .seed = 3, .stream = 13, .offset = 4, .count = 2),
                         values + 2, 2 * sizeof *values));
    CU_ASSERT(next_is_at(cursor, REQUEST("uniform"), 0, 6));
    randd_cursor_close(cursor);
}

static void a_box_moves_it_past_the_whole_array(void)
{
    static const randd_axis box[] = {{10, 2, 3}, {7, 1, 4}}, empty[] = {{10, 2, 2}, {7, 1, 4}};
    randd_cursor *cursor = OPEN(.seed = 3);
    SUCCEEDS(draw(cursor, REQUEST("uniform", .box = empty, .axes = 2)));
    SUCCEEDS(draw(cursor, REQUEST("uniform", .box = box, .axes = 2)));
    CU_ASSERT(fill_gives(REQUEST("uniform", .seed = 3, .offset = 70 + 15, .count = 3), values,
                         3 * sizeof *values));

    randd_request located, stale;
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("uniform", .box = box, .axes = 2), &stale));
    CU_ASSERT(stale.offset == 140 && stale.count == 70);
    SUCCEEDS(randd_cursor_advance(cursor, &stale, NULL, 0));
    CU_ASSERT(next_is_at(cursor, REQUEST("uniform"), 0, 140));
    for (uint64_t delivered = 1; delivered <= 3; delivered++) {
        SUCCEEDS(randd_cursor_advance(cursor, &stale, NULL, delivered));
        CU_ASSERT(next_is_at(cursor, REQUEST("uniform"), 0, 210));
    }
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("uniform", .box = empty, .axes = 2), &located));
    SUCCEEDS(randd_cursor_advance(cursor, &located, NULL, 0));
    FAILS(randd_cursor_advance(cursor, &stale, NULL, 3), RANDD_ERR_INVALID, "past");
    CU_ASSERT(next_is_at(cursor, REQUEST("uniform"), 0, 280));
    randd_cursor_close(cursor);
}

static void a_narrow_dtype_is_a_run_like_any_other(void)
{
    const randd_param digits[] = {randd_param_int("low", 0), randd_param_int("high", 10)};
    const randd_request *const draws[] = {
        REQUEST("normal", "f16", .count = 3),
        REQUEST("normal", "bf16", .count = 3),
        REQUEST("bernoulli", "bool", PARAMS(randd_param_real("p", 0.5)), .count = 3),
        REQUEST("integers", "u8", .params = digits, .param_count = 2, .count = 3),
        REQUEST("integers", "i8", .params = digits, .param_count = 2, .count = 3),
        REQUEST("integers", "u16", .params = digits, .param_count = 2, .count = 3),
        REQUEST("integers", "i16", .params = digits, .param_count = 2, .count = 3)};
    randd_cursor *cursor = OPEN(.seed = 3), *other = OPEN(.seed = 0);
    for (size_t i = 0; i < sizeof draws / sizeof draws[0]; i++) {
        randd_request located;
        const char *checkpoint;
        randd_rng rng;
        SUCCEEDS(randd_cursor_locate(cursor, draws[i], &located));
        CU_ASSERT_EQUAL(located.offset, 0);
        SUCCEEDS(draw(cursor, draws[i]));
        SUCCEEDS(randd_cursor_get_rng(cursor, &rng));
        SUCCEEDS(randd_cursor_set_rng(other, &rng));
        CU_ASSERT(same_place(cursor, other));
        SUCCEEDS(randd_checkpoint(cursor, &checkpoint));
        CU_ASSERT_NSTRING_EQUAL(checkpoint, "randd-c1:", 9);
        SUCCEEDS(randd_restore(other, checkpoint));
        CU_ASSERT(next_is_at(other, draws[i], located.origin, 3));
    }
    randd_cursor_close(other);
    randd_cursor_close(cursor);
}

static void the_first_releases_request_is_read_and_written_to_its_end(void)
{
    const size_t size = offsetof(randd_request, stream_ids);
    randd_request what, located, untouched;
    memset(&untouched, 0xFF, sizeof untouched);
    what = located = untouched;
    memcpy(&what, REQUEST("normal", .count = 3), size);
    what.size = size;
    randd_cursor *cursor = OPEN(.seed = 3);
    SUCCEEDS(draw(cursor, &what));
    SUCCEEDS(randd_cursor_locate(cursor, &what, &located));
    SUCCEEDS(randd_cursor_advance(cursor, &located, NULL, 2));
    SUCCEEDS(randd_cursor_place(cursor, &located));
    CU_ASSERT(located.offset == 5 && located.stream_ids == untouched.stream_ids &&
              located.axes == untouched.axes && located.history == untouched.history);
    randd_cursor_close(cursor);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(array_calls_are_one_run_apart_from_scalar_calls),
        UNIT_TEST(what_fails_in_an_array_run_moves_nothing),
        UNIT_TEST(an_array_that_overlaps_the_values_is_refused),
        UNIT_TEST(an_rng_begins_the_run_after_an_array_run),
        UNIT_TEST(a_seek_takes_arrays_of_any_length_and_boxes),
        UNIT_TEST(a_list_moves_it_by_one_row),
        UNIT_TEST(a_box_moves_it_past_the_whole_array),
        UNIT_TEST(a_narrow_dtype_is_a_run_like_any_other),
        UNIT_TEST(the_first_releases_request_is_read_and_written_to_its_end),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_arrays", tests);
}
