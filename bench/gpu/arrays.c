/* The kernels for a parameter for each value, boxes and narrow dtypes, with all arrays on the GPU.
 */
#include "bench/gpu/device.h"
#include "bench/harness/failure.h"
#include "core/cpu/generate.h"
#include "gpu/launch.h"

#include <stdlib.h>

typedef struct array_kernel {
    rd_array_work *arrays;
    rd_launcher *launcher;
    rd_plan plan;
    void *elements[RD_MAX_PARAMETERS];
} array_kernel;

static void enqueue(void *self, void *out)
{
    array_kernel *job = self;
    rd_error error;
    if (rd_launch(job->launcher, &job->plan, 1, (rd_range){0, job->plan.total}, out,
                  rd_gpu_stream(), &error))
        rd_fail_row("%s", error.message);
}

static rd_trial run(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    array_kernel *job = self;
    size_t bytes = job->arrays->bytes;
    double seconds = rd_time_on_gpu(enqueue, job, bytes, count).seconds;
    rd_array_work_check(job->arrays, rd_gpu_checksum(rd_gpu_scratch(bytes), bytes));
    return rd_throughput(count * job->arrays->values, seconds);
}

rd_side rd_array_kernel_open(rd_array_work *arrays)
{
    array_kernel *job = rd_allocate(sizeof *job);
    job->arrays = arrays;
    rd_isa isa;
    rd_error error;
    if (rd_launcher_open(rd_gpu_stream(), &job->launcher, &error) || rd_isa_choose(&isa, &error) ||
        rd_plan_init(&job->plan, &arrays->request, &error) ||
        rd_plan_build_table(&job->plan, &error) || rd_check_arrays(&job->plan, isa, &error))
        rd_fail_row("%s", error.message);
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        rd_elements *elements = &job->plan.elements[i];
        if (!elements->dtype)
            continue;
        size_t bytes = elements->length * rd_dtype_bytes(elements->dtype);
        RD_CUDA(cudaMalloc(&job->elements[i], bytes));
        RD_CUDA(cudaMemcpyAsync(job->elements[i], elements->data, bytes, cudaMemcpyHostToDevice,
                                rd_gpu_stream()));
        elements->data = job->elements[i];
    }
    return (rd_side){.run = run, .self = job};
}

void rd_array_kernel_close(rd_side side)
{
    array_kernel *job = side.self;
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        RD_CUDA(cudaFree(job->elements[i]));
    rd_plan_release(&job->plan);
    rd_launcher_close(job->launcher);
    free(job);
}
