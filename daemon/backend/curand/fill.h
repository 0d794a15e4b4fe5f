/* Fills one block from a generator that is at or before its first value, seeking if necessary. */
#ifndef RD_DAEMON_BACKEND_CURAND_FILL_H
#define RD_DAEMON_BACKEND_CURAND_FILL_H

#include "daemon/backend/backend.h"
#include "daemon/backend/curand/generator.h"
#include "daemon/backend/curand/platform.h"

enum {
    /* The size of one cuRAND call. A job can be cancelled between calls. */
    RD_CURAND_PIECE_ELEMENTS = 1 << 20,
    RD_CURAND_PIECE_BYTES = 8 * RD_CURAND_PIECE_ELEMENTS
};

typedef struct rd_curand_fill {
    const rd_curand_api *api;
    const rd_curand_platform *platform;
    rd_curand_workspace *workspace; /* entered, with buffers of RD_CURAND_PIECE_BYTES */
    rd_curand_generator *generator;
    const rd_fill_job *job;
    bool may_pause; /* a seek may yield to other jobs after each piece */
} rd_curand_fill;

/* Gives RANDD_AGAIN if it pauses. Errors: CANCELLED, after which the generator is still usable, and
 * those of the platform. */
randd_status rd_curand_fill_run(const rd_curand_fill *fill, rd_error *error);

/* cuRAND's MT19937 is not thread-safe, even across generators: put every call on one between
 * these two. They do nothing for other engines. A job, if given, does not time out in the wait. */
void rd_curand_lock(rd_engine_id engine, const rd_fill_job *job);
void rd_curand_unlock(rd_engine_id engine);

#endif
