/* How a command's values are arranged: its streams, each one's shape, and any table. */
#ifndef RD_CLIENT_CLI_ARRANGEMENT_H
#define RD_CLIENT_CLI_ARRANGEMENT_H

#include "client/cli/box.h"
#include "client/cli/heading.h"
#include "client/cli/options.h"

typedef struct rd_arrangement {
    uint64_t streams;
    bool has_stream_axis; /* the last one of a table, and otherwise the first */
    rd_heading heading;
    rd_box box;
    bool has_count; /* if not, a parameter for each value may give it */
    uint64_t count; /* of a stream's whole array */
} rd_arrangement;

/* request has its ids, and is the options' own or a receipt's. Release it even after an error.
 * Errors: INVALID, NO_MEMORY. */
randd_status rd_arrangement_init(rd_arrangement *arrangement, const rd_options *options,
                                 const randd_request *request, bool has_count, rd_error *error);
void rd_arrangement_release(rd_arrangement *arrangement);

/* The shapes of one stream's values, and of all that is written, without a vector's axis. */
rd_shape rd_arrangement_stream_shape(const rd_arrangement *arrangement);
rd_shape rd_arrangement_shape(const rd_arrangement *arrangement);

/* Sets the request's streams, count and box. A whole array needs no box, and so any engine and any
 * daemon serves it; keeps_shape asks for one all the same. */
void rd_arrangement_apply(const rd_arrangement *arrangement, bool keeps_shape,
                          randd_request *request);

#endif
