/* A block takes some vectors through a bridge together, one level at a time. */
#ifndef RD_GPU_BRIDGE_CUH
#define RD_GPU_BRIDGE_CUH

#include "gpu/joint.cuh"

#include <randd/sample/distributions/brownian_path.h>

namespace
{

/* Odd, so that the same point of several vectors is in different banks. */
__host__ __device__ constexpr uint32_t pitch_of(uint32_t dims)
{
    return (dims + 1) | 1;
}

/* Each vector has 16 bytes that say where its randomness comes from, and its points. */
template <typename Source> struct bridges : block_share {
    static_assert(sizeof(Source) == 16);
    const rd_joint_work &work;
    Source *sources;

    __device__ __forceinline__ double *points(uint32_t v) const
    {
        return reinterpret_cast<double *>(sources + count) + v * pitch_of(work.dims);
    }

    /* source(n) is that of the work's value n. */
    template <typename MakeSource>
    __device__ __forceinline__ bridges(const rd_bridge &c, const rd_joint_work &given,
                                       MakeSource source)
        : block_share(given), work(given), sources(reinterpret_cast<Source *>(memory))
    {
#pragma unroll 1
        for (uint32_t v = threadIdx.x; v < count; v += RD_BLOCK_THREADS) {
            sources[v] = source(first + v);
            points(v)[0] = 0;
            points(v)[c.dims] = c.total;
        }
        __syncthreads();
    }

    /* Calls use(v, i) for each vector and each i below items. Neighbouring threads have the same i,
     * and so take the same branches. */
    template <typename Use> __device__ __forceinline__ void for_each(uint32_t items, Use use) const
    {
#pragma unroll 1
        for (uint32_t n = threadIdx.x; n < items * work.block_values; n += RD_BLOCK_THREADS) {
            const uint32_t i = divide(n, work.values_reciprocal), v = n - i * work.block_values;
            if (v < count)
                use(v, i);
        }
        __syncthreads();
    }

    /* Calls step(v, g) for each step from 1. */
    template <typename Step> __device__ __forceinline__ void for_each_step(Step step) const
    {
#pragma unroll 1
        for (uint32_t level = 1; level < work.dims; level *= 2)
            for_each(min(level, work.dims - level),
                     [&](uint32_t v, uint32_t i) { step(v, level + i); });
    }

    /* A normal waits in the place of its step's point. */
    __device__ __forceinline__ void put_normal(const rd_bridge &c, uint32_t v, uint32_t g,
                                               double z) const
    {
        const rd_bridge_step *step = &c.steps[g];
        points(v)[step->middle] = g == 0 ? rd_brownian_path_step(step, points(v), z) : z;
    }

    __device__ __forceinline__ void finish_paths(const rd_bridge &c) const
    {
        for_each_step([&](uint32_t v, uint32_t g) {
            const rd_bridge_step step = c.steps[g];
            double *x = points(v);
            x[step.middle] = rd_brownian_path_step(&step, x, x[step.middle]);
        });
        store_vectors<true>(work, *this,
                            [&](uint32_t v, uint32_t j) { return rd_real(points(v)[j + 1]); });
    }
};

template <typename Kernel> rd_gpu_joint describe_bridge(Kernel kernel, const rd_plan *plan)
{
    const uint32_t bytes = 16 + pitch_of(plan->dims) * sizeof(double);
    /* Half of the most, so that a multiprocessor holds enough warps. */
    const uint32_t fitting = RD_JOINT_SHARED_BYTES / 2 / bytes;
    const uint32_t most =
        fitting > RD_BLOCK_THREADS ? fitting - fitting % RD_BLOCK_THREADS : max(fitting, 1U);
    return {reinterpret_cast<const void *>(kernel), bytes,
            min(most, uint32_t(RD_BLOCK_THREADS - 1) / plan->dims + 1), most, 1};
}

} // namespace

#endif
