/* The text files that @FILE names. */
#ifndef RD_CLIENT_CLI_INPUT_H
#define RD_CLIENT_CLI_INPUT_H

#include "core/error.h"

/* Gives a file's text in UTF-8, with no byte-order mark, for the caller to free. "-" is standard
 * input. Errors, whose messages leave the path to the caller: INVALID, NO_MEMORY. */
randd_status rd_input_read(const char *path, char **text, rd_error *error);

/* The same for bytes in memory. */
randd_status rd_input_decode(const char *bytes, size_t size, char **text, rd_error *error);

#endif
