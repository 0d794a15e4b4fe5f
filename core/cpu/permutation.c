/* A tile of items goes through one round at a time. It is built for each instruction set. */
#include "core/cpu/joint.h"
#include "core/cpu/lanes.h"

#include <randd/sample/distributions/permutation.h>
#include <sys/param.h>

enum {
    LANES = 256,
    /* Fewer values of one permutation would leave a tile empty, so each lane then has its own. */
    MIN_SHARED_VALUES = 12
};

typedef struct {
    const rd_joint_job *job;
    rd_permutation_constants c;
    bool shares_keys;
    size_t lanes;
    uint32_t *rows, *columns, *targets;
    rd_planes draws; /* unless the lanes share their keys */
    rd_planes keys;  /* a lane for each branch; or else one branch of each lane */
} tile;

static void lay_out(void *argument, rd_carver *memory)
{
    tile *self = argument;
    self->rows = rd_carve(memory, self->lanes * sizeof(uint32_t));
    self->columns = rd_carve(memory, self->lanes * sizeof(uint32_t));
    self->targets = rd_carve(memory, self->lanes * sizeof(uint32_t));
    self->draws = rd_carve_planes(memory, 4, self->shares_keys ? 0 : self->lanes);
    self->keys = rd_carve_planes(memory, 4, self->shares_keys ? RD_MAX_ROUNDS / 4 : self->lanes);
}

RD_INLINE void run_round(const tile *self, rd_round_kind kind, uint32_t round, bool shared,
                         size_t lanes)
{
    const rd_permutation_constants c = self->c;
    const uint32_t *restrict keys = rd_plane(self->keys, round % 4);
    const uint32_t key = keys[shared ? round / 4 : 0];
    uint32_t *restrict rows = self->rows, *restrict columns = self->columns;
    lanes = rd_round_up(lanes, RD_STEP);
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++) {
        rd_grid_place at = {rows[lane], columns[lane]};
        at = rd_permutation_round(&c, kind, round, shared ? key : keys[lane], at);
        if (kind == RD_ROW_ROUND)
            rows[lane] = at.row;
        else
            columns[lane] = at.column;
    }
}

RD_INLINE void run_rounds(const tile *self, bool shared, size_t lanes)
{
    for (uint32_t done = 0; done < self->c.rounds; done++) {
        const uint32_t round = rd_round_after(&self->c, done);
        if (!shared && (done == 0 || round / 4 != rd_round_after(&self->c, done - 1) / 4))
            rd_joint_branches(self->job, self->draws, round / 4, lanes, self->keys);
        const rd_round_kind kind = rd_kind_of_round(&self->c, round);
        if (kind == RD_SWAP_ROUND)
            run_round(self, RD_SWAP_ROUND, round, shared, lanes);
        else if (kind == RD_COLUMN_ROUND)
            run_round(self, RD_COLUMN_ROUND, round, shared, lanes);
        else
            run_round(self, RD_ROW_ROUND, round, shared, lanes);
    }
}

static void permute(const tile *self, size_t lanes)
{
    if (self->shares_keys)
        run_rounds(self, true, lanes);
    else
        run_rounds(self, false, lanes);
}

RD_INLINE void store(rd_dtype dtype, uint64_t index, void *out, size_t target)
{
    rd_store(dtype, rd_integer(index), 1, (char *)out + target * rd_dtype_bytes(dtype));
}

/* Stores the lanes, and packs those that are past n, to go through again. Gives how many. */
RD_INLINE size_t settle(const tile *self, rd_dtype dtype, bool is_first, size_t lanes,
                        void *restrict out)
{
    const rd_permutation_constants c = self->c;
    uint32_t *restrict rows = self->rows, *restrict columns = self->columns;
    if (is_first) {
        uint64_t inside = UINT64_MAX;
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t index = rd_grid_index(&c, (rd_grid_place){rows[lane], columns[lane]});
            store(dtype, index, out, lane);
            inside &= index - c.n;
        }
        if (inside >> 63)
            return 0;
    }
    size_t kept = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        const uint64_t index = rd_grid_index(&c, (rd_grid_place){rows[lane], columns[lane]});
        const uint32_t target = is_first ? (uint32_t)lane : self->targets[lane];
        if (index < c.n) {
            store(dtype, index, out, target);
            continue;
        }
        if (!self->shares_keys)
            rd_quad_put(self->draws, kept, rd_quad_in(self->draws, lane));
        rows[kept] = rows[lane];
        columns[kept] = columns[lane];
        self->targets[kept++] = target;
    }
    return kept;
}

static void finish(const tile *self, size_t lanes, void *out)
{
    const bool wide = rd_width_of(self->job->kernels.plan->dtype);
    for (bool is_first = true; lanes; is_first = false) {
        permute(self, lanes);
        lanes = wide ? settle(self, RD_U64, is_first, lanes, out)
                     : settle(self, RD_U32, is_first, lanes, out);
    }
}

static void place_items(const tile *self, size_t lane, uint64_t index, size_t count)
{
    const rd_permutation_constants c = self->c;
    uint32_t *restrict rows = self->rows + lane, *restrict columns = self->columns + lane;
    for (size_t i = 0; i < count; i++) {
        const rd_grid_place at = rd_grid_place_of(&c, index + i);
        rows[i] = at.row;
        columns[i] = at.column;
    }
}

static void share_keys(const tile *self, rd_quad draw)
{
    for (uint32_t branch = 0; branch < RD_MAX_ROUNDS / 4; branch++)
        rd_quad_put(self->keys, branch, rd_branch_counter(draw, branch));
    rd_joint_encrypt(self->job, self->keys, (self->c.rounds + 3) / 4);
}

static bool generate(const rd_joint_job *job, rd_range range, void *destination)
{
    const rd_plan *plan = job->kernels.plan;
    tile self = {job, *(const rd_permutation_constants *)&plan->constants,
                 MIN(plan->layout.row_values, plan->epoch) >= MIN_SHARED_VALUES,
                 .lanes = rd_round_up(MIN(range.count, LANES), RD_FOLD_LANES)};
    void *allocation;
    if (!rd_joint_memory(job, lay_out, &self, &allocation))
        return false;
    const size_t bytes = rd_dtype_bytes(rd_dtype_sampled(plan->dtype));
    unsigned char *out = destination;
    size_t filled = 0;
    while (range.count) {
        uint64_t count;
        const rd_row_start place = rd_layout_place(&plan->layout, range.first, &count);
        const uint64_t value = plan->offset + place.value;
        const uint64_t epoch = value < plan->epoch ? 0 : value / plan->epoch;
        uint64_t index = value - epoch * plan->epoch;
        count = MIN(MIN(count, plan->epoch - index), range.count);
        range = (rd_range){range.first + count, range.count - count};
        const rd_quad draw =
            rd_permutation_draw(&self.c, rd_words_at(plan, job->cache, plan->stream + place.stream,
                                                     plan->origin + 4 * epoch));
        if (self.shares_keys)
            share_keys(&self, draw);
        while (count) {
            const size_t taken = MIN(count, self.lanes - filled);
            place_items(&self, filled, index, taken);
            for (size_t i = 0; !self.shares_keys && i < taken; i++)
                rd_quad_put(self.draws, filled + i, draw);
            index += taken;
            count -= taken;
            filled += taken;
            if (self.shares_keys || filled == self.lanes || count + range.count == 0) {
                finish(&self, filled, out);
                out += filled * bytes;
                filled = 0;
            }
        }
    }
    free(allocation);
    return true;
}

const rd_cpu_loops RD_JOIN(rd_permutation_loops, RD_ISA) = {.joint = generate};
