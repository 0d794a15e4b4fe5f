/* How a cursor moves through mixed calls on a curand-* engine. tests/daemon/curand has the values.
 */
#include "tests/client/lib/cursor/checks.h"

#include <stddef.h>

#define FAILS(call, status, cause) CU_ASSERT(cursor_failed(cursor, call, status, cause))
#define POISSON(rate, n) REQUEST("poisson", PARAMS(randd_param_real("lambda", rate)), .count = (n))
#define XORWOW "1:curand-xorwow:1:0:0:"

static void pass(randd_cursor *cursor, const randd_request *what)
{
    randd_request located;
    SUCCEEDS(randd_cursor_locate(cursor, what, &located));
    SUCCEEDS(randd_cursor_advance(cursor, &located, &from_gpu, 1));
    if (what->count > 1)
        SUCCEEDS(randd_cursor_advance(cursor, &located, &from_gpu, what->count));
}

static bool is_at(randd_cursor *cursor, const char *body)
{
    const char *checkpoint;
    return randd_checkpoint(cursor, &checkpoint) == RANDD_OK &&
           strcmp(checkpoint, with_checksum(body)) == 0;
}

static void a_checkpoint_gains_a_history_at_the_first_change(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-xorwow", .seed = 1);
    pass(cursor, REQUEST("uniform", "f32", .count = 5));
    const char *first = "randd-c1:" XORWOW "0:5:uniform:default:f32:1:1:1:gpu:10400";
    CU_ASSERT(is_at(cursor, first));
    SUCCEEDS(randd_restore(cursor, with_checksum(first)));
    pass(cursor, REQUEST("normal", .count = 3));
    randd_cursor *copy = randd_cursor_copy(cursor);
    pass(cursor, POISSON(20, 2));
    pass(cursor, POISSON(30, 2));
    pass(cursor, POISSON(2000, 1));
    CU_ASSERT(is_at(cursor, "randd-c2:" XORWOW "12:1:poisson:default:i64:1:1:1:gpu:10400:"
                            "history=uf5,nd3,p4,q1"));
    randd_cursor_close(cursor);
    CU_ASSERT(is_at(copy, "randd-c2:" XORWOW "5:3:normal:default:f64:1:1:1:gpu:10400:"
                          "history=uf5,nd3"));
    randd_cursor_close(copy);
}

static void a_first_run_of_poisson_is_never_guessed_at(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-xorwow", .seed = 1);
    pass(cursor, POISSON(20, 2));
    pass(cursor, POISSON(5000, 3));
    CU_ASSERT(is_at(cursor, "randd-c2:" XORWOW "0:5:poisson:default:i64:1:1:1:gpu:10400:"
                            "history=p2,q3"));
    SUCCEEDS(randd_restore(
        cursor, with_checksum("randd-c1:" XORWOW "0:5:poisson:default:i64:1:1:1:gpu:10400")));
    pass(cursor, POISSON(20, 2));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 0, 9));
    CU_ASSERT(is_at(cursor, "randd-c1:" XORWOW "0:9:poisson:default:i64:1:1:1:gpu:10400"));
    randd_request located;
    FAILS(randd_cursor_locate(cursor, REQUEST("bits"), &located), RANDD_ERR_UNSUPPORTED, "lambdas");
    SUCCEEDS(randd_restore(cursor, with_checksum("randd-c1:1:curand-philox:1:0:0:0:5:poisson:"
                                                 "default:i64:1:1:1:gpu:10400")));
    CU_ASSERT(next_is_at(cursor, REQUEST("bits"), 5, 0));
    randd_cursor_close(cursor);
}

static void a_seek_stays_in_the_latest_run_or_starts_again(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-xorwow", .seed = 1);
    pass(cursor, REQUEST("bits", .count = 5));
    pass(cursor, REQUEST("normal", .count = 8));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 5, 2));
    SUCCEEDS(randd_cursor_seek(cursor, REQUEST("uniform"), 7, 100));
    FAILS(randd_cursor_seek(cursor, NULL, 5, 2), RANDD_ERR_INVALID, "latest run");
    FAILS(randd_cursor_seek(cursor, NULL, 108, 2), RANDD_ERR_INVALID, "latest run");
    FAILS(randd_cursor_seek(cursor, NULL, 7, 0), RANDD_ERR_INVALID, "offset 0");
    FAILS(randd_cursor_seek(cursor, NULL, 7, 1ULL << 62), RANDD_ERR_INVALID, "2^62");
    CU_ASSERT(is_at(cursor, "randd-c2:" XORWOW "7:100:uniform:default:f64:1:1:1:gpu:10400:"
                            "history=b5,nd2,ud100"));
    SUCCEEDS(randd_cursor_seek(cursor, NULL, 0, 0));
    pass(cursor, REQUEST("normal", .count = 2));
    pass(cursor, REQUEST("bits", .count = 1));
    CU_ASSERT(is_at(cursor, "randd-c2:" XORWOW "2:1:bits:default:u32:1:1:1:gpu:10400:"
                            "history=nd2,b1"));
    randd_cursor_close(cursor);
}

static void a_request_is_nothing_without_its_history(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-philox"),
                 *other = OPEN(.engine = "curand-philox");
    pass(cursor, REQUEST("bits", .count = 5));
    pass(other, REQUEST("uniform", .count = 5));
    randd_request located, old = *REQUEST("normal", .count = 1);
    SUCCEEDS(randd_cursor_locate(other, &old, &located));
    FAILS(randd_cursor_advance(cursor, &located, &from_gpu, 1), RANDD_ERR_INVALID, "next");
    located.history = NULL;
    FAILS(randd_cursor_advance(cursor, &located, &from_gpu, 1), RANDD_ERR_INVALID, "history");
    old.size = offsetof(randd_request, stream_ids);
    FAILS(randd_cursor_locate(cursor, &old, &located), RANDD_ERR_UNSUPPORTED, "randd.h");
    randd_cursor_close(other);
    randd_cursor_close(cursor);
}

static void a_typed_uniform_has_only_curands_bounds(void)
{
    randd_cursor *cursor = OPEN(.engine = "curand-philox");
    float narrow;
    double wide;
    FAILS(randd_uniform_f32(cursor, 0, 2, &narrow, 1), RANDD_ERR_INVALID, "(0, 1]");
    FAILS(randd_uniform_f64(cursor, 5e-324, 1, &wide, 1), RANDD_ERR_INVALID, "(0, 1]");
    FAILS(randd_uniform_f64(cursor, 0, 1, &wide, 1), RANDD_ERR_UNSUPPORTED, "daemon");
    randd_cursor_close(cursor);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(a_checkpoint_gains_a_history_at_the_first_change),
        UNIT_TEST(a_first_run_of_poisson_is_never_guessed_at),
        UNIT_TEST(a_seek_stays_in_the_latest_run_or_starts_again),
        UNIT_TEST(a_request_is_nothing_without_its_history),
        UNIT_TEST(a_typed_uniform_has_only_curands_bounds),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_curand", tests);
}
