/* A back end turns one block of a plan into bytes. It is plain blocking code that works a piece at
 * a time: the daemon gives it worker threads, a queue and a deadline. */
#ifndef RD_DAEMON_BACKEND_H
#define RD_DAEMON_BACKEND_H

#include "core/plan.h"
#include "daemon/tenancy/tenant.h"

typedef enum rd_memory {
    RD_MEMORY_PAGEABLE,
    RD_MEMORY_PINNED, /* by rd_cuda_pin */
    RD_MEMORY_DEVICE, /* from rd_cuda_share or rd_cuda_allocate */
    RD_MEMORY_NONE    /* a few values, which are thrown away */
} rd_memory;

/* Where a job stands between its pieces. It starts zeroed. */
typedef struct rd_turn {
    /* Set by the caller. */
    rd_tenant *tenant;
    uint64_t length; /* nanoseconds that a piece should take on the CPU */
    bool gives_way;  /* another tenant is owed the device */
    bool resumed;    /* an earlier piece gave RANDD_AGAIN */

    /* Set by the back end. */
    uint64_t done; /* values */
    /* Nanoseconds in calls during which the GPU's driver launches nothing for any thread. */
    uint64_t stalled;
    size_t gpu; /* of the daemon's, if the back end has several */
    /* It holds something scarce: so it comes before its tenant's other jobs, and is called again
     * even if it is cancelled. */
    bool keeps_place;
} rd_turn;

/* One block to fill. */
typedef struct rd_fill_job {
    const rd_plan *plan;
    uint64_t plan_serial;  /* unique to the plan, and not 0: the key of cached tables */
    uint64_t first, count; /* positions; count is not 0 */
    void *out;             /* written, never read: a client may be changing it */
    rd_memory memory;
    int device; /* the CUDA ordinal of RD_MEMORY_DEVICE */
    const atomic_bool *cancelled;
    _Atomic uint64_t *cpu_pace; /* the request's values in a millisecond, or 0 if not yet known */
    rd_turn *turn;
    const void *staged;             /* for a copier: where the values lie in GPU memory */
    const struct rd_fill_job *next; /* for a stager: more to make in the same launch */
} rd_fill_job;

/* How many values to put in this much memory. Whole draws and vector registers are quicker. */
static inline uint64_t rd_values_in(size_t bytes, const rd_plan *plan)
{
    const uint64_t whole = 256, values = bytes / plan->value_bytes;
    if (values > whole)
        return values - values % whole;
    return values ? values : 1;
}

/* Ends a piece of this many values. */
static inline randd_status rd_piece_done(const rd_fill_job *job, uint64_t values)
{
    job->turn->done += values;
    return job->turn->done < job->count ? RANDD_AGAIN : RANDD_OK;
}

/* Whether its kernel neither jumps an engine nor makes vectors or joint values. */
static inline bool rd_kernel_is_quick(const rd_plan *plan)
{
    return plan->engine->id == RD_PHILOX && plan->dims == 1 && !rd_plan_is_joint(plan);
}

typedef struct rd_backend rd_backend;

struct rd_backend {
    const char *description; /* for the start-up line */
    unsigned workers;        /* jobs that may be in progress at once */

    /* Does the job's next piece, and gives RANDD_AGAIN if there are more. worker is below workers,
     * and each number is one thread. On return, failed or not, nothing more is written to out.
     * RANDD_ERR_DEVICE means that the GPU is lost to this process. If fill never returns, nothing
     * that the job points to may be freed or reused. */
    randd_status (*fill)(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                         rd_error *error);
    /* If this is not NULL, the back end is a pipeline: one thread serves all the workers, and fill
     * only starts a whole job. Failed or not, the job ends when poll gives something other than
     * RANDD_AGAIN, before which it may pause briefly. Jobs are polled in the order they started. */
    randd_status (*poll)(rd_backend *backend, unsigned worker, rd_error *error);
    void (*close)(rd_backend *backend);
};

#endif
