/* Measures how long a GPU makes a launch wait. Another process's kernels make that a time slice, a
 * hundred times what it is otherwise. No request pays to find out, and an idle daemon never asks.
 */
#ifndef RD_DAEMON_WORKERS_PROBE_H
#define RD_DAEMON_WORKERS_PROBE_H

#include "daemon/workers/worker_pool.h"

typedef struct rd_probe {
    rd_job job; /* first, so that it casts to its probe */
    rd_worker_pool *pool;
    rd_plan plan;
    bool in_doubt; /* the last measurement disagreed with busy */
    atomic_bool running;
    _Atomic uint64_t due;

    /* Any thread may read these. */
    atomic_bool busy;
    _Atomic uint64_t wait; /* nanoseconds, recently */
} rd_probe;

/* The probe must be zeroed. */
randd_status rd_probe_init(rd_probe *probe, rd_worker_pool *pool, rd_error *error);
/* Starts a measurement, unless a recent one will do. Any thread may call these two. */
void rd_probe_refresh(rd_probe *probe, uint64_t now);
/* Says that the last measurement will not do. */
void rd_probe_expire(rd_probe *probe);
/* Whether a recent launch found it busy. There are none while no request comes. */
bool rd_probe_was_busy(const rd_probe *probe, uint64_t now);

#endif
