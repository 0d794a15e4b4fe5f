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

/* Gives the back end and libcurand's version. Errors: UNSUPPORTED (no libcurand), NO_MEMORY. */
randd_status rd_curand_open(const rd_curand_options *options, rd_backend **backend,
                            uint32_t *version, rd_error *error);

#endif
