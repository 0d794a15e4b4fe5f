/* What a portable plan needs on the GPU. */
#ifndef RD_GPU_NEEDS_H
#define RD_GPU_NEEDS_H

#include "core/plan.h"
#include "gpu/kernels.h"

const rd_gpu_kernels *rd_kernels_of(const rd_plan *plan);

/* Whether a launcher that has the plan's arrays resident can still need scratch memory. */
bool rd_launch_needs_scratch(const rd_plan *plan);

#endif
