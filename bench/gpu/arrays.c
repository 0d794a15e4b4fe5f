/* randd_cuda_fill for a parameter for each value, boxes and narrow dtypes, with the parameters on
 * the GPU. */
#include "bench/gpu/device.h"
#include "bench/harness/failure.h"

#include <stdlib.h>

typedef struct array_kernel {
    rd_array_work *arrays;
    randd_request request;
    randd_param params[RD_MAX_PARAMETERS];
    void *elements[RD_MAX_PARAMETERS];
} array_kernel;

static rd_trial run(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    array_kernel *job = self;
    size_t bytes = job->arrays->bytes;
    double seconds = rd_time_cuda_fills(&job->request, bytes, count).seconds;
    rd_array_work_check(job->arrays, rd_gpu_checksum(rd_gpu_scratch(bytes), bytes));
    return rd_throughput(count * job->arrays->values, seconds);
}

rd_side rd_array_kernel_open(rd_array_work *arrays)
{
    array_kernel *job = rd_allocate(sizeof *job);
    *job = (array_kernel){arrays, .request = arrays->request};
    job->request.params = job->params;
    for (size_t i = 0; i < job->request.param_count; i++) {
        randd_param *param = &job->params[i];
        *param = arrays->request.params[i];
        if (!arrays->elements[i])
            continue;
        size_t bytes = param->length * rd_dtype_bytes(rd_element_dtype(param->type));
        RD_CUDA(cudaMalloc(&job->elements[i], bytes));
        RD_CUDA(cudaMemcpyAsync(job->elements[i], param->value.elements, bytes,
                                cudaMemcpyHostToDevice, rd_gpu_stream()));
        param->value.elements = job->elements[i];
    }
    return (rd_side){.run = run, .self = job};
}

void rd_array_kernel_close(rd_side side)
{
    array_kernel *job = side.self;
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        RD_CUDA(cudaFree(job->elements[i]));
    free(job);
}
