/* What a curand-* engine's values depend on besides their address. */
#ifndef RD_CLIENT_CURSOR_PROVENANCE_H
#define RD_CLIENT_CURSOR_PROVENANCE_H

#include "client/lib/cursor/token.h"

/* Zeroed for portable values. */
typedef struct rd_provenance {
    char backend[RD_NAME_BYTES];
    uint32_t curand_version;
} rd_provenance;

/* For values that are not portable. Errors: INVALID (reply names no back end). */
randd_status rd_provenance_of(const randd_reply *reply, rd_provenance *provenance, rd_error *error);
rd_provenance rd_provenance_read(rd_fields *fields);
/* Checks that reply's values have this provenance. Errors: MISMATCH, INVALID. */
randd_status rd_provenance_check(const rd_provenance *provenance, const randd_reply *reply,
                                 rd_error *error);

#endif
