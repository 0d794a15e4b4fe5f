/* The numbers of an array, from a text file or a NumPy file. */
#ifndef RD_CLIENT_CLI_ARRAY_H
#define RD_CLIENT_CLI_ARRAY_H

#include "client/cli/selection.h"

/* The array may borrow the bytes. The caller frees its memory; an error leaves none. Errors:
 * INVALID, NO_MEMORY. */
randd_status rd_array_parse(const char *bytes, size_t size, const rd_selection *selection,
                            rd_array *array, rd_error *error);

#endif
