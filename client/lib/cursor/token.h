/* The form of checkpoints and receipts: TAG:FIELD:...:CHECKSUM, as docs/cursors.md specifies. */
#ifndef RD_CLIENT_CURSOR_TOKEN_H
#define RD_CLIENT_CURSOR_TOKEN_H

#include "core/error.h"

#include <stdbool.h>

#define RD_CHECKPOINT_TAG "randd-c"
#define RD_RECEIPT_TAG "randd-r"

enum {
    RD_CHECKSUM_BYTES = 10, /* a colon, the checksum and the terminator */
    RD_NAME_BYTES = 32
};

typedef enum rd_token_kind {
    RD_CHECKPOINT,
    RD_RECEIPT
} rd_token_kind;

/* Adds RD_CHECKSUM_BYTES after the first length bytes of text. */
void rd_token_add_checksum(char *text, size_t length);

/* Reads a token's fields in turn. error keeps the first fault, and later calls give zeros. */
typedef struct rd_fields {
    rd_token_kind kind;
    unsigned format;
    bool bare;  /* values with no keys, as a checkpoint's first fields are */
    char *copy; /* the fields point into it; the caller frees it, even after a fault */
    char *rest; /* NULL after the last field */
    rd_error *error;
} rd_fields;

/* Skips white space around text and a byte order mark, and gives the length of the rest. */
const char *rd_trim(const char *text, size_t *length);

/* Checks the tag and the checksum. Errors: INVALID, UNSUPPORTED (a later format), NO_MEMORY. */
randd_status rd_fields_open(rd_fields *fields, rd_token_kind kind, const char *text,
                            rd_error *error);
/* Records that this part is malformed. */
void rd_fields_refuse(rd_fields *fields, const char *part);
/* Records that the next field is a later release's, if there is one and it has a key. */
void rd_fields_refuse_unknown(rd_fields *fields);

/* The next field, whole, or NULL after the last. */
char *rd_fields_next(rd_fields *fields);
/* From here on a checkpoint's fields have keys. */
void rd_fields_expect_keys(rd_fields *fields);
/* Whether the next field is key=VALUE. */
bool rd_fields_has(const rd_fields *fields, const char *key);
/* These read a bare value if fields->bare is set, and key=VALUE otherwise. */
char *rd_fields_text(rd_fields *fields, const char *key); /* "" if it is missing */
const char *rd_fields_name(rd_fields *fields, const char *key);
uint64_t rd_fields_number(rd_fields *fields, const char *key, uint64_t min, uint64_t max);

/* Whether text is lower-case letters, digits, - and _, and fits RD_NAME_BYTES. */
bool rd_is_name(const char *text);

#endif
