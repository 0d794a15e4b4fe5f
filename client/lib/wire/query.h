/* A caller's request, copied so that it can be sent again, with its stream name resolved. Its ids
 * and any parameter for each value are only borrowed. */
#ifndef RD_CLIENT_WIRE_QUERY_H
#define RD_CLIENT_WIRE_QUERY_H

#include "core/error.h"
#include "proto/arena.h"

#include <randd.pb-c.h>
#include <stdalign.h>

typedef struct rd_query {
    randd_request request;
    Randd__Request message;       /* the same, except for what depends on the connection */
    uint64_t total;               /* values; UINT64_MAX if endless or past that */
    bool per_value;               /* such parameters have no value in the message */
    rd_arena arena;               /* rd_query_release frees it, even after a failure */
    const randd_history *history; /* the request's, of which it is an owner */
    alignas(max_align_t) unsigned char storage[512];
} rd_query;

/* Checks only what cannot be put on the wire; the rest is for a server to judge. The query must be
 * zeroed up to its storage, and must not move. With shape_only, an endless request asks for no
 * values. Errors: INVALID, UNKNOWN_NAME, UNSUPPORTED, NO_MEMORY. */
randd_status rd_query_init(rd_query *query, const randd_request *given, bool shape_only,
                           rd_error *error);
/* Sends the history's text from now on, in the place of its digest. Errors: those of
 * rd_history_write. */
randd_status rd_query_spell_out_history(rd_query *query, rd_error *error);
void rd_query_release(rd_query *query);
/* At least the size of any frame that holds the message; far quicker than protobuf-c's count. */
size_t rd_query_frame_bound(const rd_query *query);

#endif
