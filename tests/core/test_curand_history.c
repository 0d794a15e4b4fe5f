/* A history against a plain array that has the kind of each value. */
#include "core/curand_history.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_VALUES = 20000
};

static rd_error error;
static unsigned char kinds[MAX_VALUES];
static size_t values;

static void add(randd_history *history, unsigned kind, size_t count)
{
    CU_ASSERT_EQUAL_FATAL(
        rd_history_record(history, rd_history_values(history), kind, count, &error), RANDD_OK);
}

static bool is_written_as(const randd_history *history, uint64_t upto, const char *expected)
{
    char *text;
    bool same =
        rd_history_write(history, upto, &text, &error) == RANDD_OK && strcmp(text, expected) == 0;
    free(text);
    return same;
}

static bool matches_the_array(const randd_history *history)
{
    __extension__ unsigned __int128 expected = 0;
    uint64_t digest, count;
    for (size_t i = 0; i < values; i++) {
        expected = (expected * 37 + kinds[i]) % ((UINT64_C(1) << 61) - 1);
        if (!rd_history_digest(history, i + 1, &digest) || digest != expected ||
            rd_history_kind_at(history, i, &count) != kinds[i] || count == 0 ||
            count > values - i || memcmp(kinds + i, kinds + i + 1, count - 1) != 0)
            return false;
    }
    return rd_history_values(history) == values && !rd_history_digest(history, values + 1, &digest);
}

/* Few kinds and counts, so that loops within loops arise by chance. */
static void random_series_keep_every_value(void)
{
    for (unsigned seed = 0; seed < 40; seed++) {
        randd_history *history = rd_history_new(0, 0), *read;
        unsigned state = seed;
        for (values = 0; values < 3000;) {
            unsigned kind = 1 + rand_r(&state) % (2 + seed % 8);
            size_t count = 1 + rand_r(&state) % (1 + seed % 3);
            add(history, kind, count + 2);
            CU_ASSERT_FALSE(rd_history_record(history, values + count, kind, 0, &error));
            memset(kinds + values, (int)kind, count);
            values += count;
        }
        char *text;
        CU_ASSERT_FALSE_FATAL(rd_history_write(history, values, &text, &error));
        CU_ASSERT_FALSE_FATAL(rd_history_read(text, &read, &error));
        randd_history *copy = rd_history_copy(read);
        CU_ASSERT(matches_the_array(history) && matches_the_array(copy));
        free(text);
        rd_history_release(copy);
        rd_history_release(read);
        rd_history_release(history);
    }
}

static void loops_take_constant_room(void)
{
    randd_history *history = rd_history_new(0, 0);
    add(history, RD_KIND_BITS, 7);
    for (int step = 0; step < 1000; step++) {
        for (int inner = 0; inner < 10; inner++) {
            add(history, RD_KIND_UNIFORM_F32, 30);
            add(history, RD_KIND_UNIFORM_F32, 70);
            add(history, RD_KIND_NORMAL_F64, 50);
        }
        add(history, RD_KIND_POISSON, 1);
    }
    add(history, RD_KIND_BITS, 9);
    CU_ASSERT(is_written_as(history, 7 + 1501000 + 9, "b7,uf100,nd50,r2x9,p1,r4x999,b9"));
    CU_ASSERT(is_written_as(history, 50, "b7,uf43"));
    CU_ASSERT_EQUAL(rd_history_runs(history), 21002);
    CU_ASSERT_EQUAL(rd_history_record(history, 50, RD_KIND_BITS, 1, &error), RANDD_ERR_INVALID);
    rd_history_release(history);
}

static void bad_text_is_refused(void)
{
    static const char *const texts[] = {
        "",
        "b",
        "b0",
        "b01",
        "x5",
        "5",
        "b5,",
        "b5 ",
        "b-5",
        "r1x1",
        "b1,r2x1",
        "b1,r1x0",
        "b1,r1",
        "b4611686018427387905",
        "b4611686018427387904,p1",
        "b2,r1x2305843009213693952",
        "b99999999999999999999",
        "b1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1,r1x1"};
    randd_history *history;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        CU_ASSERT_EQUAL(rd_history_read(texts[i], &history, &error), RANDD_ERR_INVALID);
    char *commas = calloc(1, RD_HISTORY_MAX_ENTRIES + 1);
    memset(commas, ',', RD_HISTORY_MAX_ENTRIES);
    CU_ASSERT_EQUAL(rd_history_read(commas, &history, &error), RANDD_ERR_LIMIT);
    free(commas);
}

static void past_its_limit_only_the_digest_is_left(void)
{
    char *text = malloc(3 * RD_HISTORY_MAX_ENTRIES), *end = text, *written;
    for (size_t i = 0; i < RD_HISTORY_MAX_ENTRIES; i++)
        end = stpcpy(end, i + 1 < RD_HISTORY_MAX_ENTRIES ? "b1," : "p1");
    randd_history *history;
    CU_ASSERT_FALSE_FATAL(rd_history_read(text, &history, &error));
    add(history, RD_KIND_POISSON, 999);
    CU_ASSERT_FALSE(rd_history_write(history, 5, &written, &error));
    free(written);
    add(history, RD_KIND_BITS, 5);
    CU_ASSERT_EQUAL(rd_history_write(history, 5, &written, &error), RANDD_ERR_LIMIT);
    uint64_t digest = 0, expected = rd_digest_extend(0, RD_KIND_BITS, RD_HISTORY_MAX_ENTRIES - 1);
    expected = rd_digest_extend(rd_digest_extend(expected, RD_KIND_POISSON, 1000), RD_KIND_BITS, 5);
    CU_ASSERT(rd_history_digest(history, rd_history_values(history), &digest));
    CU_ASSERT_EQUAL(digest, expected);
    rd_history_release(history);
    free(text);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(random_series_keep_every_value),
        UNIT_TEST(loops_take_constant_room),
        UNIT_TEST(bad_text_is_refused),
        UNIT_TEST(past_its_limit_only_the_digest_is_left),
        CU_TEST_INFO_NULL,
    };
    return unit_run("curand_history", tests);
}
