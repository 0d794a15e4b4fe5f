/* Where a test build injects GPU faults. */
#ifndef RD_DAEMON_BACKEND_CUDA_FAULT_H
#define RD_DAEMON_BACKEND_CUDA_FAULT_H

#include <cuda_runtime_api.h>

#ifdef RD_INJECT_FAULTS
cudaError_t rd_cuda_inject_fault(const char *place, cudaStream_t stream);
#else
static inline cudaError_t rd_cuda_inject_fault(const char *place, cudaStream_t stream)
{
    (void)place, (void)stream;
    return cudaSuccess;
}
#endif

#endif
