/* Sobol points. A tile is some dimensions of a group of points, whose number is a power of two. One
 * group differs from the last by two direction numbers, the same for all its points. It is built
 * for each instruction set. */
#define RD_DESCRIPTIONS
#include "core/cpu/bridge.h"
#include "core/cpu/joint.h"
#include "core/cpu/lanes.h"
#include "core/quantiles.h"

#include <sys/param.h>

enum {
    LANES = 256
};

typedef void (*inverter)(const void *constants, bool wide, const uint64_t *digits, size_t count,
                         void *out);

#define RD_QUANTILE(name)                                                                        \
    static void invert_##name(const void *constants, bool wide, const uint64_t *restrict digits, \
                              size_t count, void *restrict out)                                  \
    {                                                                                            \
        const rd_##name##_constants c = *(const rd_##name##_constants *)constants;               \
        const bool real = rd_##name##_distribution.dtypes[0] == RD_F64;                          \
        if (wide) {                                                                              \
            INDEPENDENT_LANES                                                                    \
            for (size_t i = 0; i < count; i++)                                                   \
                rd_store(real ? RD_F64 : RD_I64,                                                 \
                         rd_##name##_invert(&c, rd_sobol_uniform(digits[i])), 1,                 \
                         (char *)out + 8 * i);                                                   \
        } else {                                                                                 \
            INDEPENDENT_LANES                                                                    \
            for (size_t i = 0; i < count; i++)                                                   \
                rd_store(real ? RD_F32 : RD_I32,                                                 \
                         rd_##name##_invert(&c, rd_sobol_uniform(digits[i])), 1,                 \
                         (char *)out + 4 * i);                                                   \
        }                                                                                        \
    }
#include "core/quantiles.def"
#undef RD_QUANTILE

/* invert_normal in two loops, because one long chain of dependent operations stalls the processor.
 */
static void invert_normal_in_stages(const void *constants, bool wide,
                                    const uint64_t *restrict digits, size_t count,
                                    void *restrict out)
{
    const rd_placement placement = ((const rd_normal_constants *)constants)->placement;
    _Alignas(RD_LINE_BYTES) double values[LANES];
    double *to = wide ? out : values;
    INDEPENDENT_LANES
    for (size_t i = 0; i < count; i++)
        to[i] = rd_quantile_depth(rd_sobol_uniform(digits[i]));
    INDEPENDENT_LANES
    for (size_t i = 0; i < count; i++)
        to[i] = rd_place(&placement, rd_quantile_at_depth(rd_sobol_uniform(digits[i]), to[i]));
    for (size_t i = 0; !wide && i < count; i++)
        ((float *)out)[i] = rd_narrow(values[i]);
}

static const inverter inverters[] = {
#define RD_QUANTILE(name) invert_##name,
#include "core/quantiles.def"
#undef RD_QUANTILE
};

typedef struct {
    const rd_joint_job *job;
    inverter invert;
    const void *constants;
    bool wide;
    size_t width; /* the room for dimensions */
    rd_planes random;
    uint64_t *directions; /* scrambled: a row for each bit */
    uint64_t *start, *plain_start, *step;
    uint64_t *digits;

    size_t paths; /* of a batch */
    double *normals, *x;
} tile;

/* Consecutive points of one stream, in some dimensions. */
typedef struct {
    uint64_t stream, first, count;
    uint32_t dimension, dims;
    uint32_t group_bits;
} run;

static void lay_out(void *argument, rd_carver *memory)
{
    tile *self = argument;
    const rd_plan *plan = self->job->kernels.plan;
    const size_t row = self->width * sizeof(uint64_t);
    self->random = rd_carve_planes(memory, 4, rd_round_up(self->width, RD_FOLD_LANES));
    self->directions = rd_carve(memory, plan->sobol.bits * row);
    self->start = rd_carve(memory, row);
    self->plain_start = rd_carve(memory, row);
    self->step = rd_carve(memory, row);
    self->digits = rd_carve(memory, LANES * sizeof(uint64_t));
    self->normals = rd_carve(memory, self->paths * plan->dims * sizeof(double));
    self->x = rd_carve(memory, self->paths ? (plan->dims + 1) * sizeof(double) : 0);
}

static const uint64_t *plain_directions(const tile *self, const run *points, uint32_t bit)
{
    const rd_plan *plan = self->job->kernels.plan;
    return (const uint64_t *)((const char *)plan->table + plan->sobol.table_offset) +
           (size_t)bit * plan->dims + points->dimension;
}

RD_INLINE uint64_t *directions(const tile *self, uint32_t bit)
{
    return self->directions + bit * self->width;
}

RD_INLINE void xor_into(uint64_t *restrict to, const uint64_t *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] ^= from[i];
}

RD_INLINE uint32_t lowest_bit(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits);
}

RD_INLINE void add_digit(const uint64_t *restrict plain, uint32_t digit,
                         const uint64_t *restrict random, size_t count, uint64_t *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] ^= rd_scramble_digit(plain[i], digit, random[i]);
}

/* Random number n of each dimension. They are asked for in order. */
static void make_random(const tile *self, const run *points, uint32_t n, uint64_t *restrict out)
{
    const rd_planes random = self->random;
    const uint64_t seed = self->job->kernels.plan->seed;
    const uint32_t dims = points->dims;
    if (n % 2 == 0) {
        const run local = *points;
        INDEPENDENT_LANES
        for (uint32_t i = 0; i < dims; i++)
            rd_quad_put(random, i, rd_scramble_counter(local.stream, local.dimension + i, n / 2));
        self->job->kernels.philox->encrypt(random, (uint32_t)seed, (uint32_t)(seed >> 32), dims,
                                           random);
    }
    const uint32_t *low = rd_plane(random, n % 2 ? 2 : 0), *high = low + random.pitch;
    for (uint32_t i = 0; i < dims; i++)
        out[i] = rd_scramble_number(low[i], high[i]);
}

/* Makes the start, which is the point of this number, and the direction numbers that are needed. */
static void prepare(const tile *self, const run *points, uint64_t number, uint64_t needed)
{
    const bool scrambled = self->job->kernels.plan->sobol.scrambled;
    const size_t dims = points->dims, bytes = dims * sizeof(uint64_t);
    uint64_t *plain_start = memset(scrambled ? self->plain_start : self->start, 0, bytes);
    for (uint64_t bits = rd_gray_code(number); bits; bits &= bits - 1)
        xor_into(plain_start, plain_directions(self, points, lowest_bit(bits)), dims);
    for (uint64_t bits = needed; bits; bits &= bits - 1)
        if (scrambled)
            memset(directions(self, lowest_bit(bits)), 0, bytes);
        else
            memcpy(directions(self, lowest_bit(bits)),
                   plain_directions(self, points, lowest_bit(bits)), bytes);
    if (!scrambled)
        return;
    make_random(self, points, 0, self->start);
    for (uint32_t digit = 0; (number | needed) >> digit; digit++) {
        make_random(self, points, digit + 1, self->step);
        add_digit(plain_start, digit, self->step, dims, self->start);
        for (uint64_t bits = needed >> digit << digit; bits; bits &= bits - 1)
            add_digit(plain_directions(self, points, lowest_bit(bits)), digit, self->step, dims,
                      directions(self, lowest_bit(bits)));
    }
}

/* The Gray code's bits that change on the way: the low ones, and at most one other. */
static uint64_t changing_bits(uint64_t first, uint64_t last)
{
    if (first == last)
        return 0;
    return UINT64_MAX >> __builtin_clzll(last - first) |
           UINT64_C(1) << (63 - __builtin_clzll(first ^ last));
}

static void make_first_group(const tile *self, const run *points)
{
    const size_t dims = points->dims;
    memcpy(self->digits, self->start, dims * sizeof(uint64_t));
    for (size_t i = 1; i < (size_t)1 << points->group_bits; i++) {
        const uint64_t *restrict step = directions(self, lowest_bit(i));
        uint64_t *point = self->digits + i * dims;
        for (size_t j = 0; j < dims; j++)
            point[j] = point[j - dims] ^ step[j];
    }
}

/* To the group that starts at this point. */
static void next_group(const tile *self, const run *points, uint64_t number)
{
    const size_t dims = points->dims, lanes = dims << points->group_bits;
    const uint64_t *high = directions(self, lowest_bit(number));
    if (points->group_bits == 0) {
        xor_into(self->digits, high, dims);
        return;
    }
    /* Doubling the step until it fills a few vectors spares short loops. */
    const uint64_t *low = directions(self, points->group_bits - 1);
    uint64_t step[LANES];
    for (size_t j = 0; j < dims; j++)
        step[j] = high[j] ^ low[j];
    size_t length = dims;
    for (; length < MIN(lanes, 32); length *= 2)
        memcpy(step + length, step, length * sizeof *step);
    for (size_t lane = 0; lane < lanes; lane += length)
        xor_into(self->digits + lane, step, length);
}

static void make_run(const tile *self, const run *points, unsigned char *out)
{
    const size_t bytes = self->wide ? 8 : 4, pitch = self->job->kernels.plan->dims * bytes;
    const uint64_t size = UINT64_C(1) << points->group_bits, end = points->first + points->count;
    uint64_t group = points->first & -size;
    prepare(self, points, group, changing_bits(group, (end - 1) | (size - 1)));
    make_first_group(self, points);
    for (uint64_t next = points->first;;) {
        const uint64_t stop = MIN(group + size, end);
        self->invert(self->constants, self->wide, self->digits + (next - group) * points->dims,
                     (stop - next) * points->dims, out + (next - points->first) * pitch);
        if (stop == end)
            return;
        next = group = stop;
        next_group(self, points, group);
    }
}

static void make_points(const tile *self, rd_range range, unsigned char *out)
{
    const rd_plan *plan = self->job->kernels.plan;
    const size_t bytes = self->wide ? 8 : 4;
    while (range.count) {
        uint64_t rest;
        const rd_row_start place = rd_layout_place(&plan->layout, range.first, &rest);
        run points = {plan->stream + place.stream, plan->offset + place.value,
                      .count = MIN(rest, range.count)};
        while (2U << points.group_bits <= MIN(points.count, LANES / plan->dims))
            points.group_bits++;
        for (; points.dimension < plan->dims; points.dimension += points.dims) {
            points.dims = (uint32_t)MIN(plan->dims - points.dimension, self->width);
            make_run(self, &points, out + points.dimension * bytes);
        }
        range = (rd_range){range.first + points.count, range.count - points.count};
        out += points.count * plan->dims * bytes;
    }
}

static void make_paths(const tile *self, rd_range range, unsigned char *out)
{
    const rd_plan *plan = self->job->kernels.plan;
    while (range.count) {
        const size_t paths = MIN(range.count, self->paths);
        make_points(self, (rd_range){range.first, paths}, (unsigned char *)self->normals);
        rd_finish_paths(plan, self->normals, plan->dims, paths, self->x, out);
        range = (rd_range){range.first + paths, range.count - paths};
        out += paths * plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype));
    }
}

static bool generate(const rd_joint_job *job, rd_range range, void *out)
{
    static const rd_normal_constants standard = {.placement = {0, 1}};
    const rd_plan *plan = job->kernels.plan;
    const bool is_path = plan->sobol.entry == RD_QUANTILE_COUNT;
    const bool is_normal = is_path || plan->sobol.entry == RD_QUANTILE_normal;
    tile self = {job, is_normal ? invert_normal_in_stages : inverters[plan->sobol.entry],
                 is_path ? (const void *)&standard : &plan->constants,
                 is_path || rd_width_of(plan->dtype), .width = MIN(plan->dims, LANES)};
    /* Each batch makes its scramble again. */
    if (is_path)
        self.paths = MIN(range.count, MAX(2 * RD_BRIDGE_TILE_POINTS / plan->dims, 16));
    void *allocation;
    if (!rd_joint_memory(job, lay_out, &self, &allocation))
        return false;
    (is_path ? make_paths : make_points)(&self, range, out);
    free(allocation);
    return true;
}

const rd_cpu_loops RD_JOIN(rd_sobol_loops, RD_ISA) = {.joint = generate};
