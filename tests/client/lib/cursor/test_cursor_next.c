/* The single-value calls, against the bulk calls. */
#include "tests/client/lib/cursor/checks.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

enum {
    CALLS = 9,
    LONGEST_RUN = 700
};

typedef union value {
    uint32_t word;
    uint64_t bits;
    int64_t integer;
    double real, direction[3];
} value;

/* x, from 1 up, varies the parameters enough to reach each of a distribution's samplers. */
static randd_status one(randd_cursor *cursor, int call, int x, value *out)
{
    switch (call) {
    case 0:
        return randd_next_u32(cursor, &out->word);
    case 1:
        return randd_next_u64(cursor, &out->bits);
    case 2:
        return randd_next_uniform(cursor, -x, 3, &out->real);
    case 3:
        return randd_next_normal(cursor, 3, x, &out->real);
    case 4:
        return randd_next_exponential(cursor, x, &out->real);
    case 5:
        return randd_next_gamma(cursor, x / 2.0, 3, &out->real);
    case 6:
        return randd_next_integer(cursor, -3, INT64_C(1) << 10 * x, &out->integer);
    case 7:
        return randd_next_poisson(cursor, 9 * x, &out->integer);
    default:
        return randd_next_sphere(cursor, out->direction);
    }
}

static randd_status bulk(randd_cursor *cursor, int call, int x, void *out, size_t count)
{
    switch (call) {
    case 0:
        return randd_bits_u32(cursor, out, count);
    case 1:
        return randd_bits_u64(cursor, out, count);
    case 2:
        return randd_uniform_f64(cursor, -x, 3, out, count);
    case 3:
        return randd_normal_f64(cursor, 3, x, out, count);
    case 4:
        return randd_exponential_f64(cursor, x, out, count);
    case 5:
        return randd_gamma_f64(cursor, x / 2.0, 3, out, count);
    case 6:
        return randd_integers_i64(cursor, -3, INT64_C(1) << 10 * x, out, count);
    case 7:
        return randd_poisson_i64(cursor, 9 * x, out, count);
    default:
        return randd_draw(cursor, REQUEST("sphere", .count = count), out, count * sizeof(value));
    }
}

/* Whether count single calls give what one bulk call gives, be it values or a refusal. */
static bool agree(randd_cursor *single, randd_cursor *whole, int call, int x, size_t count)
{
    static value expected[LONGEST_RUN];
    randd_status status = bulk(whole, call, x, expected, count);
    size_t bytes = call == 0 ? sizeof(uint32_t) : call == 8 ? sizeof(value) : sizeof(double);
    for (size_t i = 0; i < count; i++) {
        value got;
        if (one(single, call, x, &got) != status ||
            (status == RANDD_OK && memcmp(&got, (char *)expected + i * bytes, bytes) != 0))
            return false;
    }
    return same_place(single, whole);
}

static void walk(const char *engine, uint64_t origin, int calls, int variants)
{
    randd_cursor *single = OPEN(.seed = 7, .engine = engine, .origin = origin);
    randd_cursor *whole = OPEN(.seed = 7, .engine = engine, .origin = origin);
    unsigned short script[3] = {(unsigned short)calls};
    value unused[8];
    bool same = true;
    for (int step = 0; step < 1500 && same; step++) {
        int call = (int)(nrand48(script) % calls), x = 1 + (int)(nrand48(script) % variants);
        long event = nrand48(script) % 100;
        const char *checkpoint;
        if (event == 0) {
            SUCCEEDS(randd_cursor_set_stream(single, step));
            SUCCEEDS(randd_cursor_set_stream(whole, step));
        } else if (event == 1) {
            SUCCEEDS(randd_checkpoint(whole, &checkpoint));
            SUCCEEDS(one(single, call, 1, unused));
            SUCCEEDS(randd_restore(single, checkpoint));
        } else if (event < 8) {
            same = bulk(single, call, x, unused, event) == bulk(whole, call, x, unused, event);
        } else {
            same =
                agree(single, whole, call, x, 1 + nrand48(script) % (event < 12 ? LONGEST_RUN : 3));
        }
    }
    CU_ASSERT(same);
    randd_cursor_close(single);
    randd_cursor_close(whole);
}

static void any_mix_of_calls_gives_the_bulk_values(void)
{
    for (size_t i = 0; i < 3; i++) {
        walk(portable_engines[i], 0, CALLS, 1);
        walk(portable_engines[i], 3, CALLS, 4);
        walk(portable_engines[i], (UINT64_C(1) << 34) - 1001, 3, 1);
    }
}

/* With no look at the place between them, which would bring the cursor's state up to date. */
static void a_long_series_of_changing_calls_gives_the_bulk_values(void)
{
    for (size_t i = 0; i < 6; i++) {
        randd_cursor *single = OPEN(.engine = portable_engines[i / 2], .origin = i % 2);
        randd_cursor *whole = OPEN(.engine = portable_engines[i / 2], .origin = i % 2);
        unsigned short script[3] = {(unsigned short)i};
        bool same = true;
        for (int step = 0, call = 0, x = 1; step < 20000 && same; step++) {
            /* Bursts turn prefetching on, and with two sets of arguments it stays on. */
            bool repeats = step % 1000 > 900;
            call = repeats || nrand48(script) % 2 ? call : (int)(nrand48(script) % CALLS);
            x = repeats ? x : 1 + (int)(nrand48(script) % (step < 10000 ? 6 : 2));
            value got = {.direction = {0}}, expected = {.direction = {0}};
            same = one(single, call, x, &got) == bulk(whole, call, x, &expected, 1) &&
                   memcmp((char *)&got, (char *)&expected, sizeof got) == 0;
        }
        CU_ASSERT(same && same_place(single, whole));
        randd_cursor_close(single);
        randd_cursor_close(whole);
    }
}

static void an_origin_inside_a_block_lasts_for_one_run(void)
{
    for (uint64_t origin = 0; origin < 4; origin++)
        for (int call = 1; call < CALLS; call++) {
            randd_cursor *single = OPEN(.origin = origin), *whole = OPEN(.origin = origin);
            CU_ASSERT(agree(single, whole, call, 1, 5) && agree(single, whole, 0, 1, 1) &&
                      agree(single, whole, call, 1, 5));
            randd_cursor_close(single);
            randd_cursor_close(whole);
        }
}

static void gives_a_streams_last_values_and_no_more(void)
{
    for (size_t i = 0; i < 3; i++)
        for (int call = 0; call < CALLS; call++) {
            const char *engine = portable_engines[i];
            randd_cursor *single = OPEN(.engine = engine, .origin = UINT64_MAX - 22);
            randd_cursor *whole = OPEN(.engine = engine, .origin = UINT64_MAX - 22);
            for (int step = 0; step < 23; step++)
                CU_ASSERT(agree(single, whole, call, 1, 1));
            value past;
            CU_ASSERT(
                cursor_failed(single, one(single, call, 1, &past), RANDD_ERR_INVALID, "2^64"));
            randd_cursor_close(single);
            randd_cursor_close(whole);
        }
}

static void never_wraps_its_offset(void)
{
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    uint32_t word;
    SUCCEEDS(randd_restore(
        cursor, with_checksum("randd-c1:1:philox:0:0:0:0:18446744073709551612:bits:-:u32:1:1:1")));
    for (int step = 0; step < 3; step++)
        SUCCEEDS(randd_next_u32(cursor, &word));
    CU_ASSERT(cursor_failed(cursor, randd_next_u32(cursor, &word), RANDD_ERR_INVALID, "2^64"));
    CU_ASSERT(cursor_failed(cursor, randd_bits_u32(cursor, &word, 1), RANDD_ERR_INVALID, "2^64"));
    randd_cursor_close(cursor);
}

static void a_refusal_writes_and_moves_nothing(void)
{
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    double x;
    SUCCEEDS(randd_next_normal(cursor, 0, 1, &x));
    CU_ASSERT(
        cursor_failed(cursor, randd_next_normal(cursor, 0, 1, NULL), RANDD_ERR_INVALID, "out"));
    x = 5;
    for (int repeat = 0; repeat < 2; repeat++)
        CU_ASSERT(cursor_failed(cursor, randd_next_normal(cursor, NAN, 1, &x), RANDD_ERR_INVALID,
                                "mean"));
    CU_ASSERT(x == 5 && next_is_at(cursor, REQUEST("normal"), 0, 1));
    randd_cursor_close(cursor);
}

static void ignores_the_callers_rounding_mode(void)
{
    randd_cursor *cursor = OPEN(.engine = "xorwow");
    double got[300];
    fesetround(FE_UPWARD);
    for (size_t i = 0; i < 300; i++)
        SUCCEEDS(randd_next_normal(cursor, 0, 1, got + i));
    CU_ASSERT_EQUAL(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    CU_ASSERT(fill_gives(REQUEST("normal", .engine = "xorwow", .count = 300), got, sizeof got));
    randd_cursor_close(cursor);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(any_mix_of_calls_gives_the_bulk_values),
        UNIT_TEST(a_long_series_of_changing_calls_gives_the_bulk_values),
        UNIT_TEST(an_origin_inside_a_block_lasts_for_one_run),
        UNIT_TEST(gives_a_streams_last_values_and_no_more),
        UNIT_TEST(never_wraps_its_offset),
        UNIT_TEST(a_refusal_writes_and_moves_nothing),
        UNIT_TEST(ignores_the_callers_rounding_mode),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_next", tests);
}
