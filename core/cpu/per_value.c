/* A tile's quads are spread out to a lane for each value. The lanes are then packed by variant, as
 * rejected ones are packed for each further attempt. */
#include "core/cpu/per_value.h"

#include "core/cpu/trim.h"
#include "core/cpu/words.h"
#include "core/fp_mode.h"

#include <stdalign.h>
#include <sys/param.h>

enum {
    CHECK_LANES = 128
};

typedef rd_value_tile tile;

/* A parameter with no elements takes its planes from shared, unless that is NULL. */
static rd_lane_arguments carve_arguments(rd_carver *memory, const rd_plan *plan, size_t lanes,
                                         const rd_lane_arguments *shared)
{
    rd_lane_arguments made = shared ? *shared : (rd_lane_arguments){0};
    const rd_parameter *parameters = plan->distribution->parameters;
    for (size_t i = 0; parameters[i].name; i++) {
        if (shared && !plan->elements[i].dtype)
            continue;
        made.reals[i] = rd_carve(memory, lanes * sizeof(double));
        if (parameters[i].type != RD_REAL)
            made.integers[i] = rd_carve(memory, lanes * sizeof(uint64_t));
    }
    return made;
}

static void set_lanes(const rd_lane_arguments *arguments, size_t i, rd_argument to, size_t first,
                      size_t end)
{
    for (size_t lane = first; lane < end; lane++)
        arguments->reals[i][lane] = to.real;
    for (size_t lane = first; arguments->integers[i] && lane < end; lane++)
        arguments->integers[i][lane] = to.integer;
}

/* Spare lanes too get numbers, so that no loop reads what was never written. */
static void start_arguments(const rd_lane_arguments *arguments, const rd_plan *plan, size_t lanes)
{
    for (size_t i = 0; plan->distribution->parameters[i].name; i++)
        set_lanes(arguments, i, plan->arguments[i], 0, lanes);
}

/* Gives the arguments of these values: in the planes of room, or where they lie if that will do. */
static rd_lane_arguments load_arguments(const rd_cpu_kernels *kernels,
                                        const rd_lane_arguments *room, uint64_t position,
                                        size_t lanes)
{
    const rd_plan *plan = kernels->plan;
    size_t first = position - plan->held.first;
    rd_lane_arguments loaded = *room;
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        rd_elements from = plan->elements[i];
        if (from.dtype == RD_F64 && !room->integers[i] &&
            rd_round_up(lanes, kernels->step) <= from.length - first)
            loaded.reals[i] = (double *)from.data + first;
        else if (from.dtype)
            kernels->steps->load(from, first, lanes, room->reals[i], room->integers[i]);
    }
    return loaded;
}

static void choose(const rd_cpu_kernels *kernels, const rd_lane_arguments *arguments, size_t lanes,
                   uint32_t *variants)
{
    const rd_plan *plan = kernels->plan;
    kernels->loops->per_value->choose[rd_width_of(plan->dtype)](
        arguments, rd_dtype_sampled(plan->dtype), plan->engine->coarse, lanes, variants);
}

/* ---- Checking ---- */

static RD_NOINLINE randd_status check(const rd_cpu_kernels *kernels, rd_error *error)
{
    const rd_plan *plan = kernels->plan;
    alignas(RD_LINE_BYTES) uint64_t planes[2 * RD_MAX_PARAMETERS][CHECK_LANES];
    alignas(RD_LINE_BYTES) uint32_t variants[CHECK_LANES];
    rd_ends ends[CHECK_LANES];
    const rd_lane_arguments room =
        carve_arguments(&(rd_carver){(unsigned char *)planes, 0}, plan, CHECK_LANES, NULL);
    start_arguments(&room, plan, rd_round_up(MIN(plan->held.count, CHECK_LANES), RD_FOLD_LANES));
    for (uint64_t done = 0; done < plan->held.count; done += CHECK_LANES) {
        size_t lanes = MIN(plan->held.count - done, CHECK_LANES);
        const rd_lane_arguments arguments =
            load_arguments(kernels, &room, plan->held.first + done, lanes);
        choose(kernels, &arguments, lanes, variants);
        if (rd_dtype_is_narrow(plan->dtype))
            kernels->loops->per_value->fit(&arguments, plan->dtype, lanes, ends, variants);
        uint32_t refused = 0;
        for (size_t lane = 0; lane < lanes; lane++)
            refused |= variants[lane] == RD_NO_VARIANT;
        for (size_t lane = 0; refused && lane < lanes; lane++)
            if (rd_plan_check_value(plan, plan->held.first + done + lane, error) != RANDD_OK)
                return error->status;
    }
    return RANDD_OK;
}

randd_status rd_check_elements(const rd_plan *plan, rd_isa isa, rd_error *error)
{
    rd_cpu_kernels kernels;
    rd_cpu_kernels_init(&kernels, plan, isa);
    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = check(&kernels, error);
    rd_fp_mode_leave(&mode);
    return status;
}

/* ---- Making values ---- */

static size_t lay_out(tile *self, unsigned char *start)
{
    const rd_plan *plan = self->kernels.plan;
    rd_carver memory = {start, 0};
    const size_t lanes = self->lanes, plane = lanes * sizeof(uint32_t);
    uint32_t per_quad = rd_plan_values_per_quad(plan);
    self->all.words = rd_carve_planes(&memory, MAX(8, self->max_words), lanes);
    self->quads = per_quad == 1 ? self->all.words : rd_carve_planes(&memory, 8, lanes / per_quad);
    self->packed.words = rd_carve_planes(&memory, 4 + self->max_words, lanes);
    self->all.arguments = carve_arguments(&memory, plan, lanes, NULL);
    self->packed.arguments = carve_arguments(&memory, plan, lanes, &self->all.arguments);
    self->spread = rd_carve(&memory, plane);
    self->alternate = rd_carve(&memory, plane);
    self->slots = rd_carve(&memory, plane);
    self->packed.slots = self->packed_slots = rd_carve(&memory, plane);
    self->chosen = rd_carve(&memory, plane);
    self->rejected = rd_carve(&memory, plane);
    self->pending = rd_carve(&memory, lanes * sizeof *self->pending);
    self->values = rd_carve(&memory, 2 * plane);
    self->packed_values = rd_carve(&memory, 2 * plane);
    self->ends = rd_carve(&memory, lanes * sizeof *self->ends);
    return memory.used;
}

static void describe(tile *self, const rd_plan *plan, rd_isa isa, uint64_t count)
{
    rd_cpu_kernels_init(&self->kernels, plan, isa);
    const rd_variant first = *self->kernels.variant;
    uint32_t per_quad = rd_plan_values_per_quad(plan);
    self->lanes = per_quad * rd_round_up(MIN(rd_max_quads(plan, count), RD_TILE_LANES / per_quad),
                                         RD_FOLD_LANES);
    self->draw_words = first.box_muller ? 2 : plan->words_per_draw;
    self->max_words = self->variants = 0;
    for (uint32_t i = 0; i < RD_MAX_VARIANTS; i++) {
        rd_variant variant = plan->distribution->variants[i];
        if (rd_variants_compete(variant, first) &&
            rd_sampler_dtype(plan->distribution, i, rd_width_of(plan->dtype))) {
            self->variants |= 1U << i;
            self->max_words = MAX(self->max_words, variant.words);
        }
    }
}

/* Gives each value that the rectangle wants the words of its draw, and its slot there. */
static void spread_words(tile *self, const rd_rectangle *rectangle)
{
    const rd_plan *plan = self->kernels.plan;
    const rd_variant *variant = self->kernels.variant;
    uint32_t per_quad = rd_plan_values_per_quad(plan);
    size_t quads = rectangle->rows * rectangle->quads;
    bool whole = rd_rectangle_is_whole(plan, rectangle);
    if (variant->box_muller)
        self->kernels.steps->stage(self->quads, variant->words, quads);
    for (uint32_t word = 0; per_quad > 1 && word < self->draw_words; word++) {
        const uint32_t *from[4];
        for (uint32_t value = 0; value < per_quad; value++)
            from[value] = rd_plane(self->quads, (value * 4 / per_quad & -self->draw_words) + word);
        uint32_t *plane = rd_plane(self->all.words, word);
        self->kernels.steps->interleave(from, per_quad, quads, whole ? plane : self->spread);
        if (!whole)
            rd_trim_rows(plan, rectangle, sizeof *plane, self->spread, plane);
    }
    self->all.slots = whole ? self->alternate : self->slots;
    if (!whole && plan->values_per_draw == 2)
        rd_trim_rows(plan, rectangle, sizeof *self->slots, self->alternate, self->slots);
}

/* For words and for arguments, whose types may not alias. */
#define GATHER(to, from, list, count)             \
    for (size_t lane = 0; lane < (count); lane++) \
    (to)[lane] = (from)[(list)[lane]]

static void pack(const tile *self, size_t count)
{
    const rd_plan *plan = self->kernels.plan;
    const uint16_t *pending = self->pending;
    const rd_lane_arguments *from = &self->all.arguments, *to = &self->packed.arguments;
    for (uint32_t word = 0; word < self->draw_words; word++)
        GATHER(rd_plane(self->packed.words, word), rd_plane(self->all.words, word), pending, count);
    if (plan->values_per_draw == 2)
        GATHER(self->packed_slots, self->all.slots, pending, count);
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        if (plan->elements[i].dtype)
            GATHER(to->reals[i], from->reals[i], pending, count);
        if (plan->elements[i].dtype && to->integers[i])
            GATHER(to->integers[i], from->integers[i], pending, count);
    }
}

static void run_attempt(const tile *self, uint32_t index, rd_value_lanes in, uint32_t attempt,
                        size_t lanes, void *out)
{
    const rd_plan *plan = self->kernels.plan;
    in.words = rd_attempt_words(self->kernels.philox, plan->distribution->variants[index], in.words,
                                in.words, 0, attempt, lanes);
    self->kernels.loops->per_value->run[index][rd_width_of(plan->dtype)](&in, lanes, out,
                                                                         self->rejected);
}

RD_INLINE size_t unpack(const tile *self, size_t bytes, size_t count, unsigned char *out)
{
    uint16_t *pending = self->pending;
    const unsigned char *values = self->packed_values;
    const uint32_t *rejected = self->rejected;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t lane = pending[kept] = pending[i];
        memcpy(out + lane * bytes, values + i * bytes, bytes);
        kept += rejected[i];
    }
    return kept;
}

/* Finishes the count pending lanes, which have this variant, from this attempt on. */
static void sample_pending(const tile *self, uint32_t index, uint32_t attempt, size_t count,
                           unsigned char *out)
{
    const rd_plan *plan = self->kernels.plan;
    const rd_dtype dtype = rd_dtype_sampled(plan->dtype);
    uint32_t attempts = plan->distribution->variants[index].kind == RD_DIRECT ? 1 : RD_MAX_ATTEMPTS;
    for (; count && attempt < attempts; attempt++) {
        pack(self, count);
        run_attempt(self, index, self->packed, attempt, count, self->packed_values);
        count = rd_width_of(dtype) ? unpack(self, 8, count, out) : unpack(self, 4, count, out);
    }
    for (size_t i = 0; i < count; i++)
        rd_store(dtype, self->kernels.loops->per_value->settle(&self->all, dtype, self->pending[i]),
                 1, out + self->pending[i] * rd_dtype_bytes(dtype));
}

static size_t list_variant(const tile *self, uint32_t index, size_t lanes)
{
    uint16_t *pending = self->pending;
    const uint32_t *chosen = self->chosen;
    size_t count = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        pending[count] = (uint16_t)lane;
        count += chosen[lane] == index;
    }
    return count;
}

static uint32_t count_variant(const tile *self, uint32_t index, size_t lanes)
{
    const uint32_t *chosen = self->chosen;
    uint32_t count = 0;
    for (size_t lane = 0; lane < lanes; lane++)
        count += chosen[lane] == index;
    return count;
}

/* Runs this variant in every lane, which is cheaper than packing if nearly all have it. */
static void sample_in_place(const tile *self, uint32_t index, bool has_others, size_t lanes,
                            unsigned char *out)
{
    uint32_t *rejected = self->rejected;
    const uint32_t *chosen = self->chosen;
    run_attempt(self, index, self->all, 0, lanes, out);
    for (size_t lane = 0; has_others && lane < lanes; lane++)
        rejected[lane] &= chosen[lane] == index;
    sample_pending(self, index, 1, rd_list_lanes(rejected, lanes, self->pending), out);
}

void rd_value_tile_sample(const tile *self, size_t lanes, unsigned char *out)
{
    uint32_t commonest = self->kernels.plan->choice.variant, counts[RD_MAX_VARIANTS] = {0};
    if (self->variants == 1U << commonest) {
        sample_in_place(self, commonest, false, lanes, out);
        return;
    }
    choose(&self->kernels, &self->all.arguments, lanes, self->chosen);
    for (uint32_t index = 0; index < RD_MAX_VARIANTS; index++) {
        counts[index] = self->variants >> index & 1 ? count_variant(self, index, lanes) : 0;
        commonest = counts[index] > counts[commonest] ? index : commonest;
    }
    if (counts[commonest] > lanes * 3 / 4) {
        sample_in_place(self, commonest, counts[commonest] < lanes, lanes, out);
        counts[commonest] = 0;
    }
    for (uint32_t index = 0; index < RD_MAX_VARIANTS; index++)
        if (counts[index])
            sample_pending(self, index, 0, list_variant(self, index, lanes), out);
}

static void emit(const tile *self, size_t lanes, unsigned char *out)
{
    const rd_cpu_kernels *kernels = &self->kernels;
    const rd_plan *plan = kernels->plan;
    const rd_dtype_info *dtype = &rd_dtypes[plan->dtype];
    if (!dtype->made_from && (uintptr_t)out % dtype->bytes == 0 && lanes % kernels->step == 0) {
        rd_value_tile_sample(self, lanes, out);
        return;
    }
    rd_value_tile_sample(self, lanes, self->values);
    if (!dtype->made_from) {
        memcpy(out, self->values, lanes * dtype->bytes);
        return;
    }
    if (dtype->kind == 'f') {
        kernels->loops->per_value->fit(&self->all.arguments, plan->dtype, lanes, self->ends,
                                       self->chosen);
        kernels->steps->keep_within(self->ends, lanes, (uint32_t *)self->values);
    }
    kernels->steps->narrow(plan->dtype, (rd_ends){-INFINITY, INFINITY}, (uint32_t *)self->values,
                           lanes, out);
}

static RD_NOINLINE void generate(tile *self, rd_range range, unsigned char *out)
{
    const rd_plan *plan = self->kernels.plan;
    rd_word_cache cache = {0};
    const rd_lane_arguments room = self->all.arguments;
    start_arguments(&room, plan, self->lanes);
    for (size_t lane = 0; lane < self->lanes; lane++)
        self->alternate[lane] = lane % 2;
    while (range.count) {
        rd_rectangle rectangle = rd_rectangle_at(plan, range.first, range.count, self->quads.pitch);
        size_t lanes = rectangle.rows * rectangle.values;
        rd_words_fill(plan, &self->kernels, &rectangle, &cache, self->quads,
                      (rd_destination){out, lanes * plan->value_bytes});
        spread_words(self, &rectangle);
        self->all.arguments = load_arguments(&self->kernels, &room, range.first, lanes);
        emit(self, lanes, out);
        range = (rd_range){range.first + lanes, range.count - lanes};
        out += lanes * plan->value_bytes;
    }
}

bool rd_value_tile_open(tile *self, const rd_plan *plan, rd_isa isa, uint64_t count, void *scratch,
                        size_t scratch_bytes)
{
    describe(self, plan, isa, count);
    size_t bytes = lay_out(self, NULL);
    unsigned char *memory = rd_tile_memory_of(bytes, scratch, scratch_bytes, &self->allocation);
    /* The loops read spare lanes. */
    if (memory)
        lay_out(self, memset(memory, 0, bytes));
    return memory;
}

randd_status rd_generate_per_value(void *scratch, size_t scratch_bytes, const rd_plan *plan,
                                   rd_isa isa, rd_range range, void *out, rd_error *error)
{
    tile self;
    if (!rd_value_tile_open(&self, plan, isa, range.count, scratch, scratch_bytes))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_fp_mode mode = rd_fp_mode_enter();
    generate(&self, range, out);
    rd_fp_mode_leave(&mode);
    free(self.allocation);
    return RANDD_OK;
}
