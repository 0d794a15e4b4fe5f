/* What the loops of joint samplers share. Each writes exactly the range's values, in the sampler's
 * dtype, to aligned memory. */
#ifndef RD_CORE_CPU_JOINT_H
#define RD_CORE_CPU_JOINT_H

#include "core/cpu/words.h"

#include <randd/sample/common/branch.h>

typedef struct rd_joint_job {
    rd_cpu_kernels kernels;
    rd_isa isa;
    rd_word_cache *cache;
    void *scratch; /* for rd_tile_memory_of */
    size_t scratch_bytes;
} rd_joint_job;

/* As rd_generate_in. */
randd_status rd_generate_joint(void *scratch, size_t scratch_bytes, const rd_plan *plan, rd_isa isa,
                               rd_range range, void *out, rd_error *error);

/* Gives the loop its working memory, zeroed: lay_out(self, memory) carves it, and is first asked
 * only to measure. False when out of memory. Otherwise *allocation is to be freed. */
bool rd_joint_memory(const rd_joint_job *job, void (*lay_out)(void *self, rd_carver *memory),
                     void *self, void **allocation);

/* Puts the draws of the range's first vectors, up to limit, in the first four of eight planes.
 * Gives how many. */
size_t rd_joint_draws(const rd_joint_job *job, rd_range range, size_t limit, rd_planes planes);

static inline rd_quad rd_quad_in(rd_planes planes, size_t lane)
{
    return (rd_quad){{rd_plane(planes, 0)[lane], rd_plane(planes, 1)[lane],
                      rd_plane(planes, 2)[lane], rd_plane(planes, 3)[lane]}};
}

static inline void rd_quad_put(rd_planes planes, size_t lane, rd_quad quad)
{
    RD_UNROLL
    for (size_t word = 0; word < 4; word++)
        rd_plane(planes, word)[lane] = quad.w[word];
}

/* Turns rd_branch_counter's quads into branches. */
static inline void rd_joint_encrypt(const rd_joint_job *job, rd_planes quads, size_t lanes)
{
    job->kernels.philox->encrypt(quads, RD_BRANCH_KEY_LOW, RD_BRANCH_KEY_HIGH, lanes, quads);
}

/* One branch of each draw. */
static inline void rd_joint_branches(const rd_joint_job *job, rd_planes draws, uint32_t number,
                                     size_t lanes, rd_planes out)
{
    uint32_t *first = draws.words;
    for (size_t lane = 0; lane < lanes; lane++)
        first[lane] ^= number;
    job->kernels.philox->encrypt(draws, RD_BRANCH_KEY_LOW, RD_BRANCH_KEY_HIGH, lanes, out);
    for (size_t lane = 0; lane < lanes; lane++)
        first[lane] ^= number;
}

#endif
