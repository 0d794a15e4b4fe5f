/* Follows every distribution's caller.h, as C and as CUDA. */
#ifndef __CUDACC__

bool call_on_host(size_t entry, caller_job *job)
{
    static void (*const callers[])(caller_job *) = {
#define RD_DISTRIBUTION(name, kind) rd_##name##_caller,
#include "core/catalogue.def"
    };
    callers[entry](job);
    return true;
}

#else

template <void caller(caller_job *)> static __global__ void kernel(caller_job *job)
{
    caller(job);
}

bool call_on_device(size_t entry, caller_job *job)
{
    static void (*const kernels[])(caller_job *) = {
#define RD_DISTRIBUTION(name, kind) kernel<rd_##name##_caller>,
#include "core/catalogue.def"
    };
    caller_job *copy = nullptr;
    void *arguments[] = {&copy};
    bool done = !cudaMalloc(&copy, sizeof *job) &&
                !cudaMemcpy(copy, job, sizeof *job, cudaMemcpyHostToDevice) &&
                !cudaLaunchKernel(kernels[entry], 1, 1, arguments) &&
                !cudaMemcpy(job, copy, sizeof *job, cudaMemcpyDeviceToHost);
    return !cudaFree(copy) && done;
}

#endif
