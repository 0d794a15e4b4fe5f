/* Draws Poisson counts, with a rate for each, in the program's own GPU memory. */
#include <cuda_runtime.h>
#include <randd.h>
#include <stdio.h>

int main(void)
{
    double *rates;
    int32_t *counts;
    cudaStream_t stream;
    if (cudaMallocManaged((void **)&rates, 3 * sizeof *rates) ||
        cudaMallocManaged((void **)&counts, 3 * sizeof *counts) || cudaStreamCreate(&stream))
        return 1;
    rates[0] = 3, rates[1] = 40, rates[2] = 5000;

    randd_param lambda = randd_param_array("lambda", rates, 3);
    randd_request request = {sizeof request, "poisson", "i32"};
    request.params = &lambda;
    request.param_count = 1;
    request.seed = 42;
    request.count = 3;
    randd_client *client = randd_open("local", NULL);
    randd_status status = randd_cuda_fill(client, &request, counts, 3 * sizeof *counts, stream);
    /* Kernels that read the counts can be queued on the stream here. */
    if (status == RANDD_OK)
        status = randd_cuda_check(client, -1);
    if (status != RANDD_OK)
        fprintf(stderr, "%s\n", randd_message(client));
    else if (cudaStreamSynchronize(stream) == cudaSuccess)
        printf("%d %d %d\n", counts[0], counts[1], counts[2]);
    randd_close(client);
    return status != RANDD_OK;
}
