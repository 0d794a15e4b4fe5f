/* Chooses where each block of a request is made.
 *
 * A request is cut into spans of a few blocks, and auto chooses the CPU or the GPU for each by what
 * such spans have cost. The rest of a long request is staged if that pays. */
#ifndef RD_DAEMON_SESSION_ROUTING_H
#define RD_DAEMON_SESSION_ROUTING_H

#include "daemon/session/blocks.h"
#include "daemon/session/readahead.h"

/* Where a request starts. */
typedef struct rd_first_route {
    rd_route route;
    rd_ticket ticket;
} rd_first_route;

typedef struct rd_routing {
    rd_readahead ahead; /* first, so that its launch casts to the routing */
    rd_peer *peer;
    rd_mapping *mapping; /* NULL: on the socket */
    bool in_place;
    rd_fill_job rest; /* the values that no block has started on */

    /* The span that blocks are starting in, or the last. */
    rd_route route;
    rd_ticket ticket;
    uint64_t span_end, block_values;
    uint64_t head; /* values before the first chunk, while it awaits staging memory; else 0 */
    uint64_t span_bytes, span_began;
    uint64_t span_waited; /* the time since then that was ours, and not the reader's */

    /* The span whose blocks are becoming ready. */
    uint64_t ready_bytes, waited, ready_at;
} rd_routing;

/* Errors: UNSUPPORTED, SERVER. */
randd_status rd_routing_choose(const rd_peer *peer, const rd_request_spec *spec,
                               const rd_mapping *mapping, rd_first_route *first, rd_error *error);
/* Says how long a request took that needed no routing, because it was answered at once. */
void rd_routing_record(const rd_peer *peer, rd_ticket ticket, uint64_t bytes, uint64_t nanoseconds);

/* This and rd_routing_start_block may submit a launch: see rd_readahead's launching. */
void rd_routing_init(rd_routing *routing, rd_peer *peer, rd_mapping *mapping,
                     const rd_fill_job *request, rd_first_route first);
/* Whether there is a next block, and it need not wait for a launch. */
bool rd_routing_has_block(const rd_routing *routing);
/* The least that the next block can be cut down to, for its tenant's cap. */
uint64_t rd_routing_least_values(const rd_routing *routing);
/* As rd_block_start. */
rd_block *rd_routing_start_block(rd_routing *routing, void *owner, uint64_t max_values,
                                 rd_error *error);
/* Takes each block in order, once it and those before it are ready. */
void rd_routing_block_ready(rd_routing *routing, const rd_block *block);
void rd_routing_launch_done(rd_routing *routing);
/* Gives back the staging memory of a reader that has stalled. */
void rd_routing_check_time(rd_routing *routing);

#endif
