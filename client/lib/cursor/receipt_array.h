/* A list of streams or a parameter for each value, as a receipt holds it: whole if it is small, and
 * otherwise as its length and a hash of its values. */
#ifndef RD_CLIENT_CURSOR_RECEIPT_ARRAY_H
#define RD_CLIENT_CURSOR_RECEIPT_ARRAY_H

#include "client/text/decimal.h"
#include "core/elements.h"
#include "core/error.h"

enum {
    RD_MAX_LISTED = 256,
    RD_ARRAY_TEXT_BYTES = (RD_MAX_LISTED + 1) * RD_DECIMAL_BYTES
};

/* Starts zeroed. */
typedef struct rd_receipt_array {
    void *listed;     /* the elements, if it has them; the owner frees them, even after an error */
    const char *hash; /* otherwise, in hex */
    bool is_integer;  /* whether the parameter's type is, which decides the form that is hashed */
} rd_receipt_array;

/* Writes at most RD_ARRAY_TEXT_BYTES, and gives their end; NULL when out of memory. */
char *rd_receipt_array_write(char *end, rd_elements elements, bool is_integer);

/* Whether a field's value is spelt as such an array. */
bool rd_is_receipt_array(const char *text);
/* Gives param, which has its name, a type, a length and any elements. array points into text, which
 * is cut up. Errors: INVALID, NO_MEMORY. */
randd_status rd_receipt_array_read(char *text, rd_receipt_array *array, randd_param *param,
                                   rd_error *error);

/* Whether given has the hashed array's length and values. Errors: MISMATCH, INVALID, NO_MEMORY. */
randd_status rd_receipt_array_check(const rd_receipt_array *array, size_t length,
                                    const randd_param *given, rd_error *error);

#endif
