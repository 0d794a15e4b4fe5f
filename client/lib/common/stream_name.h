/* Turns a stream's name into its number. */
#ifndef RD_CLIENT_COMMON_STREAM_NAME_H
#define RD_CLIENT_COMMON_STREAM_NAME_H

#include "core/error.h"

/* Adds the hash of name, cut to what the engine keeps, to *stream. A NULL name adds nothing.
 * Errors: INVALID, UNKNOWN_NAME (the engine), NO_MEMORY. */
randd_status rd_add_stream_name(const char *engine_name, const char *name, uint64_t *stream,
                                rd_error *error);

#endif
