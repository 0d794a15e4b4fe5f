#include "core/cpu/generate.h"

#include "core/cpu/joint.h"
#include "core/cpu/per_value.h"
#include "core/cpu/trim.h"
#include "core/cpu/words.h"
#include "core/fp_mode.h"

#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

enum {
    STACK_SCRATCH_BYTES = 16384, /* a full tile of most direct samplers */
    ALIGNING_BYTES = 32768       /* from here, aligned stores repay one more tile */
};

_Static_assert(STACK_SCRATCH_BYTES >= 112 * RD_MAX_LANE_BYTES &&
                   sizeof(rd_scratch) >= RD_TILE_LANES * RD_MAX_LANE_BYTES + 16384 * sizeof(double),
               "generate.h promises that these tiles need no allocation");

/* A first tile of this many lanes, if not 0, keeps later stores from straddling cache lines. */
static size_t lanes_before_line(const rd_plan *plan, const rd_cpu_kernels *kernels, uint64_t count,
                                const unsigned char *out)
{
    if (kernels->variant->kind != RD_DIRECT || count * plan->value_bytes < ALIGNING_BYTES ||
        rd_dtype_is_narrow(plan->dtype))
        return 0;
    return -(uintptr_t)out % RD_LINE_BYTES / kernels->lane_bytes;
}

static void emit_vectors(const rd_plan *plan, const rd_tile *tile, size_t lanes, unsigned char *out)
{
    bool narrow = rd_dtype_is_narrow(plan->dtype);
    rd_tile_sample_vectors(tile, lanes, narrow ? tile->wide : out);
    if (narrow)
        tile->kernels.steps->narrow(plan->dtype, plan->ends, (const uint32_t *)tile->wide,
                                    lanes * plan->dims, out);
}

/* Samples a tile of quads and writes the values that the rectangle wants. */
static void emit(const rd_plan *plan, const rd_tile *tile, const rd_rectangle *rectangle,
                 unsigned char *out)
{
    size_t lanes = rectangle->rows * rectangle->quads;
    if (tile->kernels.variant->kind == RD_VECTOR) {
        emit_vectors(plan, tile, lanes, out);
        return;
    }
    bool whole = rd_rectangle_is_whole(plan, rectangle), narrow = rd_dtype_is_narrow(plan->dtype);
    bool aligned = ((uintptr_t)out & (rd_dtype_bytes(plan->dtype) - 1)) == 0;
    if (whole && aligned && !narrow && lanes == rd_round_up(lanes, tile->kernels.step)) {
        rd_tile_sample(tile, 0, lanes, out);
        return;
    }
    unsigned char *values = tile->values;
    rd_tile_sample(tile, 0, lanes, values);
    if (narrow) {
        /* The words are spent. */
        values = whole ? out : (unsigned char *)tile->planes.words;
        tile->kernels.steps->narrow(plan->dtype, plan->ends, (const uint32_t *)tile->values,
                                    lanes * tile->kernels.lane_bytes / sizeof(uint32_t), values);
    }
    if (values != out)
        rd_trim_rows(plan, rectangle, plan->value_bytes, values, out);
}

static RD_NOINLINE void generate(const rd_plan *plan, const rd_tile *tile, uint64_t first,
                                 uint64_t count, unsigned char *out)
{
    size_t lead = lanes_before_line(plan, &tile->kernels, count, out);
    rd_word_cache cache = {0};
    while (count) {
        rd_rectangle rectangle =
            rd_rectangle_at(plan, first, count, lead ? lead : tile->planes.pitch);
        lead = 0;
        uint64_t done = rectangle.rows * rectangle.values;
        rd_words_fill(plan, &tile->kernels, &rectangle, &cache, tile->planes,
                      (rd_destination){out, done * plan->value_bytes});
        emit(plan, tile, &rectangle, out);
        first += done;
        count -= done;
        out += done * plan->value_bytes;
    }
}

static RD_NOINLINE void generate_from_words(const rd_plan *plan, const rd_tile *tile,
                                            const uint32_t *words, size_t draws, unsigned char *out)
{
    size_t tile_draws = tile->planes.pitch * rd_draws_per_quad(*tile->kernels.variant);
    while (draws) {
        size_t taken = draws < tile_draws ? draws : tile_draws;
        size_t word_count = taken * plan->words_per_draw;
        rd_rectangle rectangle = {
            .rows = 1, .quads = (word_count + 3) / 4, .values = taken * plan->values_per_draw};
        for (size_t lane = 0; lane < rectangle.quads; lane++)
            for (size_t word = 0, i = 4 * lane; word < 4; word++, i++)
                rd_plane(tile->planes, word)[lane] = i < word_count ? words[i] : 0;
        rd_tile_pad(tile->planes, rectangle.quads, tile->kernels.step);
        emit(plan, tile, &rectangle, out);
        words += word_count;
        draws -= taken;
        out += rectangle.values * plan->value_bytes;
    }
}

static randd_status check_ids(const rd_plan *plan, rd_error *error)
{
    rd_range held = rd_plan_ids_of(plan, plan->held);
    uint64_t last = plan->engine->last_stream - plan->stream;
    for (uint64_t i = 0; last != UINT64_MAX && i < held.count; i++)
        if (plan->layout.ids[i] > last)
            return rd_fail(
                error, RANDD_ERR_INVALID,
                "stream_ids[%" PRIu64 "]=%" PRIu64 " is out of range: added to stream %" PRIu64
                " of %s, an id is 0 to %" PRIu64,
                held.first + i, plan->layout.ids[i], plan->stream, plan->engine->name, last);
    return RANDD_OK;
}

randd_status rd_check_arrays(const rd_plan *plan, rd_isa isa, rd_error *error)
{
    if (check_ids(plan, error) != RANDD_OK)
        return error->status;
    return plan->per_value ? rd_check_elements(plan, isa, error) : RANDD_OK;
}

randd_status rd_generate_in(void *scratch, size_t scratch_bytes, const rd_plan *plan, rd_isa isa,
                            uint64_t first, uint64_t count, void *out, rd_error *error)
{
    if (plan->per_value)
        return rd_generate_per_value(scratch, scratch_bytes, plan, isa, (rd_range){first, count},
                                     out, error);
    if (rd_plan_is_joint(plan))
        return rd_generate_joint(scratch, scratch_bytes, plan, isa, (rd_range){first, count}, out,
                                 error);
    rd_tile tile;
    randd_status status =
        rd_tile_open(&tile, plan, isa, rd_max_quads(plan, count), scratch, scratch_bytes, error);
    if (status != RANDD_OK)
        return status;
    rd_fp_mode mode = rd_fp_mode_enter();
    generate(plan, &tile, first, count, out);
    rd_fp_mode_leave(&mode);
    rd_tile_close(&tile);
    return RANDD_OK;
}

randd_status rd_generate(const rd_plan *plan, rd_isa isa, uint64_t first, uint64_t count, void *out,
                         rd_error *error)
{
    alignas(RD_LINE_BYTES) unsigned char scratch[STACK_SCRATCH_BYTES];
    return rd_generate_in(scratch, sizeof scratch, plan, isa, first, count, out, error);
}

randd_status rd_generate_from_words(const rd_plan *plan, rd_isa isa, const uint32_t *words,
                                    size_t draws, void *out, rd_error *error)
{
    alignas(RD_LINE_BYTES) unsigned char scratch[STACK_SCRATCH_BYTES];
    rd_tile tile;
    randd_status status = rd_tile_open(&tile, plan, isa, (draws * plan->words_per_draw + 3) / 4,
                                       scratch, sizeof scratch, error);
    if (status != RANDD_OK)
        return status;
    rd_fp_mode mode = rd_fp_mode_enter();
    generate_from_words(plan, &tile, words, draws, out);
    rd_fp_mode_leave(&mode);
    rd_tile_close(&tile);
    return RANDD_OK;
}
