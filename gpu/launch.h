/* Queues the kernels that make a portable plan's values. */
#ifndef RD_GPU_LAUNCH_H
#define RD_GPU_LAUNCH_H

#include "gpu/launcher.h"

/* destination is any memory that the device can write, aligned to 4 bytes or to a narrow
 * element, and is never read. The plan's table is uploaded unless plan_serial, which is not 0, is
 * that of the last upload. Its ids are on the host. Elements may be there too, or on the device;
 * they must be valid unless the launcher has first_bad. Errors: those of rd_cuda_check. */
randd_status rd_launch(rd_launcher *launcher, const rd_plan *plan, uint64_t plan_serial,
                       rd_range range, void *destination, cudaStream_t stream, rd_error *error);

#endif
