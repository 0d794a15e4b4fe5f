/* What allocates, and what happens when that fails. The linker sends the allocators here. */
#include "tests/client/lib/cursor/checks.h"

static long allocations, failing;

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*) */
#define WRAP(name, parameters, arguments)                                 \
    void *__real_##name parameters;                                       \
    void *__wrap_##name parameters;                                       \
    void *__wrap_##name parameters                                        \
    {                                                                     \
        return ++allocations == failing ? NULL : __real_##name arguments; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(strndup, (const char *text, size_t most), (text, most))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*) */

static void single_values_and_new_streams_allocate_nothing(void)
{
    for (size_t i = 0; i < 3; i++) {
        allocations = 0;
        randd_cursor *cursor = OPEN(.engine = portable_engines[i], .stream_name = "job");
        CU_ASSERT_EQUAL(allocations, 1);
        uint32_t word;
        uint64_t bits;
        int64_t integer;
        double real;
        for (int step = 0; step < 200; step++)
            CU_ASSERT_FALSE((step % 50 == 0 && randd_cursor_set_stream(cursor, step)) ||
                            randd_next_u32(cursor, &word) || randd_next_u64(cursor, &bits) ||
                            randd_next_uniform(cursor, 0, 1, &real) ||
                            randd_next_normal(cursor, 0, 1, &real) ||
                            randd_next_exponential(cursor, 1, &real) ||
                            randd_next_gamma(cursor, step / 20.0, 1, &real) ||
                            randd_next_integer(cursor, 0, 6, &integer) ||
                            randd_next_poisson(cursor, step, &integer));
        CU_ASSERT_EQUAL(allocations, 1);
        randd_cursor_close(cursor);
    }
}

static randd_status use_everything(int64_t indices[4])
{
    static const double weights[] = {1, 0, 3};
    const randd_request *what =
        REQUEST("categorical", PARAMS(randd_param_array("weights", weights, 3)), .count = 4);
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    randd_receipt *receipt = NULL;
    const char *checkpoint;
    randd_status status = randd_checkpoint(cursor, &checkpoint);
    if (status == RANDD_OK)
        status = randd_restore(cursor, checkpoint);
    if (status == RANDD_OK)
        status = randd_draw(cursor, what, indices, 4 * sizeof *indices);
    const char *message = randd_cursor_message(cursor);
    if (status == RANDD_OK) {
        status = randd_receipt_make(what, NULL, &receipt);
        message = randd_receipt_message(receipt);
    }
    CU_ASSERT(status == RANDD_OK || strstr(message, "memory"));
    randd_receipt_free(receipt);
    randd_cursor_close(cursor);
    return status;
}

static void each_failed_allocation_is_reported(void)
{
    int64_t indices[4];
    allocations = 0;
    SUCCEEDS(use_everything(indices));
    long needed = allocations;
    CU_ASSERT(needed >= 10);
    for (failing = 1; failing <= needed; failing++) {
        allocations = 0;
        CU_ASSERT_EQUAL(use_everything(indices), RANDD_ERR_NO_MEMORY);
    }
    failing = 0;
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(single_values_and_new_streams_allocate_nothing),
        UNIT_TEST(each_failed_allocation_is_reported),
        CU_TEST_INFO_NULL,
    };
    return unit_run("cursor_memory", tests);
}
