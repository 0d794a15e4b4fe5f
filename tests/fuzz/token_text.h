/* Gets the fuzzer past the checksum of checkpoints and receipts. */
#ifndef RD_TESTS_FUZZ_TOKEN_TEXT_H
#define RD_TESTS_FUZZ_TOKEN_TEXT_H

#include "client/lib/cursor/token.h"
#include "tests/support/fuzz.h"

#include <string.h>

/* Calls check with the input as it is, and then with a checksum added. */
static inline void check_with_and_without_checksum(const uint8_t *data, size_t size,
                                                   void (*check)(const char *))
{
    char *text = calloc(1, size + RD_CHECKSUM_BYTES);
    FUZZ_CHECK(text);
    memcpy(text, data, size);
    check(text);
    rd_token_add_checksum(text, size);
    check(text);
    free(text);
}

#endif
