/* Opens the back ends, sends each job to its crew, and moves work to the CPU after a GPU fault. */
#ifndef RD_DAEMON_BACKEND_DISPATCH_H
#define RD_DAEMON_BACKEND_DISPATCH_H

#include "daemon/backend/crew.h"
#include "daemon/backend/offer.h"
#include "daemon/service/metrics.h"

typedef struct rd_dispatch {
    rd_metrics *metrics;
    /* Called at most once, on any thread, when the GPU is lost. */
    void (*on_fault)(void *context, const char *reason);
    void *context;

    rd_offer offer;
    rd_crew *cpu, *library, *mapper, *gpus[RD_CONFIG_LIST_ITEMS];
    atomic_uint next_gpu;
} rd_dispatch;

/* Takes a dispatch that is zeroed but for its first three fields. Close it after an error too. */
randd_status rd_dispatch_open(rd_dispatch *dispatch, const rd_config *config, unsigned cpu_threads,
                              rd_error *error);
/* Once every job is done, and only if the GPU was not lost: a thread may be stuck in its driver. */
void rd_dispatch_close(rd_dispatch *dispatch);

/* From any thread. */
void rd_dispatch_submit(rd_dispatch *dispatch, rd_job *job);

#endif
