/* Reads several streams side by side, as the lines of a table, in constant memory. */
#ifndef RD_CLIENT_CLI_INTERLEAVE_H
#define RD_CLIENT_CLI_INTERLEAVE_H

#include "client/cli/arrangement.h"

#include <randd/sample/distribution.h>

typedef struct rd_interleaver {
    randd_client *client;
    const randd_request *request;
    uint64_t lines; /* of the table; UINT64_MAX if it is endless */
    uint64_t lines_read;
    size_t max_lines; /* of a piece */
    size_t value_bytes;
    char *by_stream, *by_line;
    char *elements[RD_MAX_PARAMETERS]; /* a piece's part of each parameter for each value */
    randd_block block;
} rd_interleaver;

/* Checks the whole request, which it borrows. Close it even after an error. Errors: those of
 * randd_fill. */
randd_status rd_interleaver_open(rd_interleaver *self, randd_client *client,
                                 const rd_options *options, const randd_request *request,
                                 const rd_arrangement *arrangement, rd_error *error);
/* Lends the next lines, or gives a NULL block after the last. Errors: those of randd_fill. */
randd_status rd_interleaver_next(rd_interleaver *self, const randd_block **block, rd_error *error);
/* Accepts a zeroed one. */
void rd_interleaver_close(rd_interleaver *self);

/* in has rows x columns items of this size, and out gets columns x rows. */
void rd_transpose(char *out, const char *in, size_t rows, size_t columns, size_t bytes);

#endif
