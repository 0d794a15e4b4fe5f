/* What a Request asks for: its plan, with all that the plan refers to, charged to its tenant. */
#ifndef RD_DAEMON_SESSION_SPEC_H
#define RD_DAEMON_SESSION_SPEC_H

#include "daemon/session/arrays.h"

typedef struct rd_request_spec {
    uint64_t first, end; /* positions */
    uint64_t window;
    uint64_t mapping;
    bool in_place;
    rd_plan plan;
    rd_arrays arrays;
    randd_history *history;            /* the plan's, or NULL */
    size_t history_bytes, table_bytes; /* charged */
} rd_request_spec;

/* Unless may_be_slow, it gives AGAIN for a request whose preparation would hold up a loop. Errors:
 * any refusal, NO_MEMORY. After OK, prepare the spec or release it. */
randd_status rd_request_spec_read(const Randd__Request *sent, const rd_origin *origin,
                                  bool may_be_slow, rd_request_spec *spec, rd_error *error);
/* Takes a step in copying its arrays and building its table, which still reads the message. Gives
 * AGAIN until the spec is ready. Errors, after which it has been released: INVALID, NO_MEMORY. */
randd_status rd_request_spec_prepare(rd_request_spec *spec, const rd_origin *origin,
                                     rd_error *error);
void rd_request_spec_release(rd_request_spec *spec, rd_tenant *tenant);

#endif
