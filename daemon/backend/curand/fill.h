/* Gets one task's values out of a generator that stands at or before the first of them. */
#ifndef RD_DAEMON_BACKEND_CURAND_READING_H
#define RD_DAEMON_BACKEND_CURAND_READING_H

#include "daemon/backend/backend.h"
#include "daemon/backend/curand/generator.h"
#include "daemon/backend/curand/platform.h"

enum {
    /* Of one cuRAND call. A task can be cancelled between calls. */
    RD_CURAND_PIECE_ELEMENTS = 1 << 20,
    RD_CURAND_PIECE_BYTES = 8 * RD_CURAND_PIECE_ELEMENTS
};

typedef struct rd_curand_reading {
    const rd_curand_api *api;
    const rd_curand_platform *platform;
    rd_curand_workspace *workspace; /* entered, with buffers of RD_CURAND_PIECE_BYTES */
    rd_curand_generator *generator;
    const rd_task *task;
    bool may_pause; /* in a seek, after each piece */
} rd_curand_reading;

/* Gives RANDD_AGAIN if it pauses. Errors: CANCELLED, after which the generator is still sound, and
 * those of the platform. */
randd_status rd_curand_read(const rd_curand_reading *reading, rd_error *error);

/* cuRAND's MT19937 is not thread-safe, even across generators: every call on one stands between
 * these two. They do nothing for other engines. A task, if given, is kept alive during the wait. */
void rd_curand_lock(rd_engine_id engine, const rd_task *task);
void rd_curand_unlock(rd_engine_id engine);

#endif
