#include "gpu/verdict.h"

namespace
{

__device__ void spoil(unsigned char *out, size_t bytes)
{
    size_t head = min(bytes, -reinterpret_cast<uintptr_t>(out) % sizeof(uint4));
    size_t lines = (bytes - head) / sizeof(uint4), tail = head + lines * sizeof(uint4);
    if (threadIdx.x < head)
        out[threadIdx.x] = 0xFF;
    for (size_t i = threadIdx.x; i < lines; i += RD_VERDICT_THREADS)
        reinterpret_cast<uint4 *>(out + head)[i] = make_uint4(~0U, ~0U, ~0U, ~0U);
    if (tail + threadIdx.x < bytes)
        out[tail + threadIdx.x] = 0xFF;
}

__device__ void copy_elements(const rd_verdict_work &work, uint64_t position)
{
    work.report->position = position;
    RD_UNROLL
    for (uint32_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        const rd_elements from = work.elements[i];
        if (from.dtype == RD_F32 || from.dtype == RD_I32)
            work.report->elements[i] = static_cast<const uint32_t *>(from.data)[position];
        else if (from.dtype)
            work.report->elements[i] = static_cast<const uint64_t *>(from.data)[position];
    }
}

__global__ void give_verdict(const rd_verdict_work work)
{
    const uint64_t position = *work.first_bad;
    const bool failed = position != RD_NO_BAD_ELEMENT;
    if (failed)
        spoil(work.out, work.bytes);
    /* Once the state is written, first_bad may be another launch's. */
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    if (failed) {
        copy_elements(work, position);
        *work.first_bad = RD_NO_BAD_ELEMENT;
        __threadfence_system();
    }
    *static_cast<volatile uint32_t *>(&work.report->state) =
        failed ? RD_CHECK_FAILED : RD_CHECK_PASSED;
}

} // namespace

const void *const rd_gpu_verdict_kernel = reinterpret_cast<const void *>(give_verdict);
