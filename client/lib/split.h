/* A request that comes in stripes, each by a route of its own. It gives the routes their stripes
 * and times them, as the policy in stripes.h says. */
#ifndef RD_CLIENT_SPLIT_H
#define RD_CLIENT_SPLIT_H

#include "client/lib/route.h"
#include "client/lib/stripes.h"

typedef struct rd_split {
    LIST_ENTRY(rd_split) entry;
    rd_sources *sources;
    rd_job *job;
    rd_stripes stripes;
    bool endless; /* so its end is a failure */
    /* Stripes are timed by a clock that stops while a read's caller is busy with a block. */
    rd_time stopped_at, stopped_ms;
    size_t routes_in_use;
    rd_route routes[]; /* as many as the stripes' window */
} rd_split;

/* NULL if the job stays whole, which it also does for lack of memory. The caller frees it. */
rd_split *rd_split_make(const rd_routing *routing, rd_job *job, rd_penalties *penalties);
/* Gives stripes to the routes that are free, and makes them pending. */
void rd_split_assign(rd_split *split);

/* The route is about to go on a source, or has left one. */
void rd_split_on_start(rd_split *split, rd_route *route);
void rd_split_on_outcome(rd_split *split, const rd_route *route, rd_outcome outcome);
/* The route has all its values. Call it again as its blocks are lent. True when all are done. */
bool rd_split_finish(rd_split *split, rd_route *route);

void rd_split_stop_clock(rd_split *split);
void rd_split_start_clock(rd_split *split);
/* When a stripe will next be late. */
rd_time rd_split_wake_time(const rd_split *split, rd_time now);
/* If a stripe is late, gives all of its daemon's stripes to others and returns true. */
bool rd_split_move_late(rd_split *split, rd_time now);

#endif
