#include "bench/gpu/device.h"

#include "bench/gpu/sum_words.h"
#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#define PINNED_BYTES (64 * RD_MIB)

void rd_require_cuda(cudaError_t status, const char *call)
{
    if (status != cudaSuccess)
        rd_fail_row("%s: %s", call, cudaGetErrorString(status));
}

const char *rd_gpu_missing(void)
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0 ? NULL : "no GPU";
}

cudaStream_t rd_gpu_stream(void)
{
    static cudaStream_t stream;
    if (!stream)
        RD_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void *rd_gpu_scratch(size_t bytes)
{
    static void *memory;
    static size_t capacity;
    if (bytes > capacity) {
        RD_CUDA(cudaFree(memory));
        RD_CUDA(cudaMalloc(&memory, bytes));
        capacity = bytes;
    }
    return memory;
}

void rd_gpu_pin(void *memory, size_t bytes)
{
    RD_CUDA(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

void rd_gpu_copy_to_host(void *host, const void *device, size_t bytes)
{
    RD_CUDA(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, rd_gpu_stream()));
    RD_CUDA(cudaStreamSynchronize(rd_gpu_stream()));
}

rd_checksum rd_gpu_checksum(const void *device, size_t bytes)
{
    static void *device_sums;
    uint32_t sums[2] = {0};
    if (!device_sums)
        RD_CUDA(cudaMalloc(&device_sums, sizeof sums));
    RD_CUDA(cudaMemsetAsync(device_sums, 0, sizeof sums, rd_gpu_stream()));
    RD_CUDA(rd_sum_words(device, bytes / sizeof(uint32_t), device_sums, rd_gpu_stream()));
    rd_gpu_copy_to_host(sums, device_sums, sizeof sums);
    return (rd_checksum){sums[0], sums[1], bytes};
}

rd_trial rd_time_on_gpu(void (*enqueue)(void *self, void *out), void *self, uint64_t bytes,
                        uint64_t count)
{
    cudaEvent_t start = NULL;
    cudaEvent_t end = NULL;
    RD_CUDA(cudaEventCreate(&start));
    RD_CUDA(cudaEventCreate(&end));
    void *out = rd_gpu_scratch(bytes);
    /* This also keeps the GPU busy while the first launch is being made. */
    RD_CUDA(cudaMemsetAsync(out, 0xFF, bytes, rd_gpu_stream()));
    RD_CUDA(cudaEventRecord(start, rd_gpu_stream()));
    for (uint64_t i = 0; i < count; i++)
        enqueue(self, out);
    RD_CUDA(cudaEventRecord(end, rd_gpu_stream()));
    RD_CUDA(cudaEventSynchronize(end));
    float milliseconds = 0;
    RD_CUDA(cudaEventElapsedTime(&milliseconds, start, end));
    RD_CUDA(cudaEventDestroy(start));
    RD_CUDA(cudaEventDestroy(end));
    return rd_throughput(count * bytes, 1e-3 * milliseconds);
}

typedef struct cuda_fill {
    randd_client *client;
    const randd_request *request;
    uint64_t bytes;
} cuda_fill;

static void enqueue_fill(void *self, void *out)
{
    const cuda_fill *job = self;
    if (randd_cuda_fill(job->client, job->request, out, job->bytes, rd_gpu_stream()) != RANDD_OK)
        rd_fail_row("%s", randd_message(job->client));
}

rd_trial rd_time_cuda_fills(const randd_request *request, uint64_t bytes, uint64_t count)
{
    static randd_client *client;
    if (!client)
        client = randd_open("local", NULL);
    rd_trial trial =
        rd_time_on_gpu(enqueue_fill, &(cuda_fill){client, request, bytes}, bytes, count);
    if (randd_cuda_check(client, -1) != RANDD_OK)
        rd_fail_row("%s", randd_message(client));
    return trial;
}

static rd_trial run_copies(void *pinned, uint64_t count, unsigned variant)
{
    (void)variant;
    const void *source = rd_gpu_scratch(PINNED_BYTES);
    double start = rd_seconds_now();
    for (uint64_t i = 0; i < count; i++)
        rd_gpu_copy_to_host(pinned, source, PINNED_BYTES);
    return rd_throughput(count * PINNED_BYTES, rd_seconds_now() - start);
}

rd_side rd_pinned_copy(void)
{
    static void *pinned;
    const char *missing = rd_gpu_missing();
    if (!missing && !pinned)
        RD_CUDA(cudaMallocHost(&pinned, PINNED_BYTES));
    return (rd_side){.run = run_copies, .self = pinned, .missing = missing};
}
