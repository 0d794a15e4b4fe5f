#include "gpu/joint.h"

#include <sys/param.h>

enum {
    MAX_ELEMENTS = 1 << 30,
    BLOCKS_PER_MULTIPROCESSOR = 16, /* to keep it busy */
    SCRATCH_BYTES = sizeof((rd_device_scratch *)0)->joint
};

/* Scrambles the direction numbers of as many of the work's streams as fit, and cuts it to those.
 * *used becomes the scratch memory that they take. */
static randd_status queue_scrambles(const rd_launcher *launcher, const rd_plan *plan,
                                    rd_joint_work *work, size_t *used, cudaStream_t stream,
                                    rd_error *error)
{
    const uint64_t each = plan->layout.stream_values;
    const size_t numbers = (size_t)(plan->sobol.bits + 1) * plan->dims;
    const uint64_t first = work->first / each, last = (work->first + work->count - 1) / each;
    const uint64_t fitting = MAX(SCRATCH_BYTES / 2 / sizeof(uint64_t) / numbers, 1);
    if (last - first >= fitting)
        work->count = (uint32_t)((first + fitting) * each - work->first);
    rd_scramble_work scramble = {
        (const uint64_t *)((const char *)launcher->table + plan->sobol.table_offset),
        (uint32_t)(MIN(last - first + 1, fitting) * numbers), plan->sobol.scrambled};
    work->points = (rd_gpu_points){(uint64_t *)launcher->scratch->joint, first, plan->sobol.bits};
    *used = roundup(scramble.numbers * sizeof(uint64_t), 256);
    return rd_queue_kernel(stream, rd_gpu_scramble_kernel,
                           (dim3){howmany(scramble.numbers, RD_BLOCK_THREADS), 1, 1}, 0,
                           (void *[]){work, &scramble}, error);
}

/* A small launch gets small blocks, so that it still fills the GPU. */
static uint32_t block_values_for(const rd_launcher *launcher, rd_gpu_joint sampler, uint32_t count)
{
    uint64_t even = (uint64_t)count * sampler.blocks_across /
                    ((uint64_t)launcher->multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
    return (uint32_t)MIN(MAX(even - even % sampler.min_block_values, sampler.min_block_values),
                         sampler.max_block_values);
}

bool rd_joint_needs_scratch(const rd_plan *plan, rd_gpu_joint sampler)
{
    return plan->engine->quasi ||
           (size_t)sampler.max_block_values * sampler.value_bytes > RD_JOINT_SHARED_BYTES;
}

randd_status rd_queue_joint(const rd_launcher *launcher, const rd_plan *plan, rd_gpu_joint sampler,
                            void *constants, rd_joint_work work, rd_range range,
                            cudaStream_t stream, rd_error *error)
{
    work.dims = plan->dims;
    work.dims_reciprocal = rd_reciprocal(plan->dims);
    work.width = rd_width_of(plan->dtype);
    work.value_bytes = sampler.value_bytes;
    while (range.count) {
        work.first = range.first;
        work.count = (uint32_t)MIN(range.count, MAX_ELEMENTS / plan->dims);
        size_t used = 0;
        if (plan->engine->quasi &&
            queue_scrambles(launcher, plan, &work, &used, stream, error) != RANDD_OK)
            return error->status;
        work.block_values = block_values_for(launcher, sampler, work.count);
        size_t shared_bytes = (size_t)work.block_values * sampler.value_bytes;
        work.workspace = NULL;
        if (shared_bytes > RD_JOINT_SHARED_BYTES) {
            const uint32_t fitting = (uint32_t)((SCRATCH_BYTES - used) / sampler.value_bytes);
            work.block_values = MIN(work.block_values, fitting);
            work.count = MIN(work.count, fitting - fitting % work.block_values);
            work.workspace = launcher->scratch->joint + used;
            shared_bytes = 0;
        }
        work.values_reciprocal = rd_reciprocal(work.block_values);
        const dim3 grid = {howmany(work.count, work.block_values) * sampler.blocks_across, 1, 1};
        if (rd_queue_kernel(stream, sampler.kernel, grid, shared_bytes,
                            (void *[]){constants, &work}, error) != RANDD_OK)
            return error->status;
        range = (rd_range){range.first + work.count, range.count - work.count};
        work.out = (char *)work.out + work.count * plan->value_bytes;
    }
    return RANDD_OK;
}
