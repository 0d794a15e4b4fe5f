#include "bench/gpu/own_kernels.h"
#include "bench/photons/header.h"
#include "bench/photons/photons.h"

#include <curand_kernel.h>

namespace
{

constexpr unsigned block_threads = 256;

__device__ unsigned thread_number()
{
    return blockIdx.x * block_threads + threadIdx.x;
}

namespace by_header
{
using source = randd_rng;
#include "bench/photons/loop.h"

__global__ void photons(uint64_t seed, double *out)
{
    randd_rng rng = randd_rng_make(seed, thread_number());
    out[thread_number()] = follow_photon(&rng);
}

__global__ void normal_sums(uint64_t seed, double *out)
{
    randd_rng rng = randd_rng_make(seed, thread_number());
    double sum = 0;
    for (int i = 0; i < RD_OWN_NORMALS; i++)
        sum += randd_rng_normal(&rng, 0, 1);
    out[thread_number()] = sum;
}
} // namespace by_header

/* What follows calls cuRAND, which is for the device alone. */
#undef RD_INLINE
#define RD_INLINE __device__ __forceinline__

namespace by_curand
{
struct source {
    curandStatePhilox4_32_10_t state;
    bool keeps_spare, has_spare;
    double spare;
};

RD_INLINE void next_two_uniforms(source *random, double *x, double *y)
{
    double2 pair = curand_uniform2_double(&random->state);
    *x = pair.x;
    *y = pair.y;
}

/* curand_uniform_double would have only 32 bits, where randd's have 53. */
RD_INLINE double next_uniform(source *random)
{
    double value = random->spare;
    if (!random->has_spare)
        next_two_uniforms(random, &value, &random->spare);
    random->has_spare = random->keeps_spare && !random->has_spare;
    return value;
}

#include "bench/photons/textbook.h"

#include "bench/photons/loop.h"

template <bool keeps_spare> __global__ void photons(uint64_t seed, double *out)
{
    source random = {{}, keeps_spare, false, 0};
    curand_init(seed, thread_number(), 0, &random.state);
    out[thread_number()] = follow_photon(&random);
}

__global__ void normal_sums(uint64_t seed, double *out)
{
    curandStatePhilox4_32_10_t state;
    curand_init(seed, thread_number(), 0, &state);
    double sum = 0;
    for (int i = 0; i < RD_OWN_NORMALS / 2; i++) {
        double2 pair = curand_normal2_double(&state);
        sum += pair.x;
        sum += pair.y;
    }
    out[thread_number()] = sum;
}
} // namespace by_curand

} // namespace

void rd_launch_own_kernel(rd_own_kernel kernel, uint64_t seed, double *out, void *stream)
{
    void (*const kernels[])(uint64_t, double *) = {by_header::photons, by_curand::photons<true>,
                                                   by_curand::photons<false>,
                                                   by_header::normal_sums, by_curand::normal_sums};
    kernels[kernel]<<<RD_OWN_THREADS / block_threads, block_threads, 0,
                      static_cast<cudaStream_t>(stream)>>>(seed, out);
}
