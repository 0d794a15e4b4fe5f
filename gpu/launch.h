/* Queues the kernels that make a portable plan's values. */
#ifndef RD_GPU_LAUNCH_H
#define RD_GPU_LAUNCH_H

#include "core/plan.h"

#include <cuda_runtime_api.h>

/* Working memory, on the device that is current in every call. Calls that share a launcher must be
 * ordered on the device, as they are on one stream. */
typedef struct rd_launcher rd_launcher;

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error);
void rd_launcher_close(rd_launcher *launcher);

bool rd_launcher_has_table(const rd_launcher *launcher, uint64_t plan_serial);

/* destination is any memory that the device can write, aligned to 4 bytes or to a narrow
 * element, and is never read. The plan's table is uploaded unless plan_serial, which is not 0, is
 * that of the last upload. Its ids are on the host. Elements may be there too, or on the device;
 * they must be valid. Errors: those of rd_cuda_check. */
randd_status rd_launch(rd_launcher *launcher, const rd_plan *plan, uint64_t plan_serial,
                       rd_range range, void *destination, cudaStream_t stream, rd_error *error);

#endif
