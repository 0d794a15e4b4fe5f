/* How a cursor moves through the epochs of a permutation. */
#include "tests/client/lib/cursor/checks.h"

#include <randd/sample.h>

#define FAILS(call, status, cause) CU_ASSERT(cursor_failed(cursor, call, status, cause))
#define ORDER(n, ...) REQUEST("permutation", PARAMS(randd_param_uint("n", n)), __VA_ARGS__)
#define INVERSE(n, ...)                                                                     \
    REQUEST("permutation", PARAMS(randd_param_uint("n", n), randd_param_int("inverse", 1)), \
            __VA_ARGS__)

static const randd_reply portable = {.portable = 1};
static int64_t items[1024];

static randd_status draw(randd_cursor *cursor, const randd_request *what)
{
    return randd_draw(cursor, what, items, sizeof items);
}

static bool stands_at(randd_cursor *cursor, uint64_t origin, uint64_t offset)
{
    randd_request place = {.size = sizeof place};
    return randd_cursor_place(cursor, &place) == RANDD_OK && place.origin == origin &&
           place.offset == offset;
}

static void any_batches_give_one_whole_permutation_after_another(void)
{
    static const uint64_t sizes[] = {1, 10, 100}, batches[] = {1, 7, 100, 250};
    for (size_t i = 0; i < (size_t)3 * 3 * 4; i++) {
        const char *engine = portable_engines[i % 3];
        uint64_t n = sizes[i / 3 % 3], batch = batches[i / 9];
        randd_cursor *cursor = OPEN(.seed = 5, .engine = engine, .origin = 3);
        for (uint64_t done = 0; done < 300; done += batch)
            SUCCEEDS(randd_draw(cursor, ORDER(n, .count = batch), items + done, 8 * batch));
        for (uint64_t epoch = 0; epoch < 3; epoch++)
            CU_ASSERT(fill_gives(
                ORDER(n, .engine = engine, .seed = 5, .origin = 3 + 4 * epoch, .count = n),
                items + epoch * n, 8 * n));
        randd_cursor_close(cursor);
    }
}

static void any_change_begins_a_fresh_one(void)
{
    randd_cursor *cursor = OPEN(.seed = 5);
    SUCCEEDS(draw(cursor, ORDER(10, .count = 23)));
    CU_ASSERT(stands_at(cursor, 8, 3) && next_is_at(cursor, ORDER(10, .count = 1), 8, 3));
    CU_ASSERT(next_is_at(cursor, ORDER(11, .count = 1), 12, 0));
    CU_ASSERT(next_is_at(cursor, INVERSE(10, .count = 1), 12, 0));
    CU_ASSERT(next_is_at(cursor, ORDER(10, .dtype = "i32"), 12, 0));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 12, 0));
    SUCCEEDS(draw(cursor, ORDER(10, .count = 7)));
    CU_ASSERT(stands_at(cursor, 8, 10) && next_is_at(cursor, ORDER(10, .count = 1), 12, 0));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 12, 0));
    /* These two agree in their low 32 bits. */
    SUCCEEDS(draw(cursor, ORDER((1ULL << 32) + 10, .count = 1)));
    CU_ASSERT(next_is_at(cursor, ORDER(10, .count = 1), 16, 0));
    randd_cursor_close(cursor);
}

static void only_a_draw_that_passes_n_has_the_flag(void)
{
    randd_cursor *cursor = OPEN(.seed = 5);
    randd_request located;
    SUCCEEDS(draw(cursor, ORDER(10, .count = 14)));
    SUCCEEDS(randd_cursor_locate(cursor, ORDER(10, .count = 6, .flags = RANDD_EPOCHS), &located));
    CU_ASSERT_EQUAL(located.flags, 0);
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("normal", .count = 99), &located));
    CU_ASSERT_EQUAL(located.flags, 0);
    SUCCEEDS(randd_cursor_locate(cursor, ORDER(10, .count = 7), &located));
    CU_ASSERT_EQUAL(located.flags, RANDD_EPOCHS);
    SUCCEEDS(randd_cursor_locate(cursor, ORDER(10, .flags = RANDD_ENDLESS), &located));
    CU_ASSERT_EQUAL(located.flags, RANDD_EPOCHS | RANDD_ENDLESS);
    randd_cursor_close(cursor);
}

static void a_read_may_advance_block_by_block(void)
{
    randd_cursor *cursor = OPEN(.seed = 5);
    const randd_request *what = ORDER(10, .count = 45);
    randd_request located;
    SUCCEEDS(draw(cursor, ORDER(10, .count = 3)));
    SUCCEEDS(randd_cursor_locate(cursor, what, &located));
    SUCCEEDS(randd_cursor_advance(cursor, &located, &portable, 7));
    SUCCEEDS(randd_cursor_advance(cursor, &located, &portable, 8));
    SUCCEEDS(randd_cursor_advance(cursor, &located, &portable, 30));
    CU_ASSERT(stands_at(cursor, 12, 3));
    FAILS(randd_cursor_advance(cursor, &located, &portable, 30), RANDD_ERR_INVALID, "past");
    FAILS(randd_cursor_advance(cursor, &located, &portable, 12), RANDD_ERR_INVALID, "past");
    SUCCEEDS(randd_cursor_advance(cursor, &located, &portable, 31));
    /* This takes the key of the request's last epoch. */
    SUCCEEDS(draw(cursor, REQUEST("bits", .count = 1)));
    FAILS(randd_cursor_advance(cursor, &located, &portable, 45), RANDD_ERR_INVALID, "next");
    randd_cursor_close(cursor);
}

static void rows_and_boxes_move_it_past_the_whole(void)
{
    const randd_axis box[] = {{5, 3, 5}, {5, 0, 5}};
    randd_cursor *cursor = OPEN(.seed = 5);
    SUCCEEDS(draw(cursor, ORDER(10, .count = 15, .streams = 2)));
    CU_ASSERT(
        fill_gives(ORDER(10, .seed = 5, .stream = 1, .origin = 4, .count = 5), items + 25, 40));
    SUCCEEDS(draw(cursor, ORDER(10, .box = box, .axes = 2)));
    CU_ASSERT(fill_gives(ORDER(10, .seed = 5, .origin = 12, .count = 10), items, 80));
    CU_ASSERT(stands_at(cursor, 12, 10));
    randd_cursor_close(cursor);
}

static void a_checkpoint_resumes_the_epoch(void)
{
    randd_cursor *cursor = OPEN(.seed = 5), *resumed = OPEN(.seed = 0);
    const char *text;
    SUCCEEDS(draw(cursor, ORDER(10, .count = 14)));
    SUCCEEDS(randd_checkpoint(cursor, &text));
    CU_ASSERT_STRING_EQUAL(text,
                           with_checksum("randd-c1:1:philox:5:0:0:4:4:permutation:-:i64:1:4:10"));
    SUCCEEDS(randd_restore(resumed, text));
    CU_ASSERT(next_is_at(resumed, ORDER(10, .count = 1), 4, 4));
    SUCCEEDS(draw(cursor, INVERSE(1ULL << 63, .count = 2)));
    SUCCEEDS(randd_checkpoint(cursor, &text));
    CU_ASSERT_STRING_EQUAL(text, with_checksum("randd-c2:1:philox:5:0:0:8:2:permutation:-:i64:1:4:"
                                               "9223372036854775808:inverse=1"));
    SUCCEEDS(randd_restore(resumed, text));
    CU_ASSERT(next_is_at(resumed, INVERSE(1ULL << 63, .count = 1), 8, 2));
    CU_ASSERT(next_is_at(resumed, ORDER(1ULL << 63, .count = 1), 12, 0));
    FAILS(randd_restore(cursor,
                        with_checksum("randd-c1:1:philox:5:0:0:4:11:permutation:-:i64:1:4:10")),
          RANDD_ERR_INVALID, "'s n ");
    FAILS(
        randd_restore(cursor, with_checksum("randd-c2:1:philox:5:0:0:4:4:permutation:-:i64:1:4:10:"
                                            "inverse=0")),
        RANDD_ERR_INVALID, "inverse");
    randd_cursor_close(resumed);
    randd_cursor_close(cursor);
}

static void a_seek_counts_through_epochs(void)
{
    randd_cursor *cursor = OPEN(.seed = 5), *drawn = OPEN(.seed = 5);
    SUCCEEDS(draw(drawn, ORDER(10, .count = 53)));
    SUCCEEDS(randd_cursor_seek(cursor, ORDER(10, .count = 0), 0, 53));
    CU_ASSERT(same_place(cursor, drawn));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 20, 10));
    CU_ASSERT(next_is_at(cursor, ORDER(10, .count = 1), 24, 0));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 8, 0));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 8, 33));
    CU_ASSERT(same_place(cursor, drawn));
    FAILS(randd_cursor_seek(cursor, NULL, UINT64_MAX - 3, 11), RANDD_ERR_INVALID, "end");
    SUCCEEDS(randd_cursor_seek(cursor, NULL, UINT64_MAX - 3, 9));
    FAILS(draw(cursor, ORDER(10, .count = 2)), RANDD_ERR_INVALID, "end");
    SUCCEEDS(draw(cursor, ORDER(10, .count = 1)));
    FAILS(draw(cursor, ORDER(10, .count = 1)), RANDD_ERR_INVALID, "end");
    randd_cursor_close(drawn);
    randd_cursor_close(cursor);
}

static void single_values_and_an_rng_come_after_the_key(void)
{
    for (uint64_t n = 1; n <= 3; n++) {
        randd_cursor *cursor = OPEN(.seed = 5);
        double value;
        randd_rng rng;
        SUCCEEDS(draw(cursor, ORDER(n, .count = 2 * n + 1)));
        FAILS(randd_next_normal(cursor, 0, -1, &value), RANDD_ERR_INVALID, "stddev");
        SUCCEEDS(randd_cursor_get_rng(cursor, &rng));
        CU_ASSERT(stands_at(cursor, 8, 1));
        SUCCEEDS(randd_next_normal(cursor, 0, 1, &value));
        CU_ASSERT(fill_gives(REQUEST("normal", .seed = 5, .origin = 12, .count = 1), &value, 8));
        CU_ASSERT_EQUAL(randd_rng_normal(&rng, 0, 1), value);
        CU_ASSERT(next_is_at(cursor, ORDER(n, .count = 1), 16, 0));
        randd_cursor_close(cursor);
    }
}

static void an_rng_can_stand_among_joint_vectors(void)
{
    static const double weights[] = {1, 2, 3};
    const randd_request *what = REQUEST(
        "multinomial", PARAMS(randd_param_int("n", 9), randd_param_array("weights", weights, 3)),
        .count = 5);
    randd_cursor *cursor = OPEN(.seed = 5), *other = OPEN(.seed = 0);
    randd_rng rng;
    SUCCEEDS(draw(cursor, what));
    SUCCEEDS(randd_cursor_get_rng(cursor, &rng));
    SUCCEEDS(randd_cursor_set_rng(other, &rng));
    CU_ASSERT(next_is_at(other, what, 0, 5) && next_is_at(other, REQUEST("bits"), 20, 0));
    randd_cursor_close(other);
    randd_cursor_close(cursor);
}

static void a_receipt_has_the_flag_only_if_it_needs_it(void)
{
    randd_receipt *within, *past;
    SUCCEEDS(randd_receipt_make(ORDER(10, .count = 10, .flags = RANDD_EPOCHS), NULL, &within));
    SUCCEEDS(randd_receipt_make(ORDER(10, .count = 11, .flags = RANDD_EPOCHS), NULL, &past));
    CU_ASSERT_EQUAL(strncmp(randd_receipt_text(within), "randd-r1:", 9), 0);
    CU_ASSERT_STRING_EQUAL(
        randd_receipt_text(past),
        with_checksum(
            "randd-r2:version=1:engine=philox:seed=0:stream=0:streams=1:origin=0:offset=0:"
            "count=11:epochs=1:dtype=i64:distribution=permutation:n=10:inverse=0"));
    CU_ASSERT(randd_receipt_request(past)->flags & RANDD_EPOCHS);
    randd_receipt_free(within);
    randd_receipt_free(past);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(any_batches_give_one_whole_permutation_after_another),
        UNIT_TEST(any_change_begins_a_fresh_one),
        UNIT_TEST(only_a_draw_that_passes_n_has_the_flag),
        UNIT_TEST(a_read_may_advance_block_by_block),
        UNIT_TEST(rows_and_boxes_move_it_past_the_whole),
        UNIT_TEST(a_checkpoint_resumes_the_epoch),
        UNIT_TEST(a_seek_counts_through_epochs),
        UNIT_TEST(single_values_and_an_rng_come_after_the_key),
        UNIT_TEST(an_rng_can_stand_among_joint_vectors),
        UNIT_TEST(a_receipt_has_the_flag_only_if_it_needs_it),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_permutations", tests);
}
