/* Queues the kernels of joint samplers, and of Sobol points. They work by position, and find each
 * value's place in the layout themselves. */
#ifndef RD_GPU_JOINT_H
#define RD_GPU_JOINT_H

#include "gpu/kernels.h"
#include "gpu/launcher.h"

/* work has its source, narrowing and out. Errors: those of rd_cuda_check. */
randd_status rd_queue_joint(const rd_launcher *launcher, const rd_plan *plan, rd_gpu_joint sampler,
                            void *constants, rd_joint_work work, rd_range range,
                            cudaStream_t stream, rd_error *error);

bool rd_joint_needs_scratch(const rd_plan *plan, rd_gpu_joint sampler);

#endif
