/* A client's threads as a source. Each starts when it is first needed. A subrequest comes here once
 * its own source has ended it as READY, and a worker then fetches it from that source's like. */
#ifndef RD_CLIENT_SOURCES_POOL_H
#define RD_CLIENT_SOURCES_POOL_H

#include "client/lib/sources/worker.h"

typedef struct rd_pool {
    rd_source source;
    rd_daemons *daemons; /* the caller's own, like the next */
    const rd_cpu_source *cpu;
    struct rd_pool_member *members; /* NULL, or one for each of the options' threads */
    size_t task_count;
    rd_mailbox mailbox;
} rd_pool;

void rd_pool_init(rd_pool *pool, rd_daemons *daemons, const rd_cpu_source *cpu);
/* Leaves it as rd_pool_init does. inherited is as for rd_worker_stop. */
void rd_pool_reset(rd_pool *pool, bool inherited);
/* A descriptor that is readable when rd_pool_collect has work, or -1 with errno set. */
int rd_pool_event_fd(rd_pool *pool);

/* Starts the subrequest on the lane's worker, or on another if the daemon has just refused that
 * one. False if none can take it. If the worker is refused later, the outcome is RD_RETURNED. */
bool rd_pool_start(rd_pool *pool, rd_subrequest *subrequest, size_t lane, size_t daemon);
/* Ends the subrequests whose workers are done with them. */
void rd_pool_collect(rd_pool *pool);

#endif
