/* A file of weights, or of any other array, as people save it. */
#ifndef RD_CLIENT_CLI_WEIGHTS_H
#define RD_CLIENT_CLI_WEIGHTS_H

#include "core/error.h"

#include <stdbool.h>

typedef struct rd_weights {
    double *values;
    size_t length;
    size_t doubtful_line; /* one that was skipped as a header but may hold a number, or 0 */
} rd_weights;

/* Reads one column or one row, or with is_matrix a square table too. text is cut up. The caller
 * frees the values; an error leaves none. Errors: INVALID, NO_MEMORY. */
randd_status rd_weights_parse(char *text, bool is_matrix, rd_weights *weights, rd_error *error);

#endif
