/* Reads NumPy's .npy format, versions 1 to 3. */
#ifndef RD_CLIENT_CLI_NPY_H
#define RD_CLIENT_CLI_NPY_H

#include "core/error.h"

#define RD_NPY_MAGIC "\x93NUMPY"

enum {
    RD_NPY_MAX_RANK = 64
};

typedef struct rd_npy {
    double *values; /* in C order */
    size_t length;
    size_t rank;
    size_t shape[RD_NPY_MAX_RANK];
    char shape_text[64]; /* for messages */
} rd_npy;

/* Takes bytes that start with the magic, of any real, integer or boolean dtype. The caller frees
 * the values; an error leaves none. Errors: INVALID, NO_MEMORY. */
randd_status rd_npy_parse(const char *bytes, size_t size, rd_npy *npy, rd_error *error);

#endif
