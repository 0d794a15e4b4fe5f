/* What a curand-* engine's values depend on beside their address. */
#ifndef RD_CLIENT_CURSOR_SOURCE_H
#define RD_CLIENT_CURSOR_SOURCE_H

#include "client/lib/cursor/sealed.h"

/* Zeroed for portable values. */
typedef struct rd_source {
    char backend[RD_NAME_BYTES];
    uint32_t curand_version;
} rd_source;

/* The source of values that are not portable. Errors: INVALID (reply does not tell it). */
randd_status rd_source_of(const randd_reply *reply, rd_source *source, rd_error *error);
rd_source rd_source_read(rd_fields *fields);
/* Whether reply's values come from source. Errors: MISMATCH, INVALID. */
randd_status rd_source_check(const rd_source *source, const randd_reply *reply, rd_error *error);

#endif
