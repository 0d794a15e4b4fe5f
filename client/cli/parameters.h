/* A command's NAME=VALUE and NAME=@FILE words, and its --stream-ids. */
#ifndef RD_CLIENT_CLI_PARAMETERS_H
#define RD_CLIENT_CLI_PARAMETERS_H

#include "client/cli/arrangement.h"
#include "client/cli/input.h"
#include "client/cli/selection.h"

/* An array as it was given. A zeroed one stands for none. */
typedef struct rd_given_array {
    rd_array_use use;
    rd_input input;
    rd_array array;
    void *expanded; /* a copy with an element for each position, if array is not that already */
} rd_given_array;

typedef struct rd_parameters {
    randd_param *params;
    rd_given_array *arrays; /* one for each parameter */
    size_t count;
} rd_parameters;

/* These modify their text in place. Release the result even after an error. Errors: INVALID,
 * NO_MEMORY. */
randd_status rd_stream_ids_read(rd_given_array *ids, char *text, rd_error *error);
/* Only the request's distribution is read. The parameters point into the words. */
randd_status rd_parameters_read(rd_parameters *parameters, char **words, size_t count,
                                const randd_request *request, const rd_arrangement *arrangement,
                                rd_error *error);

void rd_given_array_release(rd_given_array *given);
void rd_parameters_release(rd_parameters *parameters);

#endif
