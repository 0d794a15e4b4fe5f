/* A thread makes one sample. The block then writes them out together. */
#include "gpu/joint.cuh"

#include <randd/sample/distributions/weighted_sample.h>
#include <randd/sample/math/uniform.h>

namespace
{

using constants = rd_weighted_sample_constants;

__device__ __forceinline__ void make_sample(const constants &c, rd_pick_records records,
                                            rd_quad draw, uint32_t *leaves)
{
    const int32_t lane = threadIdx.x;
    for (uint32_t level = 0; level < c.levels; level++) {
        records.owners[rd_record_index(&c, records, 0, level, lane)] = 0;
        records.sums[rd_record_index(&c, records, 0, level, lane)] = 0;
    }
    double total = c.tree[1];
    rd_quad words = {};
#pragma unroll 1
    for (uint32_t pick = 1; pick <= c.picks; pick++) {
        words = pick % 2 ? rd_branch(draw, pick / 2) : rd_quad{{words.w[2], words.w[3]}};
        rd_descent at = rd_descent_start(pick, total, rd_uniform_open(words.w[0], words.w[1]));
#pragma unroll 1
        for (uint32_t level = 0; level < c.levels; level++) {
            const rd_descent_step step = rd_descend(&c, records, pick, level, lane, at);
            records.owners[rd_record_index(&c, records, pick, level, lane)] = step.owners;
            records.sums[rd_record_index(&c, records, pick, level, lane)] = step.sum;
            at = step.below;
        }
        leaves[pick - 1] = at.node - (1U << c.levels);
        total = 0;
        for (uint32_t level = c.levels; pick < c.picks && level-- > 0;)
            total = rd_ascend(&c, records, pick, level, lane, total);
    }
}

__global__
__launch_bounds__(RD_BLOCK_THREADS) void sample_by_weight(const constants c,
                                                          const RD_IN_PLACE rd_joint_work work)
{
    const block_share mine(work);
    const size_t count = mine.count * rd_pick_record_count(&c);
    double *sums = reinterpret_cast<double *>(mine.memory);
    const rd_pick_records records = {sums, reinterpret_cast<uint32_t *>(sums + count), mine.count};
    uint32_t *leaves = records.owners + count;
    if (threadIdx.x < mine.count) {
        const place own(work, mine.first + threadIdx.x);
        make_sample(c, records, draw_at(work.source, own.stream, own.value),
                    leaves + threadIdx.x * c.picks);
    }
    __syncthreads();
    store_vectors<false>(
        work, mine, [&](uint32_t v, uint32_t j) { return rd_integer(leaves[v * c.picks + j]); });
}

rd_gpu_joint describe(const rd_plan *plan)
{
    const constants &c = reinterpret_cast<const constants &>(plan->constants);
    const uint32_t bytes = (12 * rd_pick_record_count(&c) + 4 * c.picks + 7) / 8 * 8;
    /* As many whole warps as shared memory holds, or else one. */
    const uint32_t warps = RD_JOINT_SHARED_BYTES / RD_WARP_THREADS / bytes;
    return {reinterpret_cast<const void *>(sample_by_weight), bytes, RD_WARP_THREADS,
            RD_WARP_THREADS * min(max(warps, 1U), uint32_t(RD_BLOCK_WARPS)), 1};
}

} // namespace

extern "C" const rd_gpu_kernels rd_weighted_sample_kernels = {nullptr, describe};
