/* For tests that call CUDA's runtime themselves. */
#ifndef RD_TESTS_CUDA_H
#define RD_TESTS_CUDA_H

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

/* For a step of the test's own that gives 0 on success. */
#define MUST(call) must((int)(call), #call, __LINE__)

static inline void must(int result, const char *call, int line)
{
    if (result == 0)
        return;
    fprintf(stderr, "line %d: %s gave %d\n", line, call, result);
    fflush(stdout);
    abort();
}

static inline cudaStream_t new_stream(void)
{
    cudaStream_t stream = NULL;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static inline void download(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    MUST(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream));
    MUST(cudaStreamSynchronize(stream));
}

#endif
