/* Turns a CUDA runtime result into an rd_error. */
#ifndef RD_GPU_CHECK_H
#define RD_GPU_CHECK_H

#include "core/error.h"

#include <cuda_runtime_api.h>

static inline randd_status rd_cuda_check(cudaError_t result, const char *doing, rd_error *error)
{
    if (result == cudaSuccess)
        return RANDD_OK;
    randd_status status =
        result == cudaErrorMemoryAllocation ? RANDD_ERR_NO_MEMORY : RANDD_ERR_DEVICE;
    return rd_fail(error, status, "CUDA error %d while %s: %s", (int)result, doing,
                   cudaGetErrorString(result));
}

#endif
