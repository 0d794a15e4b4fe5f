/* The bridges. A lane is one step of one vector, so even a lone vector fills its tiles. It is built
 * for each instruction set. */
#define RD_DESCRIPTIONS
#include "core/cpu/bridge.h"

#include "core/cpu/joint.h"
#include "core/cpu/lanes.h"
#include "core/cpu/per_value.h"

#include <randd/sample/distributions/multinomial.h>
#include <randd/sample/distributions/multivariate_hypergeometric.h>
#include <sys/param.h>

#define RD_NAME rd_halving
#define RD_CAN_REJECT 1
#define RD_HAS_VECTORS 0
#include "core/cpu/per_value_loops.h"

typedef struct {
    const rd_joint_job *job;
    rd_bridge c;
    size_t vectors; /* its capacity */
    rd_planes draws;
    double *x; /* the points of each vector; of Brownian paths, only one's */

    rd_planes branches;
    double *normals;

    rd_value_tile counts;
    struct item {
        uint32_t step, vector;
    } * items;
} tile;

static tile tile_for(const rd_joint_job *job, rd_range range)
{
    const rd_bridge c = *(const rd_bridge *)&job->kernels.plan->constants;
    const size_t fitting = MAX(RD_BRIDGE_TILE_POINTS / (c.dims + 1), 1);
    return (tile){job, c, .vectors = MIN(MIN(range.count, RD_TILE_LANES), fitting)};
}

static void for_each_batch(const tile *self, rd_range range, unsigned char *out,
                           void (*make)(const tile *self, size_t vectors, void *out))
{
    const rd_plan *plan = self->job->kernels.plan;
    while (range.count) {
        const size_t vectors = rd_joint_draws(self->job, range, self->vectors, self->draws);
        make(self, vectors, out);
        range = (rd_range){range.first + vectors, range.count - vectors};
        out += vectors * plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype));
    }
}

/* ---- Brownian paths ---- */

static void lay_out_paths(void *argument, rd_carver *memory)
{
    tile *self = argument;
    const size_t pairs = self->vectors * ((self->c.dims + 1) / 2);
    self->draws = rd_carve_planes(memory, 8, rd_round_up(self->vectors, RD_FOLD_LANES));
    self->branches =
        rd_carve_planes(memory, 4, rd_round_up(MIN(pairs, RD_TILE_LANES), RD_FOLD_LANES));
    self->normals = rd_carve(memory, 2 * (pairs + RD_FOLD_LANES) * sizeof(double));
    self->x = rd_carve(memory, (self->c.dims + 1) * sizeof(double));
}

static void make_normals(const tile *self, size_t lanes, double *restrict out)
{
    const uint32_t *restrict w = self->branches.words;
    const size_t pitch = self->branches.pitch;
    rd_joint_encrypt(self->job, self->branches, lanes);
    lanes = rd_round_up(lanes, RD_STEP);
    /* In two loops, for the reason that box_muller.h gives. */
    _Alignas(RD_LINE_BYTES) double squares[RD_TILE_LANES];
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++)
        squares[lane] = rd_normal_square(rd_uniform_open(w[lane], w[pitch + lane]));
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++)
        rd_normal_pair(squares[lane], rd_turn_open(w[2 * pitch + lane], w[3 * pitch + lane]),
                       out + 2 * lane);
}

static void make_paths(const tile *self, size_t vectors, void *out)
{
    const uint32_t pairs = (self->c.dims + 1) / 2;
    const rd_planes branches = self->branches;
    double *normals = self->normals;
    size_t lanes = 0;
    for (size_t vector = 0; vector < vectors; vector++) {
        const rd_quad draw = rd_quad_in(self->draws, vector);
        for (uint32_t pair = 0; pair < pairs;) {
            const uint32_t taken = (uint32_t)MIN(pairs - pair, branches.pitch - lanes);
            INDEPENDENT_LANES
            for (uint32_t i = 0; i < taken; i++)
                rd_quad_put(branches, lanes + i, rd_branch_counter(draw, pair + i));
            pair += taken;
            lanes += taken;
            if (lanes == branches.pitch) {
                make_normals(self, lanes, normals);
                normals += 2 * lanes;
                lanes = 0;
            }
        }
    }
    make_normals(self, lanes, normals);
    rd_finish_paths(self->job->kernels.plan, self->normals, 2 * (size_t)pairs, vectors, self->x,
                    out);
}

static bool generate_paths(const rd_joint_job *job, rd_range range, void *out)
{
    tile self = tile_for(job, range);
    void *allocation;
    if (!rd_joint_memory(job, lay_out_paths, &self, &allocation))
        return false;
    for_each_batch(&self, range, out, make_paths);
    free(allocation);
    return true;
}

/* ---- Counts: a step is a value of another distribution, with a parameter for each value ---- */

typedef rd_split_arguments (*splitter)(const rd_bridge_step *step, double count);

static void lay_out_counts(void *argument, rd_carver *memory)
{
    tile *self = argument;
    self->draws = rd_carve_planes(memory, 8, rd_round_up(self->vectors, RD_FOLD_LANES));
    self->x = rd_carve(memory, self->vectors * (self->c.dims + 1) * sizeof(double));
    self->items = rd_carve(memory, self->counts.lanes * sizeof *self->items);
}

static void sample_items(const tile *self, size_t lanes)
{
    const uint64_t *drawn = (const uint64_t *)self->counts.values;
    rd_joint_encrypt(self->job, self->counts.all.words, lanes);
    rd_value_tile_sample(&self->counts, lanes, self->counts.values);
    for (size_t lane = 0; lane < lanes; lane++) {
        const rd_bridge_step *step = &self->c.steps[self->items[lane].step];
        double *x = self->x + (size_t)self->items[lane].vector * (self->c.dims + 1);
        x[step->middle] = rd_bridge_count(step, x, (double)(int64_t)drawn[lane]);
    }
}

/* A step with nothing to share out takes no lane. */
RD_INLINE void make_level(const tile *self, splitter split, size_t argument_count, uint32_t first,
                          size_t vectors)
{
    const rd_value_lanes all = self->counts.all;
    const size_t capacity = self->counts.lanes, pitch = self->c.dims + 1;
    size_t lanes = 0;
    for (uint32_t g = first; g < MIN(2 * first, self->c.dims); g++) {
        const rd_bridge_step step = self->c.steps[g];
        for (uint32_t vector = 0; vector < vectors; vector++) {
            double *x = self->x + vector * pitch;
            const double count = x[step.right] - x[step.left];
            x[step.middle] = x[step.left];
            const rd_split_arguments arguments = split(&step, count);
            RD_UNROLL
            for (size_t i = 0; i < argument_count; i++) {
                all.arguments.reals[i][lanes] = arguments.of[i].real;
                if (all.arguments.integers[i])
                    all.arguments.integers[i][lanes] = arguments.of[i].integer;
            }
            rd_quad_put(all.words, lanes, rd_branch_counter(rd_quad_in(self->draws, vector), g));
            self->items[lanes] = (struct item){g, vector};
            lanes += count > 0;
            if (lanes == capacity) {
                sample_items(self, lanes);
                lanes = 0;
            }
        }
    }
    if (lanes)
        sample_items(self, lanes);
}

RD_INLINE void make_counts(const tile *self, splitter split, size_t argument_count, size_t vectors,
                           void *out)
{
    const size_t dims = self->c.dims;
    const bool wide = rd_width_of(self->job->kernels.plan->dtype);
    for (size_t vector = 0; vector < vectors; vector++)
        self->x[vector * (dims + 1) + dims] = self->c.total;
    for (uint32_t first = 1; first < dims; first *= 2)
        make_level(self, split, argument_count, first, vectors);
    for (size_t vector = 0; vector < vectors; vector++) {
        const double *x = self->x + vector * (dims + 1);
        for (size_t j = 0; wide && j < dims; j++)
            rd_store(RD_I64, rd_count(x[j + 1] - x[j]), 1, (int64_t *)out + vector * dims + j);
        for (size_t j = 0; !wide && j < dims; j++)
            rd_store(RD_I32, rd_count(x[j + 1] - x[j]), 1, (int32_t *)out + vector * dims + j);
    }
}

/* loops, unless it is NULL, takes the place of the distribution's own. */
static bool generate_counts(const rd_joint_job *job, const char *distribution,
                            const rd_cpu_loops *loops, rd_range range, void *out,
                            void (*make)(const tile *self, size_t vectors, void *out))
{
    const rd_parameter *parameters = rd_catalogue_find(distribution, NULL, NULL)->parameters;
    randd_param arrays[RD_MAX_PARAMETERS];
    randd_request request = {.distribution = distribution, .params = arrays};
    for (size_t i = 0; parameters[i].name; i++)
        arrays[request.param_count++] =
            (randd_param){parameters[i].name, .type = RANDD_PARAM_ARRAY};
    rd_plan plan;
    rd_error unused;
    tile self = tile_for(job, range);
    void *allocation;
    if (rd_plan_init(&plan, &request, &unused) != RANDD_OK ||
        !rd_value_tile_open(&self.counts, &plan, job->isa, self.vectors * (self.c.dims + 1) / 2,
                            job->scratch, job->scratch_bytes / 2))
        return false;
    if (loops)
        self.counts.kernels.loops = loops;
    rd_joint_job rest = *job;
    if (!self.counts.allocation) {
        rest.scratch_bytes = job->scratch_bytes / 2 & ~(size_t)(RD_LINE_BYTES - 1);
        rest.scratch = (char *)job->scratch + rest.scratch_bytes;
    }
    const bool has_memory = rd_joint_memory(&rest, lay_out_counts, &self, &allocation);
    if (has_memory)
        for_each_batch(&self, range, out, make);
    free(allocation);
    free(self.counts.allocation);
    return has_memory;
}

static void make_multinomials(const tile *self, size_t vectors, void *out)
{
    make_counts(self, rd_multinomial_split, 2, vectors, out);
}

static bool generate_multinomials(const rd_joint_job *job, rd_range range, void *out)
{
    static const rd_cpu_loops halving = {.per_value = &per_value_loops};
    return generate_counts(job, "binomial", &halving, range, out, make_multinomials);
}

static void make_hypergeometrics(const tile *self, size_t vectors, void *out)
{
    make_counts(self, rd_multivariate_hypergeometric_split, 3, vectors, out);
}

static bool generate_hypergeometrics(const rd_joint_job *job, rd_range range, void *out)
{
    return generate_counts(job, "hypergeometric", NULL, range, out, make_hypergeometrics);
}

const rd_cpu_loops RD_JOIN(rd_brownian_path_loops, RD_ISA) = {.joint = generate_paths};
const rd_cpu_loops RD_JOIN(rd_multinomial_loops, RD_ISA) = {.joint = generate_multinomials};
const rd_cpu_loops RD_JOIN(rd_multivariate_hypergeometric_loops,
                           RD_ISA) = {.joint = generate_hypergeometrics};
