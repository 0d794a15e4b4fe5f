/* Checkpoints and receipts in each format, which every later release must accept. */
#include "tests/client/lib/cursor/checks.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>

/* Calls check with the two columns of each row. */
static void check_rows(const char *path, void (*check)(const char *, const char *))
{
    FILE *file = fopen(path, "re");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    char line[1024];
    size_t rows = 0;
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        const char *first = strsep(&rest, "\t");
        if (*first != '#' && rest) {
            check(first, strsep(&rest, "\n"));
            rows++;
        }
    }
    CU_ASSERT(rows >= 10);
    if (file)
        fclose(file);
}

static void check_checkpoint(const char *checkpoint, const char *next_draw)
{
    randd_receipt *receipt;
    SUCCEEDS(randd_receipt_parse(next_draw, &receipt));
    const randd_request *next = randd_receipt_request(receipt);
    randd_cursor *cursor = randd_cursor_open(NULL, NULL);
    randd_request located;
    SUCCEEDS(randd_restore(cursor, checkpoint));
    SUCCEEDS(randd_cursor_locate(cursor,
                                 REQUEST(next->distribution, next->dtype, .params = next->params,
                                         .param_count = next->param_count, .count = next->count),
                                 &located));
    CU_ASSERT_STRING_EQUAL(located.engine, next->engine);
    CU_ASSERT(located.version == next->version && located.seed == next->seed);
    CU_ASSERT(located.stream == next->stream && located.origin == next->origin);
    CU_ASSERT_EQUAL(located.offset, next->offset);
    if (next->history) {
        randd_receipt *made;
        SUCCEEDS(randd_receipt_make(&located, &from_gpu, &made));
        CU_ASSERT_STRING_EQUAL(randd_receipt_text(made), next_draw);
        randd_receipt_free(made);
    }
    randd_cursor_close(cursor);
    randd_receipt_free(receipt);
}

static void check_receipt(const char *text, const char *sha256)
{
    randd_receipt *receipt;
    SUCCEEDS(randd_receipt_parse(text, &receipt));
    static uint64_t counting[300];
    for (size_t i = 0; i < 300; i++)
        counting[i] = i;
    for (const char *name; (name = randd_receipt_needs(receipt));) {
        const randd_param array = randd_param_array_u64(name, counting, 300);
        SUCCEEDS(randd_receipt_supply(receipt, &array));
    }
    const randd_request *request = randd_receipt_request(receipt);
    uint64_t count = request->axes ? 1 : request->count;
    for (size_t i = 0; i < request->axes; i++)
        count *= request->box[i].stop - request->box[i].start;
    if (strcmp(sha256, "-") != 0) {
        static unsigned char values[1 << 16], digest[SHA256_DIGEST_LENGTH];
        randd_client *client = randd_open("local", NULL);
        SUCCEEDS(randd_fill(client, request, values, sizeof values));
        SHA256(values, request->streams * count * randd_last_reply(client)->value_bytes, digest);
        char hex[2 * sizeof digest + 1];
        for (size_t i = 0; i < sizeof digest; i++)
            snprintf(hex + 2 * i, 3, "%02x", digest[i]);
        CU_ASSERT_STRING_EQUAL(hex, sha256);
        randd_close(client);
    }
    randd_receipt_free(receipt);
}

static void checkpoints_lead_to_the_same_draws(void)
{
    check_rows("tests/compatibility/checkpoints-1.tsv", check_checkpoint);
    check_rows("tests/compatibility/checkpoints-2.tsv", check_checkpoint);
}

static void receipts_give_the_same_bytes(void)
{
    check_rows("tests/compatibility/receipts-1.tsv", check_receipt);
    check_rows("tests/compatibility/receipts-2.tsv", check_receipt);
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(checkpoints_lead_to_the_same_draws),
        UNIT_TEST(receipts_give_the_same_bytes),
        CU_TEST_INFO_NULL,
    };
    return unit_run("stored_formats", tests);
}
