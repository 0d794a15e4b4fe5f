/* Opens the back ends, sends each job to its worker pool, and falls back to the CPU after a GPU
 * fault. */
#ifndef RD_DAEMON_WORKERS_DISPATCH_H
#define RD_DAEMON_WORKERS_DISPATCH_H

#include "daemon/workers/capabilities.h"
#include "daemon/workers/worker_pool.h"

/* Apart, so that neither a short request nor a copy waits for a thread that a launch is holding. */
typedef struct rd_gpu_pools {
    rd_worker_pool *blocks, *stager, *copier;
} rd_gpu_pools;

typedef struct rd_dispatch {
    /* Called at most once, on any thread, when the GPU is lost. */
    void (*on_fault)(void *context, const char *reason);
    void *context;

    rd_capabilities caps;
    rd_worker_pool *cpu, *curand, *mt19937, *mapper;
    size_t queues; /* one for each pool */
    rd_gpu_pools gpus[RD_CONFIG_LIST_ITEMS];
    rd_staging staging[RD_CONFIG_LIST_ITEMS];
    rd_probe probes[RD_CONFIG_LIST_ITEMS];
    rd_meter gpu_loads[RD_CONFIG_LIST_ITEMS];
    atomic_uint next_gpu;
} rd_dispatch;

/* dispatch must be zeroed except for its first two fields. Close it after an error too. */
randd_status rd_dispatch_open(rd_dispatch *dispatch, const rd_config *config, unsigned cpu_threads,
                              rd_error *error);
/* Waits until its own jobs are done, or the GPU is lost. */
void rd_dispatch_settle(rd_dispatch *dispatch);
/* Call it once every job is done, and not if the GPU was lost: a thread may be stuck in CUDA. */
void rd_dispatch_close(rd_dispatch *dispatch);

/* Any thread may call it. */
void rd_dispatch_submit(rd_dispatch *dispatch, rd_job *job);

#endif
