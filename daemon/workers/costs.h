/* What each kind of work has lately cost on the CPU and on the GPU, and so which should do the
 * next. This is pure policy: it is told all that it knows. Any thread may call it. */
#ifndef RD_DAEMON_WORKERS_COSTS_H
#define RD_DAEMON_WORKERS_COSTS_H

#include "core/plan.h"

typedef struct rd_costs rd_costs;

/* Some consecutive values of a request, which one back end will make. */
typedef struct rd_work_shape {
    const rd_plan *plan;
    uint64_t bytes;
    bool in_ring;
    bool gpu_is_busy;
    uint64_t gpu_wait; /* nanoseconds: the least that any work on a busy GPU takes */
} rd_work_shape;

/* A choice, to be handed back with what it cost. */
typedef struct rd_ticket {
    uint64_t kind; /* 0: no choice was made */
    bool on_gpu;
    bool is_trial;   /* of the back end that seems the slower */
    double expected; /* nanoseconds a byte; 0: not known */
} rd_ticket;

/* NULL when out of memory. */
rd_costs *rd_costs_new(void);
void rd_costs_free(rd_costs *costs);

/* guess_gpu decides for a kind that has not been measured. */
rd_ticket rd_costs_choose(rd_costs *costs, rd_work_shape work, bool guess_gpu);
/* nanoseconds is how long the request waited for these bytes to be made. */
void rd_costs_record(rd_costs *costs, rd_ticket ticket, uint64_t bytes, uint64_t nanoseconds);

/* Whether long launches make this kind of work sooner than the CPU does, or may by now. */
bool rd_costs_favour_staging(rd_costs *costs, rd_ticket ticket, uint64_t now);
void rd_costs_record_staging(rd_costs *costs, rd_ticket ticket, uint64_t bytes,
                             uint64_t nanoseconds, uint64_t now);

#endif
