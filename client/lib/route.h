/* A subrequest's way to its values: it goes on the source that the failover policy chooses, and if
 * that source is lost, on another from its next value. */
#ifndef RD_CLIENT_ROUTE_H
#define RD_CLIENT_ROUTE_H

#include "client/lib/sources/pool.h"

/* A client's sources, and the subrequests that wait for one. */
typedef struct rd_sources {
    rd_daemons daemons;
    rd_cpu_source cpu;
    rd_pool pool;
    rd_run_queue run_queue;
    rd_subrequests retrying; /* between passes over the list, in the order that they are due */
} rd_sources;

/* What the routes of one transfer share. */
typedef struct rd_routing {
    rd_sources *sources;
    rd_candidates candidates;
    rd_error *error; /* why a daemon was excluded, if one was, or why a route failed */
    rd_error *local_refusal;
} rd_routing;

typedef struct rd_route {
    rd_subrequest subrequest;
    rd_search search;
    bool on_daemon;      /* whether its latest source was search.daemon, and not local */
    uint64_t started_at; /* the position from which that source took it */
    randd_transfer *transfer;

    /* The rest is for a route that fetches stripes. */
    enum {
        RD_ROUTE_FREE,
        RD_ROUTE_FETCHING,
        RD_ROUTE_UNREAD
    } state;
    size_t lane;
    rd_time timed_from; /* since when its daemon has been free to send */
    uint64_t timed_position;
} rd_route;

void rd_sources_init(rd_sources *sources, const randd_options *options, rd_tls *tls,
                     rd_servers *servers);
/* Ends the threads and connections. inherited is as for rd_wire_channel_close. */
void rd_sources_reset(rd_sources *sources, bool inherited);

/* Plans the job, and sets the candidates and local_refusal. */
void rd_routing_plan(rd_routing *routing, rd_job *job);

/* Makes a route that is on no source pending, with a new search that begins at this daemon. */
void rd_route_begin(rd_route *route, rd_sources *sources, size_t daemon);
/* Takes note of how the subrequest left its source. False if the transfer must fail. */
bool rd_route_leave(rd_route *route, const rd_routing *routing, rd_outcome outcome);
/* Puts it on a source, or among those that retry. False if the transfer must fail. */
bool rd_route_start(rd_route *route, const rd_routing *routing);
/* Hands a subrequest that is READY to a worker, or else starts it again on the caller's thread. */
bool rd_route_delegate(rd_route *route, const rd_routing *routing);

#endif
