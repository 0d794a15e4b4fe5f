/* The bridges that take their words from branches. */
#include "gpu/bridge.cuh"

#include <randd/sample/distributions/multinomial.h>
#include <randd/sample/distributions/multivariate_hypergeometric.h>
#include <randd/sample/functions.h>

#define RD_NAME rd_halving
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

namespace
{

__device__ __forceinline__ bridges<rd_quad> begin(const rd_bridge &c, const rd_joint_work &work)
{
    return bridges<rd_quad>(c, work, [&](uint32_t value) {
        const place own(work, value);
        return draw_at(work.source, own.stream, own.value);
    });
}

__global__
__launch_bounds__(RD_BLOCK_THREADS) void sample_paths(const rd_bridge c,
                                                      const RD_IN_PLACE rd_joint_work work)
{
    const auto mine = begin(c, work);
    mine.for_each((c.dims + 1) / 2, [&](uint32_t v, uint32_t pair) {
        double z[2];
        rd_nonzero_normals(rd_branch(mine.sources[v], pair).w, z);
        mine.put_normal(c, v, 2 * pair, z[0]);
        if (2 * pair + 1 < c.dims)
            mine.put_normal(c, v, 2 * pair + 1, z[1]);
    });
    mine.finish_paths(c);
}

__device__ __forceinline__ rd_inputs inputs_of(const rd_split_arguments &given)
{
    return {given.of, RD_I64, false, true, true, 0};
}

/* The distributions that share out a step's count. */
struct multinomial_split {
    static __device__ __forceinline__ rd_result draw(const rd_bridge_step &step, double count,
                                                     rd_quad words)
    {
        const rd_split_arguments given = rd_multinomial_split(&step, count);
        rd_halving_constants c = {};
        const uint32_t variant = rd_halving_setup(&c, inputs_of(given)).variant;
        return rd_halving_sample(&c, RD_REJECTING, variant, {words, 0}, 0);
    }
};

struct hypergeometric_split {
    static __device__ __forceinline__ rd_result draw(const rd_bridge_step &step, double count,
                                                     rd_quad words)
    {
        const rd_split_arguments given = rd_multivariate_hypergeometric_split(&step, count);
        rd_hypergeometric_constants c = {};
        const uint32_t variant = rd_hypergeometric_setup(&c, inputs_of(given)).variant;
        return rd_hypergeometric_sample(&c, RD_REJECTING, variant, {words, 0}, 0);
    }
};

template <typename Split>
__global__ __launch_bounds__(RD_BLOCK_THREADS,
                             4) void sample_counts(const rd_bridge c,
                                                   const RD_IN_PLACE rd_joint_work work)
{
    const auto mine = begin(c, work);
    mine.for_each_step([&](uint32_t v, uint32_t g) {
        const rd_bridge_step step = c.steps[g];
        double *x = mine.points(v);
        const double count = x[step.right] - x[step.left];
        int64_t drawn = 0;
        if (count > 0)
            drawn = Split::draw(step, count, rd_branch(mine.sources[v], g)).integer[0];
        x[step.middle] = rd_bridge_count(&step, x, double(drawn));
    });
    store_vectors<false>(work, mine, [&](uint32_t v, uint32_t j) {
        return rd_count(mine.points(v)[j + 1] - mine.points(v)[j]);
    });
}

rd_gpu_joint describe_paths(const rd_plan *plan)
{
    return describe_bridge(sample_paths, plan);
}

template <typename Split> rd_gpu_joint describe_counts(const rd_plan *plan)
{
    return describe_bridge(sample_counts<Split>, plan);
}

} // namespace

extern "C" const rd_gpu_kernels rd_brownian_path_kernels = {nullptr, describe_paths};
extern "C" const rd_gpu_kernels rd_multinomial_kernels = {nullptr,
                                                          describe_counts<multinomial_split>};
extern "C" const rd_gpu_kernels rd_multivariate_hypergeometric_kernels = {
    nullptr, describe_counts<hypergeometric_split>};
