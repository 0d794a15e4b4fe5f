/* A checkpoint is either refused, and changes nothing, or is written back the same and leads to
 * the same values singly as in bulk. */
#include "tests/fuzz/token_text.h"

static const char *checkpoint_of(randd_cursor *cursor)
{
    const char *checkpoint;
    FUZZ_CHECK(randd_checkpoint(cursor, &checkpoint) == RANDD_OK);
    return checkpoint;
}

/* A draw that has two faults may be refused for either. */
static bool alike(randd_status a, randd_status b)
{
    return a == b || (randd_is_refusal(a) && randd_is_refusal(b));
}

static void compare_draws(randd_cursor *single, randd_cursor *bulk)
{
    for (int step = 0; step < 3; step++) {
        uint32_t words[2] = {0};
        FUZZ_CHECK(alike(randd_next_u32(single, words), randd_bits_u32(bulk, words + 1, 1)));
        FUZZ_CHECK(words[0] == words[1]);
    }
    double normals[2] = {0};
    FUZZ_CHECK(alike(randd_next_normal(single, 0, 1, normals),
                     randd_normal_f64(bulk, 0, 1, normals + 1, 1)));
    FUZZ_CHECK(normals[0] == normals[1]);
}

static void check(const char *text)
{
    randd_cursor *cursor = randd_cursor_open(NULL, NULL), *twin = randd_cursor_open(NULL, NULL);
    randd_status status = randd_restore(cursor, text);
    if (status == RANDD_OK) {
        FUZZ_CHECK(strstr(text, checkpoint_of(cursor)));
        FUZZ_CHECK(randd_restore(twin, checkpoint_of(cursor)) == RANDD_OK);
        compare_draws(cursor, twin);
    } else {
        FUZZ_CHECK(status == RANDD_ERR_INVALID || status == RANDD_ERR_UNSUPPORTED);
        FUZZ_CHECK(*randd_cursor_message(cursor));
    }
    FUZZ_CHECK(strcmp(checkpoint_of(cursor), checkpoint_of(twin)) == 0);
    randd_cursor_close(cursor);
    randd_cursor_close(twin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_with_and_without_checksum(data, size, check);
    return 0;
}
