/* Estimates pi with a kernel of its own, from points that never leave the GPU. */
#include <cuda_runtime.h>
#include <randd.h>

#include <cstdio>

constexpr int device = 0;
constexpr size_t batches = 4;
constexpr size_t points_per_batch = size_t{1} << 22;

__device__ unsigned long long inside;

__global__ void count_inside(const float2 *points, size_t count)
{
    unsigned long long found = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        double x = points[i].x, y = points[i].y;
        found += x * x + y * y < 1;
    }
    atomicAdd(&inside, found);
}

/* Returns what went wrong, or nullptr. */
static const char *run_batch(randd_client *client, size_t batch)
{
    randd_request request = {};
    request.size = sizeof request;
    request.distribution = "uniform";
    request.dtype = "f32";
    request.seed = 42;
    request.count = 2 * points_per_batch;
    request.offset = batch * request.count;

    randd_device_array *array;
    if (randd_device_fill(client, &request, device, &array) != RANDD_OK)
        return randd_message(client);
    /* The values are complete, so any stream may read them at once. */
    count_inside<<<256, 256>>>(static_cast<const float2 *>(randd_device_pointer(array)),
                               points_per_batch);
    cudaError_t result = cudaGetLastError();
    /* The next batch overwrites this memory, so the kernel must end before it is released. */
    if (result == cudaSuccess)
        result = cudaDeviceSynchronize();
    randd_device_release(array);
    return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}

static const char *estimate(randd_client *client)
{
    for (size_t batch = 0; batch < batches; batch++)
        if (const char *failure = run_batch(client, batch))
            return failure;
    unsigned long long hits;
    cudaError_t result = cudaMemcpyFromSymbol(&hits, inside, sizeof hits);
    if (result != cudaSuccess)
        return cudaGetErrorString(result);
    size_t points = batches * points_per_batch;
    std::printf("%llu of %zu points: pi is about %.4f\n", hits, points, 4.0 * hits / points);
    return nullptr;
}

int main()
{
    randd_client *client = randd_open(nullptr, nullptr);
    const char *failure = estimate(client);
    if (failure)
        std::fprintf(stderr, "%s\n", failure);
    randd_close(client);
    return failure != nullptr;
}
