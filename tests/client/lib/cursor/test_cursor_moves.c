/* Copying a cursor, seeking, and turning it into a randd_rng and back. */
#include "tests/client/lib/cursor/checks.h"

#include <randd/sample.h>

static const char *checkpoint_of(randd_cursor *cursor)
{
    const char *text = "";
    CU_ASSERT_EQUAL(randd_checkpoint(cursor, &text), RANDD_OK);
    return text;
}

static void a_copy_gives_the_same_values_and_moves_on_its_own(void)
{
    /* Few single calls leave it in the header's hands, and many leave values prefetched. */
    for (size_t engine = 0; engine < 3; engine++)
        for (int before = 0; before < 100; before += 3) {
            randd_cursor *first = OPEN(.engine = portable_engines[engine], .seed = 5);
            double x, y[2];
            SUCCEEDS(randd_normal_f64(first, 0, 1, y, 2));
            for (int i = 0; i < before; i++)
                SUCCEEDS(randd_next_normal(first, 0, 1, &x));
            randd_cursor *copy = randd_cursor_copy(first);
            SUCCEEDS(randd_next_normal(first, 0, 1, &x));
            randd_cursor_close(first);
            SUCCEEDS(randd_next_normal(copy, 0, 1, y));
            SUCCEEDS(randd_normal_f64(copy, 0, 1, y + 1, 1));
            CU_ASSERT(x == y[0] && fill_gives(REQUEST("normal", .engine = portable_engines[engine],
                                                      .seed = 5, .offset = 2 + before, .count = 2),
                                              y, sizeof y));
            randd_cursor_close(copy);
        }
    CU_ASSERT_PTR_NULL(randd_cursor_copy(NULL));
}

static void a_seek_stands_where_the_draws_would(void)
{
    const randd_request *what = REQUEST("gamma", PARAMS(randd_param_real("shape", 1)));
    for (size_t engine = 0; engine < 3; engine++)
        for (size_t offset = 0; offset < 5; offset++) {
            randd_cursor *drawn = OPEN(.engine = portable_engines[engine], .origin = 6);
            randd_cursor *sought = OPEN(.engine = portable_engines[engine]);
            double x[5], y;
            SUCCEEDS(randd_gamma_f64(drawn, 1, 1, x, offset));
            for (int i = 0; i < 40; i++)
                SUCCEEDS(randd_next_gamma(sought, 2, 1, &y));
            SUCCEEDS(randd_cursor_seek(sought, what, 6, offset));
            CU_ASSERT_STRING_EQUAL(checkpoint_of(sought), checkpoint_of(drawn));
            SUCCEEDS(randd_gamma_f64(drawn, 2, 1, x, 1));
            SUCCEEDS(randd_next_gamma(sought, 2, 1, &y));
            CU_ASSERT(x[0] == y);
            randd_cursor_close(drawn);
            randd_cursor_close(sought);
        }
}

static void a_seek_goes_back_to_a_place_in_the_latest_run(void)
{
    randd_cursor *cursor = OPEN(.seed = 3);
    randd_request place = {.size = sizeof place};
    double x[3], again;
    SUCCEEDS(randd_uniform_f64(cursor, 0, 1, x, 3));
    SUCCEEDS(randd_normal_f64(cursor, 0, 1, x, 3));
    SUCCEEDS(randd_cursor_place(cursor, &place));
    SUCCEEDS(randd_normal_f64(cursor, 0, 1, x, 2));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, place.origin, 0));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, place.origin, place.offset));
    SUCCEEDS(randd_next_normal(cursor, 0, 1, &again));
    CU_ASSERT(again == x[0]);
    randd_cursor_close(cursor);
}

static void a_seek_that_is_refused_moves_nothing(void)
{
    randd_cursor *cursor = OPEN(.origin = 8), *curand = OPEN(.engine = "curand-philox");
#define REFUSED(who, what, origin, offset, status, cause) \
    CU_ASSERT(cursor_failed(who, randd_cursor_seek(who, what, origin, offset), status, cause))
    REFUSED(cursor, NULL, 0, 1, RANDD_ERR_INVALID, "drawn none");
    REFUSED(cursor, REQUEST("gamma"), 0, 1, RANDD_ERR_INVALID, "shape is required");
    REFUSED(cursor, REQUEST("normal", .offset = 1), 0, 1, RANDD_ERR_INVALID, "sets offset");
    REFUSED(cursor, REQUEST("normal"), 4, 1ULL << 63, RANDD_ERR_INVALID, "stream's end");
    REFUSED(cursor, REQUEST("uniform", PARAMS(randd_param_real("low", 5))), 0, 1, RANDD_ERR_INVALID,
            "high");
    REFUSED(curand, NULL, 4, 0, RANDD_ERR_INVALID, "no origin");
    REFUSED(curand, REQUEST("normal"), 0, 2, RANDD_ERR_UNSUPPORTED, "first draw");
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 8, 0));
    SUCCEEDS(randd_cursor_seek(cursor, REQUEST("normal"), 0, 1ULL << 63));
    randd_cursor_close(cursor);
    randd_cursor_close(curand);
}

static void a_seek_on_a_curand_engine_remembers_the_server(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-philox"), *resumed = OPEN(.seed = 0);
    randd_request located;
    SUCCEEDS(randd_cursor_locate(cursor, REQUEST("normal", .count = 4), &located));
    SUCCEEDS(randd_cursor_advance(cursor, &located, &from_gpu, 4));
    for (uint64_t offset = 0; offset < 3; offset++) {
        SUCCEEDS(randd_cursor_seek(cursor, NULL, 0, offset));
        SUCCEEDS(randd_restore(resumed, checkpoint_of(cursor)));
        CU_ASSERT(next_is_at(resumed, REQUEST("normal"), 0, offset));
        SUCCEEDS(randd_cursor_locate(cursor, REQUEST("normal", .count = 4), &located));
        CU_ASSERT_EQUAL(randd_cursor_advance(cursor, &located, &from_cpu, 4), RANDD_ERR_MISMATCH);
    }
    randd_cursor_close(cursor);
    randd_cursor_close(resumed);
}

static void an_rng_holds_a_run_that_it_cannot_draw_and_keeps_the_name(void)
{
    static const double alpha[] = {1, 2, 3};
    randd_cursor *cursor = OPEN(.seed = 9, .stream = 2, .stream_name = "job", .origin = 1);
    double x[6];
    SUCCEEDS(randd_draw(
        cursor, REQUEST("dirichlet", PARAMS(randd_param_array("alpha", alpha, 3)), .count = 2), x,
        sizeof x));
    randd_cursor *copy = randd_cursor_copy(cursor), *other = OPEN(.engine = "xorwow");
    randd_rng rng;
    SUCCEEDS(randd_cursor_get_rng(cursor, &rng));
    SUCCEEDS(randd_cursor_set_rng(cursor, &rng));
    CU_ASSERT_STRING_EQUAL(checkpoint_of(cursor), checkpoint_of(copy));
    SUCCEEDS(randd_cursor_set_rng(other, &rng));
    SUCCEEDS(randd_normal_f64(copy, 0, 1, x, 1));
    SUCCEEDS(randd_normal_f64(other, 0, 1, x + 1, 1));
    CU_ASSERT(x[0] == x[1] && x[0] == randd_rng_normal(&rng, 0, 1));
    randd_cursor_close(cursor);
    randd_cursor_close(copy);
    randd_cursor_close(other);
}

static void an_rng_ends_with_its_streams_last_whole_quad(void)
{
    for (uint64_t words = 9; words <= 12; words++) {
        randd_cursor *cursor = OPEN(.origin = 0 - words);
        randd_rng rng = randd_rng_make(0, 0);
        randd_rng_set_origin(&rng, 0 - words);
        for (uint64_t i = 0; i < words / 4 * 4; i++) {
            uint32_t word;
            SUCCEEDS(randd_bits_u32(cursor, &word, 1));
            CU_ASSERT(word == randd_rng_bits(&rng) && !randd_rng_failed(&rng));
        }
        CU_ASSERT(randd_rng_bits(&rng) == UINT32_MAX && randd_rng_failed(&rng));
        CU_ASSERT(isnan(randd_rng_normal(&rng, 0, 1)));
        SUCCEEDS(randd_cursor_get_rng(cursor, &rng));
        CU_ASSERT(randd_rng_bits(&rng) == UINT32_MAX && randd_rng_failed(&rng));
        randd_cursor_close(cursor);
    }
    CU_ASSERT(isfinite(randd_normal_at(0, 0, INT64_MAX, 0, 1)));
    CU_ASSERT(isnan(randd_normal_at(0, 0, 1ULL << 63, 0, 1)));
}

static void other_engines_and_damaged_rngs_are_refused(void)
{
    randd_cursor *cursor = OPEN(.engine = "xorwow");
    randd_rng rng = randd_rng_make(1, 2);
    CU_ASSERT(
        cursor_failed(cursor, randd_cursor_get_rng(cursor, &rng), RANDD_ERR_UNSUPPORTED, "philox"));
    CU_ASSERT(cursor_failed(cursor, randd_cursor_set_rng(cursor, NULL), RANDD_ERR_INVALID, "rng"));
    randd_rng_normal(&rng, 0, 1);
    size_t refused = 0;
    for (size_t bit = 0; bit < 8 * sizeof rng; bit++) {
        randd_rng damaged = rng;
        ((unsigned char *)&damaged)[bit / 8] ^= 1U << bit % 8;
        randd_status status = randd_cursor_set_rng(cursor, &damaged);
        refused += status != RANDD_OK;
        /* Any that is taken is a place that a checkpoint can hold. */
        CU_ASSERT(status == RANDD_OK ? randd_restore(cursor, checkpoint_of(cursor)) == RANDD_OK
                                     : cursor_failed(cursor, status, RANDD_ERR_INVALID, "damaged"));
    }
    CU_ASSERT(refused > 64);
    randd_cursor_close(cursor);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(a_copy_gives_the_same_values_and_moves_on_its_own),
        UNIT_TEST(a_seek_stands_where_the_draws_would),
        UNIT_TEST(a_seek_goes_back_to_a_place_in_the_latest_run),
        UNIT_TEST(a_seek_that_is_refused_moves_nothing),
        UNIT_TEST(a_seek_on_a_curand_engine_remembers_the_server),
        UNIT_TEST(an_rng_holds_a_run_that_it_cannot_draw_and_keeps_the_name),
        UNIT_TEST(an_rng_ends_with_its_streams_last_whole_quad),
        UNIT_TEST(other_engines_and_damaged_rngs_are_refused),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_moves", tests);
}
