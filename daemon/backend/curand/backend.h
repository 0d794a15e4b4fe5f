/* The back end of the curand-* engines: the generators of cuRAND's host API, loaded at run time. */
#ifndef RD_DAEMON_BACKEND_CURAND_BACKEND_H
#define RD_DAEMON_BACKEND_CURAND_BACKEND_H

#include "daemon/backend/cuda/gpu.h"

typedef struct rd_curand_options {
    const rd_cuda_device *devices; /* none: generators on the CPU */
    size_t device_count;
    unsigned cached_generators;
    uint64_t seek_limit; /* values that one seek may discard; past it, fill gives RANDD_ERR_LIMIT */
} rd_curand_options;

/* MT19937 is not thread-safe, even across generators. So it has a back end of its own, with one
 * worker, and no other engine waits for it. Close that one first. */
typedef struct rd_curand_backends {
    rd_backend *most, *mt19937;
} rd_curand_backends;

/* Gives the back ends and libcurand's version. Errors: UNSUPPORTED (no libcurand), NO_MEMORY. */
randd_status rd_curand_open(const rd_curand_options *options, rd_curand_backends *backends,
                            uint32_t *version, rd_error *error);

#endif
