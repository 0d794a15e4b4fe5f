/* Gets the fuzzer past the checksum of checkpoints and receipts. */
#ifndef RD_TESTS_FUZZ_SEALED_TEXT_H
#define RD_TESTS_FUZZ_SEALED_TEXT_H

#include "client/lib/cursor/sealed.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

/* Calls check with the input as it is, and then with a checksum added. */
static inline void check_plain_and_sealed(const uint8_t *data, size_t size,
                                          void (*check)(const char *))
{
    char *text = calloc(1, size + RD_SEAL_BYTES);
    FUZZ_CHECK(text);
    memcpy(text, data, size);
    check(text);
    rd_seal(text, size);
    check(text);
    free(text);
}

#endif
