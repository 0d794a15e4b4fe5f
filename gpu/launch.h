/* Queues the kernels that make a portable plan's values. */
#ifndef RD_DAEMON_BACKEND_CUDA_LAUNCH_H
#define RD_DAEMON_BACKEND_CUDA_LAUNCH_H

#include "core/plan.h"

#include <cuda_runtime_api.h>

/* Owns the working memory of one stream, on the device that is current in every call. */
typedef struct rd_launcher rd_launcher;

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error);
void rd_launcher_close(rd_launcher *launcher);

/* Queues positions first to first + count - 1. out is any memory that the device can write, aligned
 * to 4 bytes, and is never read. The plan's table is uploaded unless plan_serial is that of the
 * last upload. Errors: NO_MEMORY, DEVICE. */
randd_status rd_launch(rd_launcher *launcher, const rd_plan *plan, uint64_t plan_serial,
                       uint64_t first, uint64_t count, void *out, rd_error *error);

#endif
