/* Work that a loop hands to another thread: a block to fill, or a function that could block. */
#ifndef RD_DAEMON_WORKERS_JOB_H
#define RD_DAEMON_WORKERS_JOB_H

#include "daemon/backend/backend.h"

typedef enum rd_route {
    RD_ROUTE_CPU,
    RD_ROUTE_GPU,    /* or the CPU, once the GPU is lost */
    RD_ROUTE_STAGE,  /* a long launch into staging memory */
    RD_ROUTE_COPY,   /* from staging memory; or made by the CPU, once the GPU is lost */
    RD_ROUTE_CURAND, /* cuRAND's host API */
    RD_ROUTE_MAPPER  /* opens and closes regions, which may call CUDA */
} rd_route;

typedef struct rd_job {
    rd_item item; /* first, so that a queue item casts to its job */
    rd_route route;
    size_t gpu; /* for STAGE and COPY: its index among the daemon's */
    rd_fill_job fill;
    bool in_ring;
    /* NULL: the job is fill. It is called again for as long as it gives RANDD_AGAIN. */
    randd_status (*run)(struct rd_job *job, rd_error *error);

    rd_tenant *tenant; /* NULL: the daemon's own */
    rd_turn turn;      /* its pool's */
    /* Called once, on any thread, perhaps before the submitting call returns. It may reuse item. */
    void (*done)(struct rd_job *job);
    void *submitter;

    rd_error error; /* its status is the outcome */
    bool on_gpu;
    /* Its thread is stuck in the GPU's driver, and may yet wake: nothing that the job can reach
     * may ever be freed or reused. */
    bool abandoned;
    uint64_t started, finished; /* nanoseconds */
} rd_job;

#endif
