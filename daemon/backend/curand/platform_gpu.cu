/* All work goes on the legacy default stream. That is where cuRAND launches unless told otherwise,
 * so a generator can pass from one worker to another with nothing to rebind or order. */
extern "C" {
#include "daemon/backend/cuda/wait.h"
#include "daemon/backend/curand/platform.h"
#include "gpu/check.h"
}
#include "daemon/backend/curand/interleave.h"

#include <cuda_runtime.h>

namespace
{

constexpr uint32_t threads_per_block = 256;

__global__ void interleave_elements(rd_curand_layout layout, const void *raw, void *interleaved)
{
    uint32_t element = blockIdx.x * blockDim.x + threadIdx.x;
    if (element < layout.count * layout.dims)
        rd_curand_interleave(layout, element / layout.dims, element % layout.dims, raw,
                             interleaved);
}

randd_status check(cudaError_t result, const char *doing, rd_error *error)
{
    /* Work that is still queued must not write to the caller's memory after a failure. */
    if (result != cudaSuccess)
        cudaStreamSynchronize(cudaStreamLegacy);
    return rd_cuda_check(result, doing, error);
}

randd_status enter(rd_curand_workspace *workspace, size_t bytes, rd_error *error)
{
    cudaError_t result = cudaSetDevice(workspace->ordinal);
    if (result == cudaSuccess && !workspace->event) {
        cudaEvent_t event = nullptr;
        result = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
        workspace->event = result == cudaSuccess ? event : nullptr;
    }
    if (result == cudaSuccess && !workspace->raw) {
        char *memory = nullptr;
        result = cudaMalloc(&memory, 2 * bytes);
        if (result == cudaSuccess) {
            workspace->raw = memory;
            workspace->interleaved = memory + bytes;
        }
    }
    return check(result, "preparing a buffer for cuRAND", error);
}

/* The process is ending, so there is nobody to tell of a failure. */
void release(rd_curand_workspace *workspace)
{
    if (workspace->event && cudaSetDevice(workspace->ordinal) == cudaSuccess) {
        cudaEventDestroy(static_cast<cudaEvent_t>(workspace->event));
        cudaFree(workspace->raw);
    }
}

randd_status interleave(rd_curand_workspace *workspace, rd_curand_layout layout, rd_error *error)
{
    uint32_t blocks = (layout.count * layout.dims + threads_per_block - 1) / threads_per_block;
    interleave_elements<<<blocks, threads_per_block, 0, cudaStreamLegacy>>>(layout, workspace->raw,
                                                                            workspace->interleaved);
    return check(cudaGetLastError(), "arranging cuRAND's values", error);
}

randd_status wait_for_work(rd_curand_workspace *workspace, rd_error *error)
{
    auto *event = static_cast<cudaEvent_t>(workspace->event);
    return check(rd_cuda_wait(cudaStreamLegacy, event), "finishing cuRAND's values", error);
}

randd_status copy(rd_curand_workspace *workspace, void *to, const void *from, size_t bytes,
                  bool is_pageable, rd_error *error)
{
    /* A copy to pageable memory spins until the work before it is done. */
    randd_status status = is_pageable ? wait_for_work(workspace, error) : RANDD_OK;
    if (status == RANDD_OK)
        status = check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamLegacy),
                       "copying cuRAND's values", error);
    return status == RANDD_OK ? wait_for_work(workspace, error) : status;
}

} // namespace

const rd_curand_platform rd_curand_gpu = {enter, release, interleave, copy, wait_for_work};
