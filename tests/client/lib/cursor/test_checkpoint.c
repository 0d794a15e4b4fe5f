#include "tests/client/lib/cursor/checks.h"

/* Its checksum is zlib's. */
#define SAMPLE "randd-c1:1:philox:42:0:7:20:3:normal:box-muller:f64:1:4:2:e157c4b9"
#define MIXED "1:curand-philox:0:0:0:5:2:bits:default:u32:1:1:1:gpu:10400"
#define IN_GAMMA "1:philox:0:0:0:0:1:gamma:-:f64:1:4:2"

static void is_written_as_specified(void)
{
    randd_cursor *cursor = OPEN(.seed = 42, .stream = 7);
    double values[9];
    const char *checkpoint;
    SUCCEEDS(randd_gamma_f64(cursor, 2, 1, values, 9));
    SUCCEEDS(randd_normal_f64(cursor, 0, 1, values, 2));
    SUCCEEDS(randd_next_normal(cursor, 0, 1, values));
    SUCCEEDS(randd_checkpoint(cursor, &checkpoint));
    CU_ASSERT_STRING_EQUAL(checkpoint, SAMPLE);
    randd_cursor_close(cursor);
}

static void restores_the_whole_place(void)
{
    for (size_t i = 0; i < 3; i++) {
        randd_cursor *first = OPEN(.seed = UINT64_MAX, .engine = portable_engines[i],
                                   .stream_name = "job", .stream = 2, .origin = UINT64_MAX / 2);
        randd_cursor *second = OPEN(.engine = "none such");
        const char *checkpoint;
        double ours[3], theirs[3];
        for (int round = 0; round < 3; round++) {
            SUCCEEDS(randd_checkpoint(first, &checkpoint));
            SUCCEEDS(randd_restore(second, checkpoint));
            SUCCEEDS(randd_normal_f64(first, 0, 1, ours, 3));
            SUCCEEDS(randd_normal_f64(second, 0, 1, theirs, 3));
            CU_ASSERT(ours[0] == theirs[0] && ours[2] == theirs[2]);
        }
        SUCCEEDS(randd_cursor_set_stream(first, 9));
        SUCCEEDS(randd_cursor_set_stream(second, 9));
        CU_ASSERT(same_place(first, second));
        randd_cursor_close(first);
        randd_cursor_close(second);
    }
}

static void holds_a_curand_engines_source(void)
{
    randd_cursor *first = OPEN(.engine = "curand-sobol32"), *second = OPEN(.seed = 1);
    const randd_request *what = REQUEST("uniform", PARAMS(randd_param_int("dims", 5)), .count = 9);
    randd_request located;
    const char *checkpoint;
    SUCCEEDS(randd_cursor_locate(first, what, &located));
    SUCCEEDS(randd_cursor_advance(first, &located, &from_gpu, 9));
    SUCCEEDS(randd_checkpoint(first, &checkpoint));
    SUCCEEDS(randd_restore(second, checkpoint));
    SUCCEEDS(randd_cursor_locate(second, what, &located));
    CU_ASSERT_EQUAL(located.offset, 9);
    CU_ASSERT_EQUAL(randd_cursor_advance(second, &located, &from_cpu, 9), RANDD_ERR_MISMATCH);
    SUCCEEDS(randd_cursor_advance(second, &located, &from_gpu, 9));
    randd_cursor_close(first);
    randd_cursor_close(second);
}

static void every_slip_of_one_character_is_refused(void)
{
    randd_cursor *cursor = OPEN(.seed = 1), *untouched = OPEN(.seed = 1);
    size_t accepted = 0;
    for (size_t at = 0; at < strlen(SAMPLE); at++) {
        char text[] = SAMPLE;
        for (int byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            accepted += text[at] != SAMPLE[at] && randd_restore(cursor, text) != RANDD_ERR_INVALID;
        }
        memmove(text + at, text + at + 1, sizeof text - at - 1);
        accepted += randd_restore(cursor, text) != RANDD_ERR_INVALID;
    }
    CU_ASSERT_EQUAL(accepted, 0);
    CU_ASSERT(same_place(cursor, untouched));
    randd_cursor_close(cursor);
    randd_cursor_close(untouched);
}

static void may_come_from_a_text_file(void)
{
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    SUCCEEDS(randd_restore(cursor, "\xEF\xBB\xBF \t" SAMPLE "\r\n\n"));
    CU_ASSERT(next_is_at(cursor, REQUEST("normal"), 20, 3));
    randd_cursor_close(cursor);
}

static void a_right_checksum_excuses_nothing(void)
{
    static const struct {
        const char *body;
        randd_status status;
        const char *cause;
    } cases[] = {
        {"randd-c3:anything At all", RANDD_ERR_UNSUPPORTED, "format 3"},
        {"randd-c2:" IN_GAMMA ":coupling=1:spin=2", RANDD_ERR_UNSUPPORTED, "'spin'"},
        {"randd-c2:" IN_GAMMA ":spin=2", RANDD_ERR_UNSUPPORTED, "'spin'"},
        {"randd-c2:" IN_GAMMA, RANDD_ERR_INVALID, "coupling"},
        {"randd-c2:" IN_GAMMA ":coupling=0", RANDD_ERR_INVALID, "coupling"},
        {"randd-c2:" IN_GAMMA ":1", RANDD_ERR_INVALID, "end"},
        {"randd-c1:" IN_GAMMA ":coupling=1", RANDD_ERR_INVALID, "end"},
        {"randd-c2:1:philox:0:0:0:0", RANDD_ERR_INVALID, "coupling"},
        {"randd-c2:1:philox:0:0:0:0:2:gamma:-:f64:1:4:2:coupling=1", RANDD_ERR_INVALID, "offset"},
        {"randd-c2:" IN_GAMMA ":per-value=0", RANDD_ERR_INVALID, "per-value"},
        {"randd-c2:1:philox:0:0:0:0:1:sphere:-:f64:3:4:1:per-value=1", RANDD_ERR_INVALID,
         "distribution"},
        {"randd-c2:" IN_GAMMA ":history=b1", RANDD_ERR_INVALID, "history"},
        {"randd-c2:" MIXED ":history=uf5,b3", RANDD_ERR_INVALID, "history"},
        {"randd-c2:" MIXED ":history=uf5,nf2", RANDD_ERR_INVALID, "history"},
        {"randd-c2:" MIXED ":history=uf5,b", RANDD_ERR_INVALID, "entry 2"},
        {"randd-c1:" MIXED, RANDD_ERR_INVALID, "history"},
        {"randd-c1:2:philox:0:0:0:0", RANDD_ERR_UNSUPPORTED, "version 2"},
        {"randd-c1:1:pcg:0:0:0:0", RANDD_ERR_UNSUPPORTED, "pcg"},
        {"randd-c1:1:philox:0:0:0:0:1:rice:-:f64:1:4:1", RANDD_ERR_UNSUPPORTED, "rice"},
        {"randd-c1:1:philox:0:0:0:0:1:normal:zig:f64:1:4:2", RANDD_ERR_UNSUPPORTED, "zig"},
        {"randd-c1:1:philox:0:0:0:0:1:bits:-:u4:1:1:8", RANDD_ERR_UNSUPPORTED, "u4"},
        {"randd-r1:version=1", RANDD_ERR_INVALID, "this is a receipt"},
        {"42", RANDD_ERR_INVALID, "randd-c1:"},
        {"randd-c1", RANDD_ERR_INVALID, "version"},
        {"randd-c1:1:philox:0:0:0", RANDD_ERR_INVALID, "origin"},
        {"randd-c1:1:philox:01:0:0:0", RANDD_ERR_INVALID, "seed"},
        {"randd-c1:1:philox:18446744073709551616:0:0:0", RANDD_ERR_INVALID, "seed"},
        {"randd-c1:1:philox:0:1:18446744073709551615:0", RANDD_ERR_INVALID, "stream"},
        {"randd-c1:1:mrg32k3a:12297829381041378645:0:0:0", RANDD_ERR_INVALID, "seed"},
        {"randd-c1:1:philox:0:0:0:0:", RANDD_ERR_INVALID, "offset"},
        {"randd-c1:1:philox:0:0:0:0:0:bits:-:u32:1:1:1", RANDD_ERR_INVALID, "offset"},
        {"randd-c1:1:philox:0:0:0:0:1:bits:-:u32:1:1:0", RANDD_ERR_INVALID, "values per draw"},
        {"randd-c1:1:philox:0:0:0:0:1:bits:-:u32:1:1:1:gpu:1", RANDD_ERR_INVALID, "end"},
        {"randd-c1:1:curand-philox:0:0:0:0:1:bits:default:u32:1:1:1", RANDD_ERR_INVALID, "backend"},
    };
    randd_cursor *cursor = OPEN(.seed = 1), *untouched = OPEN(.seed = 1);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        CU_ASSERT(cursor_failed(cursor, randd_restore(cursor, with_checksum(cases[i].body)),
                                cases[i].status, cases[i].cause));
    CU_ASSERT(cursor_failed(cursor, randd_restore(cursor, NULL), RANDD_ERR_INVALID, "empty"));
    CU_ASSERT(same_place(cursor, untouched));
    randd_cursor_close(cursor);
    randd_cursor_close(untouched);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(is_written_as_specified),
        UNIT_TEST(restores_the_whole_place),
        UNIT_TEST(holds_a_curand_engines_source),
        UNIT_TEST(every_slip_of_one_character_is_refused),
        UNIT_TEST(may_come_from_a_text_file),
        UNIT_TEST(a_right_checksum_excuses_nothing),
        CU_TEST_INFO_NULL,
    };
    return unit_run("checkpoint", tests);
}
