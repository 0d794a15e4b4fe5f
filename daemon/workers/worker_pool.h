/* The threads of one back end, at which tenants take turns. A turn is a few pieces of one job. */
#ifndef RD_DAEMON_WORKERS_WORKER_POOL_H
#define RD_DAEMON_WORKERS_WORKER_POOL_H

#include "daemon/workers/job.h"

typedef struct rd_worker_pool rd_worker_pool;

typedef struct rd_worker_pool_options {
    const char *name;    /* of its threads: at most 15 bytes */
    rd_backend *backend; /* the pool closes it; NULL: for jobs with a run function */
    size_t queue;        /* which of a tenant's shares is this pool's */
    /* For a pool whose pieces may take long; otherwise 0. A tenant may have all of its workers but
     * one, and only this many while the daemon is serving another. */
    unsigned workers_when_shared;
    bool stalls_gpu; /* for the whole of each turn: see rd_turn's stalled */
    /* NULL if its work is on the CPU. Otherwise its GPU's load, or the first of those that a turn's
     * gpu chooses from. */
    rd_meter *gpu_load;
    uint64_t timeout; /* nanoseconds of one turn until its job is abandoned; 0: never */
    /* Takes every job that has run, failed or been abandoned, on any thread. */
    void (*finish)(void *context, rd_job *job);
    void *context;
} rd_worker_pool_options;

/* Errors, after which the back end is closed: NO_MEMORY, SYSTEM. */
randd_status rd_worker_pool_open(const rd_worker_pool_options *options, rd_worker_pool **result,
                                 rd_error *error);
/* Joins its threads, so never call it after a job was abandoned. The queue must be empty. */
void rd_worker_pool_close(rd_worker_pool *pool);

/* False once the pool has been disabled. */
bool rd_worker_pool_submit(rd_worker_pool *pool, rd_job *job);
/* Accepts no more jobs, and returns those that are waiting. */
rd_fifo rd_worker_pool_disable(rd_worker_pool *pool);

#endif
