/* A receipt is either refused with a message, or holds a request whose own receipt is stable and
 * gives the same bytes. */
#include "tests/fuzz/token_text.h"

static randd_receipt *receipt_for(const randd_request *request)
{
    static const randd_reply reply = {.backend = "gpu", .curand_version = 10400};
    randd_receipt *receipt;
    FUZZ_CHECK(randd_receipt_make(request, &reply, &receipt) == RANDD_OK);
    return receipt;
}

static void compare_values(const randd_request *first, const randd_request *second)
{
    unsigned char values[2][512] = {{0}};
    randd_client *client = randd_open("local", NULL);
    FUZZ_CHECK(randd_fill(client, first, values[0], sizeof values[0]) ==
               randd_fill(client, second, values[1], sizeof values[1]));
    FUZZ_CHECK(memcmp(values[0], values[1], sizeof values[0]) == 0);
    randd_close(client);
}

static void check_missing_array(randd_receipt *receipt)
{
    static const uint64_t zeros[512];
    unsigned char values[512];
    randd_client *client = randd_open("local", NULL);
    FUZZ_CHECK(randd_is_refusal(
        randd_fill(client, randd_receipt_request(receipt), values, sizeof values)));
    randd_close(client);
    const randd_param guess = randd_param_array_u64(randd_receipt_needs(receipt), zeros, 512);
    randd_status status = randd_receipt_supply(receipt, &guess);
    FUZZ_CHECK(status == RANDD_OK || status == RANDD_ERR_MISMATCH);
}

/* A text may list an array that is long enough to be hashed. */
static void supply_from(randd_receipt *receipt, const randd_request *request)
{
    const randd_param ids =
        randd_param_array_u64("stream_ids", request->stream_ids, request->stream_id_count);
    randd_receipt_supply(receipt, &ids);
    for (size_t i = 0; i < request->param_count; i++)
        randd_receipt_supply(receipt, &request->params[i]);
    FUZZ_CHECK(!randd_receipt_needs(receipt));
}

static void check(const char *text)
{
    randd_receipt *parsed;
    randd_status status = randd_receipt_parse(text, &parsed);
    if (status == RANDD_OK && randd_receipt_needs(parsed)) {
        check_missing_array(parsed);
    } else if (status == RANDD_OK) {
        FUZZ_CHECK(strstr(text, randd_receipt_text(parsed)));
        randd_receipt *made = receipt_for(randd_receipt_request(parsed));
        supply_from(made, randd_receipt_request(parsed));
        randd_receipt *remade = receipt_for(randd_receipt_request(made));
        FUZZ_CHECK(strcmp(randd_receipt_text(made), randd_receipt_text(remade)) == 0);
        compare_values(randd_receipt_request(parsed), randd_receipt_request(made));
        randd_receipt_free(made);
        randd_receipt_free(remade);
    } else {
        FUZZ_CHECK(randd_is_refusal(status) && *randd_receipt_message(parsed));
    }
    randd_receipt_free(parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_with_and_without_checksum(data, size, check);
    return 0;
}
