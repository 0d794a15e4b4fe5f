/* Fills a block, piece by piece, from a generator that is at or before its next value. */
#ifndef RD_DAEMON_BACKEND_CURAND_FILL_H
#define RD_DAEMON_BACKEND_CURAND_FILL_H

#include "daemon/backend/backend.h"
#include "daemon/backend/curand/generator.h"
#include "daemon/backend/curand/platform.h"

enum {
    /* The size of one cuRAND call. On the CPU it takes a millisecond or two. */
    RD_CURAND_PIECE_ELEMENTS = 1 << 20,
    RD_CURAND_CPU_PIECE_ELEMENTS = 1 << 16,
    RD_CURAND_PIECE_BYTES = 8 * RD_CURAND_PIECE_ELEMENTS,
    /* In a seek, each call counts as this many values more than it makes. */
    RD_CURAND_CALL_VALUES = 1000
};

typedef struct rd_curand_fill {
    const rd_curand_api *api;
    const rd_curand_platform *platform;
    rd_curand_workspace *workspace; /* entered, with buffers of RD_CURAND_PIECE_BYTES */
    rd_curand_generator *generator;
    const rd_curand_sequence *sequence;
    const rd_fill_job *job;
} rd_curand_fill;

/* Where in its sequence the job's next value is. */
static inline uint64_t rd_curand_next_value(const rd_fill_job *job)
{
    return job->plan->origin + job->plan->offset + job->first + job->turn->done;
}

/* As a back end's fill. Errors: those of the platform. */
randd_status rd_curand_fill_piece(const rd_curand_fill *fill, rd_error *error);

#endif
