#include "core/cpu/joint.h"

#include "core/fp_mode.h"

#include <sys/param.h>

enum {
    PIECE_ELEMENTS = 1 << 16
};

bool rd_joint_memory(const rd_joint_job *job, void (*lay_out)(void *self, rd_carver *memory),
                     void *self, void **allocation)
{
    rd_carver measured = {0};
    lay_out(self, &measured);
    unsigned char *memory =
        rd_tile_memory_of(measured.used, job->scratch, job->scratch_bytes, allocation);
    if (memory)
        lay_out(self, &(rd_carver){memset(memory, 0, measured.used), 0});
    return memory;
}

size_t rd_joint_draws(const rd_joint_job *job, rd_range range, size_t limit, rd_planes planes)
{
    const rd_plan *plan = job->kernels.plan;
    const rd_rectangle rectangle = rd_rectangle_at(plan, range.first, range.count, limit);
    rd_words_fill(plan, &job->kernels, &rectangle, job->cache, planes, (rd_destination){0});
    return rectangle.rows * rectangle.values;
}

/* For a narrow dtype, or a destination that is not aligned. */
static bool generate_aside(rd_joint_job *job, rd_range range, unsigned char *out)
{
    const rd_plan *plan = job->kernels.plan;
    const size_t most = MIN(range.count, PIECE_ELEMENTS / plan->dims);
    const size_t bytes = rd_round_up(
        most * plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype)), RD_LINE_BYTES);
    void *allocation;
    unsigned char *piece =
        rd_tile_memory_of(bytes, job->scratch, job->scratch_bytes / 2, &allocation);
    if (piece == job->scratch) {
        job->scratch = piece + bytes;
        job->scratch_bytes -= bytes;
    }
    while (piece && range.count) {
        const size_t count = MIN(range.count, most);
        if (!job->kernels.loops->joint(job, (rd_range){range.first, count}, piece))
            break;
        if (rd_dtype_is_narrow(plan->dtype))
            job->kernels.steps->narrow(plan->dtype, plan->ends, (const uint32_t *)piece,
                                       count * plan->dims, out);
        else
            memcpy(out, piece, count * plan->value_bytes);
        range = (rd_range){range.first + count, range.count - count};
        out += count * plan->value_bytes;
    }
    free(allocation);
    return range.count == 0;
}

static RD_NOINLINE bool generate(rd_joint_job *job, rd_range range, void *out)
{
    const rd_dtype dtype = job->kernels.plan->dtype;
    return rd_dtype_is_narrow(dtype) || (uintptr_t)out % rd_dtype_bytes(dtype)
               ? generate_aside(job, range, out)
               : job->kernels.loops->joint(job, range, out);
}

randd_status rd_generate_joint(void *scratch, size_t scratch_bytes, const rd_plan *plan, rd_isa isa,
                               rd_range range, void *out, rd_error *error)
{
    _Static_assert((int)PIECE_ELEMENTS >= RD_MAX_DIMS, "a piece must hold a value");
    rd_word_cache cache = {0};
    rd_joint_job job = {.isa = isa, &cache, scratch, scratch_bytes};
    rd_cpu_kernels_init(&job.kernels, plan, isa);
    rd_fp_mode mode = rd_fp_mode_enter();
    bool done = range.count == 0 || generate(&job, range, out);
    rd_fp_mode_leave(&mode);
    return done ? RANDD_OK : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
}
