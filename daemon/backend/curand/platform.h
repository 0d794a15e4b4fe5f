/* What differs between CPU and GPU generators: their memory, and how to move and wait for it. */
#ifndef RD_DAEMON_BACKEND_CURAND_PLATFORM_H
#define RD_DAEMON_BACKEND_CURAND_PLATFORM_H

#include "core/error.h"

#include <stdbool.h>

/* One worker's memory on one device. It starts zeroed, except for the ordinal. */
typedef struct rd_curand_workspace {
    int ordinal;
    void *raw;         /* as cuRAND wrote it */
    void *interleaved; /* as the client gets it */
    void *event;
} rd_curand_workspace;

/* raw holds dims runs of count elements; interleaved gets count runs of dims. */
typedef struct rd_curand_layout {
    uint32_t count, dims;
    bool raw_is_wide, is_wide; /* whether elements have 8 bytes, not 4 */
} rd_curand_layout;

/* Errors: NO_MEMORY, SERVER, and DEVICE if the GPU is lost. */
typedef struct rd_curand_platform {
    /* Makes the device the thread's current one, and allocates two buffers if it has none. */
    randd_status (*enter)(rd_curand_workspace *workspace, size_t bytes, rd_error *error);
    void (*release)(rd_curand_workspace *workspace);
    /* This may only queue the work. */
    randd_status (*interleave)(rd_curand_workspace *workspace, rd_curand_layout layout,
                               rd_error *error);
    /* Copies between any kinds of memory, after all queued work. Done on return, failed or not. */
    randd_status (*copy)(rd_curand_workspace *workspace, void *to, const void *from, size_t bytes,
                         bool is_pageable, rd_error *error);
    /* Waits for all queued work. */
    randd_status (*wait)(rd_curand_workspace *workspace, rd_error *error);
} rd_curand_platform;

extern const rd_curand_platform rd_curand_cpu;
extern const rd_curand_platform rd_curand_gpu; /* only in a build with CUDA */

#endif
