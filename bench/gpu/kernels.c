/* The kernels through randd_cuda_fill, their ceiling, and a user's own kernels. */
#include "bench/gpu/device.h"

typedef struct kernel {
    rd_work work;
    rd_extent extent;
} kernel;

static rd_trial run_kernel(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    kernel *job = self;
    uint64_t bytes = rd_work_bytes(&job->work, job->extent);
    const randd_request request = rd_work_request(&job->work, job->extent);
    rd_trial trial = rd_time_cuda_fills(&request, bytes, count);
    trial.work = &job->work;
    trial.extent = job->extent;
    trial.checksum = rd_gpu_checksum(rd_gpu_scratch(bytes), bytes);
    return trial;
}

rd_side rd_kernel_side(const rd_row *row)
{
    static kernel job;
    const char *missing = rd_gpu_missing();
    if (missing)
        return (rd_side){.missing = missing};
    rd_work_parse(&job.work, row->work);
    job.extent = rd_work_extent(&job.work, row->bytes);
    return (rd_side){.run = run_kernel, .self = &job};
}

static void enqueue_memset(void *self, void *out)
{
    RD_CUDA(cudaMemsetAsync(out, 0x5A, *(const uint64_t *)self, rd_gpu_stream()));
}

static rd_trial run_memset(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    return rd_time_on_gpu(enqueue_memset, self, *(const uint64_t *)self, count);
}

rd_side rd_memset_side(const rd_row *row)
{
    static uint64_t bytes;
    bytes = row->bytes;
    return (rd_side){.run = run_memset, .self = &bytes, .missing = rd_gpu_missing()};
}

static void enqueue_own_kernel(void *self, void *out)
{
    rd_launch_own_kernel(*(const rd_own_kernel *)self, RD_BENCH_SEED, out, rd_gpu_stream());
    RD_CUDA(cudaGetLastError());
}

double rd_time_own_kernel(rd_own_kernel which, uint64_t launches, size_t count, double *out)
{
    const size_t bytes = RD_OWN_THREADS * sizeof *out;
    double seconds = rd_time_on_gpu(enqueue_own_kernel, &which, bytes, launches).seconds;
    rd_gpu_copy_to_host(out, rd_gpu_scratch(bytes), count * sizeof *out);
    return seconds;
}
