#include "bench/gpu/sum_words.h"

static constexpr unsigned blocks = 2048;
static constexpr unsigned threads = 256;

static __global__ void sum_words(const uint32_t *__restrict__ words, uint64_t count, uint32_t *sums)
{
    const uint4 *quads = reinterpret_cast<const uint4 *>(words);
    const uint64_t thread = uint64_t{blockIdx.x} * threads + threadIdx.x;
    uint32_t sum = 0;
    uint32_t weighted = 0;
#pragma unroll 4
    for (uint64_t i = thread; i < count / 4; i += blocks * threads) {
        const uint4 quad = quads[i];
        const uint32_t quad_sum = quad.x + quad.y + quad.z + quad.w;
        sum += quad_sum;
        weighted += static_cast<uint32_t>(4 * i) * quad_sum + quad.y + 2 * quad.z + 3 * quad.w;
    }
    if (thread < count % 4) {
        const uint64_t i = count - 1 - thread;
        sum += words[i];
        weighted += static_cast<uint32_t>(i) * words[i];
    }
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(~0U, sum, distance);
        weighted += __shfl_down_sync(~0U, weighted, distance);
    }
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&sums[0], sum);
        atomicAdd(&sums[1], weighted);
    }
}

cudaError_t rd_sum_words(const void *words, uint64_t count, uint32_t sums[2], cudaStream_t stream)
{
    sum_words<<<blocks, threads, 0, stream>>>(static_cast<const uint32_t *>(words), count, sums);
    return cudaGetLastError();
}
