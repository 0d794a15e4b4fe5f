#include "tests/client/lib/cursor/checks.h"

#include "client/lib/cursor/token.h"

#include <stdio.h>
#include <stdlib.h>

const char *const portable_engines[3] = {"philox", "xorwow", "mrg32k3a"};
const randd_reply from_gpu = {.backend = "gpu", .curand_version = 10400};
const randd_reply from_cpu = {.backend = "cpu", .curand_version = 10400};
const randd_reply from_later_gpu = {.backend = "gpu", .curand_version = 10500};

bool failed_with(randd_status status, const char *message, randd_status expected, const char *cause)
{
    if (status == expected && strstr(message, cause))
        return true;
    printf("\n    wanted %s, '%s'; got %s, '%s'\n", randd_status_name(expected), cause,
           randd_status_name(status), message);
    return false;
}

bool cursor_failed(const randd_cursor *cursor, randd_status status, randd_status expected,
                   const char *cause)
{
    return failed_with(status, randd_cursor_message(cursor), expected, cause);
}

bool fill_gives(const randd_request *request, const void *values, size_t bytes)
{
    randd_client *client = randd_open("local", NULL);
    void *filled = calloc(1, bytes);
    bool same = filled && randd_fill(client, request, filled, bytes) == RANDD_OK &&
                memcmp(filled, values, bytes) == 0;
    free(filled);
    randd_close(client);
    return same;
}

bool next_is_at(randd_cursor *cursor, const randd_request *what, uint64_t origin, uint64_t offset)
{
    randd_request located;
    return randd_cursor_locate(cursor, what, &located) == RANDD_OK && located.origin == origin &&
           located.offset == offset;
}

bool same_place(randd_cursor *a, randd_cursor *b)
{
    const char *first, *second;
    return randd_checkpoint(a, &first) == RANDD_OK && randd_checkpoint(b, &second) == RANDD_OK &&
           strcmp(first, second) == 0;
}

const char *with_checksum(const char *body)
{
    static char text[1024];
    snprintf(text, sizeof text - RD_CHECKSUM_BYTES, "%s", body);
    rd_token_add_checksum(text, strlen(text));
    return text;
}
