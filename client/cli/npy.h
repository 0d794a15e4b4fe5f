/* Reads NumPy's .npy format, versions 1 to 3. */
#ifndef RD_CLIENT_CLI_NPY_H
#define RD_CLIENT_CLI_NPY_H

#include "core/dtype.h"
#include "core/error.h"

#define RD_NPY_MAGIC "\x93NUMPY"

enum {
    RD_NPY_MAX_RANK = 64
};

typedef struct rd_npy {
    const char *data;
    char kind;    /* NumPy's letter */
    size_t bytes; /* of an element */
    bool is_big_endian;
    bool is_fortran;
    size_t length;
    size_t rank;
    size_t shape[RD_NPY_MAX_RANK];
    char shape_text[64]; /* for messages */
} rd_npy;

/* Borrows bytes that start with the magic, of any real, integer or boolean dtype. Errors: INVALID,
 * NO_MEMORY. */
randd_status rd_npy_parse(const char *bytes, size_t size, rd_npy *npy, rd_error *error);

/* The element with this index in C order, exactly. */
long double rd_npy_element(const rd_npy *npy, size_t index);

/* The dtype as which librandd can read the data in place, or NONE. */
rd_dtype rd_npy_native_dtype(const rd_npy *npy);

#endif
