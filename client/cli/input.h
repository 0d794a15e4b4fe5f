/* The files that @FILE names. Messages leave the path to the caller. */
#ifndef RD_CLIENT_CLI_INPUT_H
#define RD_CLIENT_CLI_INPUT_H

#include "core/error.h"

#include <stdbool.h>

typedef struct rd_input {
    char *bytes;
    size_t size;
    bool is_mapped;
} rd_input;

/* "-" is standard input. A file must be smaller than 128 MiB, unless it may be long: then text must
 * be smaller than 2 GiB, and a .npy file that can be mapped has no limit. Close it even after an
 * error. Errors: INVALID, NO_MEMORY. */
randd_status rd_input_open(rd_input *input, const char *path, bool may_be_long, rd_error *error);
void rd_input_close(rd_input *input);

/* Gives UTF-8 with no byte-order mark, for the caller to free. Errors: INVALID, NO_MEMORY. */
randd_status rd_input_decode(const char *bytes, size_t size, char **text, rd_error *error);

bool rd_input_starts_with(const char *bytes, size_t size, const char *mark);

/* calloc, for sizes that an input decides. It gives NULL past half of the machine's memory, where
 * the kernel would agree and later kill the process. */
void *rd_input_allocate(size_t count, size_t size);

#endif
