/* A status with the sentence that explains it. */
#ifndef RD_CORE_ERROR_H
#define RD_CORE_ERROR_H

#include <randd.h>

enum {
    RD_MESSAGE_BYTES = 768 /* it holds the name of every distribution */
};

typedef struct rd_error {
    randd_status status;
    char message[RD_MESSAGE_BYTES];
} rd_error;

/* Fills error with a message that has been through rd_make_printable. */
void rd_error_set(rd_error *error, randd_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* rd_error_set as an expression whose value is status; a macro so that analysers see that. */
#define rd_fail(error, status, ...) (rd_error_set(error, status, __VA_ARGS__), (status))

/* Replaces control characters and broken UTF-8 with '?', so that text from a peer is safe in a log,
 * a terminal and a protobuf string. */
void rd_make_printable(char *text);

#endif
