/* What launches keep on the GPU: the engines' jumps, a plan's table, and scratch memory. That is
 * for vectors that are too long for a tile, for arrays from the host, for a serial engine's
 * words, and for joint samplers. */
#ifndef RD_GPU_LAUNCHER_H
#define RD_GPU_LAUNCHER_H

#include "core/plan.h"
#include "gpu/jumps.h"

#include <cuda_runtime_api.h>

enum {
    RD_SCRATCH_BYTES = 8 << 20, /* of each kind; all stay in L2 */
    RD_SCRATCH_DRAWS = 1 << 16,
    RD_SCRATCH_QUADS = RD_SCRATCH_BYTES / sizeof(rd_quad),
    RD_SCRATCH_IDS = 1 << 17
};

typedef struct rd_device_scratch {
    rd_quad draws[RD_SCRATCH_DRAWS];
    uint64_t ids[RD_SCRATCH_IDS];
    union {
        struct {
            union {
                unsigned char values[RD_SCRATCH_BYTES];
                rd_quad words[RD_SCRATCH_QUADS];
            };
            union {
                double raw[RD_SCRATCH_BYTES / sizeof(double)]; /* the folds follow the components */
                uint64_t elements[RD_SCRATCH_BYTES / sizeof(uint64_t)];
            };
        };
        unsigned char joint[2 * RD_SCRATCH_BYTES];
    };
} rd_device_scratch;

/* Working memory, on the device that is current in every call. Calls that share a launcher must be
 * ordered on the device, as they are on one stream. A caller that has memory of its own may fill
 * one in, in the place of opening it. */
typedef struct rd_launcher {
    rd_gpu_jumps *jumps;        /* only a serial engine needs them */
    rd_device_scratch *scratch; /* see rd_launch_needs_scratch */
    uint32_t multiprocessors;
    void *table;
    size_t table_capacity;
    uint64_t table_serial;

    /* Whether the plan's elements are all on the device, and ids is a copy there of its own. */
    bool resident;
    const uint64_t *ids;
    unsigned long long *first_bad; /* as in rd_element_check */
} rd_launcher;

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error);
void rd_launcher_close(rd_launcher *launcher);

/* Queues their upload. If *jumps is NULL it allocates them first, for cudaFree. */
randd_status rd_upload_jumps(cudaStream_t stream, rd_gpu_jumps **jumps, rd_error *error);
randd_status rd_count_multiprocessors(uint32_t *count, rd_error *error);

bool rd_launcher_has_table(const rd_launcher *launcher, uint64_t plan_serial);
/* Does nothing if it has that table. */
randd_status rd_launcher_upload_table(rd_launcher *launcher, const rd_plan *plan, uint64_t serial,
                                      cudaStream_t stream, rd_error *error);

/* In blocks of RD_BLOCK_THREADS. */
randd_status rd_queue_kernel(cudaStream_t stream, const void *kernel, dim3 grid,
                             size_t shared_bytes, void **arguments, rd_error *error);
randd_status rd_upload(cudaStream_t stream, void *to, const void *from, size_t bytes,
                       rd_error *error);

#endif
