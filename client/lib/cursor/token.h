/* What checkpoints and receipts share: TAG:FIELD:...:CHECKSUM, as docs/cursors.md specifies. */
#ifndef RD_CLIENT_CURSOR_SEALED_H
#define RD_CLIENT_CURSOR_SEALED_H

#include "core/error.h"

#include <stdbool.h>

#define RD_CHECKPOINT_TAG "randd-c"
#define RD_RECEIPT_TAG "randd-r"

enum {
    RD_SEAL_BYTES = 10, /* a colon, the checksum and the terminator */
    RD_NAME_BYTES = 32
};

typedef enum rd_sealed_kind {
    RD_CHECKPOINT,
    RD_RECEIPT
} rd_sealed_kind;

/* Adds RD_SEAL_BYTES after the first length bytes of text. */
void rd_seal(char *text, size_t length);

/* Takes fields in turn. After the first fault, error keeps it and the calls give zeros. */
typedef struct rd_fields {
    rd_sealed_kind kind;
    unsigned format;
    bool bare;  /* as a checkpoint's first fields are */
    char *copy; /* which the fields are cut from; the caller frees it, even after a fault */
    char *rest; /* NULL after the last field */
    rd_error *error;
} rd_fields;

/* Skips what a text file may put around text, and gives the length of what is left. */
const char *rd_trim(const char *text, size_t *length);

/* Checks the tag and the checksum. Errors: INVALID, UNSUPPORTED (a later format), NO_MEMORY. */
randd_status rd_fields_open(rd_fields *fields, rd_sealed_kind kind, const char *text,
                            rd_error *error);
/* Records that this part is malformed. */
void rd_fields_refuse(rd_fields *fields, const char *part);

/* Whether the next field is key=VALUE. */
bool rd_fields_has(const rd_fields *fields, const char *key);
/* These take bare values while the fields are, and key=VALUE otherwise. */
const char *rd_fields_name(rd_fields *fields, const char *key);
uint64_t rd_fields_number(rd_fields *fields, const char *key, uint64_t least, uint64_t most);

/* Whether text is lower-case letters, digits, - and _, and fits RD_NAME_BYTES. */
bool rd_is_name(const char *text);

#endif
