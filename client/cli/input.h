/* The files that @FILE names. Messages leave the path to the caller. */
#ifndef RD_CLIENT_CLI_INPUT_H
#define RD_CLIENT_CLI_INPUT_H

#include "core/error.h"

#include <stdbool.h>

/* "-" is standard input. Free the bytes even after an error. Errors: INVALID, NO_MEMORY. */
randd_status rd_input_read(const char *path, char **bytes, size_t *size, rd_error *error);

/* Gives UTF-8 with no byte-order mark, for the caller to free. Errors: INVALID, NO_MEMORY. */
randd_status rd_input_decode(const char *bytes, size_t size, char **text, rd_error *error);

bool rd_input_starts_with(const char *bytes, size_t size, const char *mark);

#endif
