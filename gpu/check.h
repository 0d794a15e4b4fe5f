/* Turns a CUDA runtime result into an rd_error. */
#ifndef RD_GPU_CHECK_H
#define RD_GPU_CHECK_H

#include "core/error.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* After a failure: whether the thread's context is lost. If it is, every call gives that error. */
static inline bool rd_cuda_is_lost(void)
{
    cudaError_t result = cudaStreamQuery(cudaStreamPerThread);
    (void)cudaGetLastError();
    return result != cudaSuccess && result != cudaErrorNotReady &&
           result != cudaErrorMemoryAllocation;
}

/* Errors: DEVICE if the GPU is lost to this process, and otherwise NO_MEMORY or SERVER. */
static inline randd_status rd_cuda_check(cudaError_t result, const char *doing, rd_error *error)
{
    if (result == cudaSuccess)
        return RANDD_OK;
    randd_status status = rd_cuda_is_lost()                     ? RANDD_ERR_DEVICE
                          : result == cudaErrorMemoryAllocation ? RANDD_ERR_NO_MEMORY
                                                                : RANDD_ERR_SERVER;
    return rd_fail(error, status, "CUDA error %d while %s: %s", (int)result, doing,
                   cudaGetErrorString(result));
}

#endif
