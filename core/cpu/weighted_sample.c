/* A lane is one sample, and all lanes make the same pick, level by level. So their stores are side
 * by side. It is built for each instruction set. */
#include "core/cpu/joint.h"
#include "core/cpu/lanes.h"
#include "core/fp_mode.h"

#include <randd/sample/distributions/weighted_sample.h>
#include <randd/sample/math/uniform.h>
#include <sys/param.h>

enum {
    MAX_LANES = 128,
    TILE_RECORDS = 1 << 15 /* so that they stay in L2 */
};

typedef struct {
    rd_weighted_sample_constants c;
    rd_pick_records records;
    rd_planes draws, branches;
    double *totals, *targets;
    uint32_t *nodes, *owners;
} tile;

static void lay_out(void *argument, rd_carver *memory)
{
    tile *self = argument;
    const size_t lanes = self->records.lanes, records = lanes * rd_pick_record_count(&self->c);
    self->records.sums = rd_carve(memory, records * sizeof(double));
    self->records.owners = rd_carve(memory, records * sizeof(uint32_t));
    self->draws = rd_carve_planes(memory, 8, rd_round_up(lanes, RD_FOLD_LANES));
    self->branches = rd_carve_planes(memory, 4, self->draws.pitch);
    self->totals = rd_carve(memory, lanes * sizeof(double));
    self->targets = rd_carve(memory, lanes * sizeof(double));
    self->nodes = rd_carve(memory, lanes * sizeof(uint32_t));
    self->owners = rd_carve(memory, lanes * sizeof(uint32_t));
}

RD_INLINE void keep(const tile *self, int32_t lane, rd_descent at)
{
    self->targets[lane] = at.target;
    self->nodes[lane] = at.node;
    self->owners[lane] = at.owner;
}

/* Through arrays of its own: the compiler cannot see that no lane reads the record being written.
 */
static RD_NOINLINE void descend(const tile *shared, uint32_t pick, uint32_t level, int32_t lanes)
{
    const tile self = *shared;
    double sums[MAX_LANES], targets[MAX_LANES];
    uint32_t owners[MAX_LANES], nodes[MAX_LANES], below[MAX_LANES];
    for (int32_t lane = 0; lane < lanes; lane++) {
        const rd_descent at = {self.targets[lane], self.nodes[lane], self.owners[lane]};
        const rd_descent_step step = rd_descend(&self.c, self.records, pick, level, lane, at);
        targets[lane] = step.below.target;
        nodes[lane] = step.below.node;
        below[lane] = step.below.owner;
        sums[lane] = step.sum;
        owners[lane] = step.owners;
    }
    const int32_t mine = rd_record_index(&self.c, self.records, pick, level, 0);
    INDEPENDENT_LANES
    for (int32_t lane = 0; lane < lanes; lane++) {
        keep(&self, lane, (rd_descent){targets[lane], nodes[lane], below[lane]});
        self.records.sums[mine + lane] = sums[lane];
        self.records.owners[mine + lane] = owners[lane];
    }
}

/* Leaves its leaf in nodes. */
static void make_pick(const tile *shared, uint32_t pick, int32_t lanes)
{
    const tile self = *shared;
    const uint32_t *low = rd_plane(self.branches, pick % 2 ? 0 : 2);
    const uint32_t *high = low + self.branches.pitch;
    INDEPENDENT_LANES
    for (int32_t lane = 0; lane < lanes; lane++) {
        double uniform = rd_uniform_open(low[lane], high[lane]);
        keep(&self, lane, rd_descent_start(pick, self.totals[lane], uniform));
        self.totals[lane] = 0;
    }
    for (uint32_t level = 0; level < self.c.levels; level++)
        descend(shared, pick, level, lanes);
    for (uint32_t level = self.c.levels; pick < self.c.picks && level-- > 0;) {
        INDEPENDENT_LANES
        for (int32_t lane = 0; lane < lanes; lane++)
            self.totals[lane] =
                rd_ascend(&self.c, self.records, pick, level, lane, self.totals[lane]);
    }
}

static void make_samples(const rd_joint_job *job, const tile *self, uint32_t lanes, void *out)
{
    const bool wide = rd_width_of(job->kernels.plan->dtype);
    const size_t picks = self->c.picks;
    for (uint32_t lane = 0; lane < lanes; lane++)
        self->totals[lane] = self->c.tree[1];
    for (uint32_t j = 0; j < picks; j++) {
        if (j % 2 == 0)
            rd_joint_branches(job, self->draws, j / 2, lanes, self->branches);
        make_pick(self, j + 1, (int32_t)lanes);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const uint32_t leaf = self->nodes[lane] - (1U << self->c.levels);
            if (wide)
                ((uint64_t *)out)[lane * picks + j] = leaf;
            else
                ((uint32_t *)out)[lane * picks + j] = leaf;
        }
    }
}

static bool generate(const rd_joint_job *job, rd_range range, void *destination)
{
    const rd_plan *plan = job->kernels.plan;
    tile self = {.c = *(const rd_weighted_sample_constants *)&plan->constants};
    const size_t fitting = TILE_RECORDS / rd_pick_record_count(&self.c);
    self.records.lanes =
        (uint32_t)MIN(MIN(range.count, MAX_LANES), fitting < 8 ? MAX(fitting, 1) : fitting & ~7U);
    void *allocation;
    if (!rd_joint_memory(job, lay_out, &self, &allocation))
        return false;
    for (unsigned char *out = destination; range.count;) {
        const size_t lanes = rd_joint_draws(job, range, self.records.lanes, self.draws);
        make_samples(job, &self, (uint32_t)lanes, out);
        range = (rd_range){range.first + lanes, range.count - lanes};
        out += lanes * plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype));
    }
    free(allocation);
    return true;
}

const rd_cpu_loops RD_JOIN(rd_weighted_sample_loops, RD_ISA) = {.joint = generate};
