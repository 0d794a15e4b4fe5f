/* Work that a loop hands to another thread: a block to fill, or a chore that could block. */
#ifndef RD_DAEMON_BACKEND_JOB_H
#define RD_DAEMON_BACKEND_JOB_H

#include "daemon/backend/backend.h"
#include "daemon/sharing/turns.h"

typedef enum rd_route {
    RD_ROUTE_CPU,
    RD_ROUTE_GPU, /* or the CPU, once the GPU is lost */
    RD_ROUTE_LIBRARY,
    RD_ROUTE_MAPPER /* a chore that calls CUDA while the GPU works */
} rd_route;

typedef struct rd_job {
    rd_turn turn; /* first, so that a turn is its job */
    rd_route route;
    rd_task task;
    randd_status (*chore)(struct rd_job *job, rd_error *error); /* NULL: fill task */

    const void *tenant;
    /* Called once, on any thread, perhaps before the submitting call returns. */
    void (*done)(struct rd_job *job);
    void *submitter;
    struct rd_job *next; /* the submitter's to use, from done on */

    rd_error error; /* its status is the outcome */
    bool on_gpu;
    /* Its thread is stuck in the GPU's driver, and may yet wake: whatever task or chore can reach
     * must be left alone for ever. */
    bool abandoned;
    uint64_t started, finished; /* nanoseconds */
} rd_job;

#endif
