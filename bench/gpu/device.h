/* What the files of this folder share. */
#ifndef RD_BENCH_GPU_DEVICE_H
#define RD_BENCH_GPU_DEVICE_H

#include "bench/gpu/gpu.h"

#include <cuda_runtime_api.h>

#define RD_CUDA(call) rd_require_cuda(call, #call)

void rd_require_cuda(cudaError_t status, const char *call);

/* The stream on which all timed work runs. */
cudaStream_t rd_gpu_stream(void);

/* Overwrites the scratch memory, then times count calls that each enqueue a write of these bytes to
 * it. */
rd_trial rd_time_on_gpu(void (*enqueue)(void *self, void *out), void *self, uint64_t bytes,
                        uint64_t count);

/* The same for calls of randd_cuda_fill. */
rd_trial rd_time_cuda_fills(const randd_request *request, uint64_t bytes, uint64_t count);

/* Reads every byte with a kernel, after all that is on the stream. */
rd_checksum rd_gpu_checksum(const void *device, size_t bytes);

/* Enqueues cuRAND's Philox uniforms on the stream. */
void rd_curand_enqueue_uniform(void *out, size_t bytes);

#endif
