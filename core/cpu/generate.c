#include "core/cpu/generate.h"

#include "core/cpu/words.h"
#include "core/fp_mode.h"

#include <stdalign.h>
#include <string.h>

enum {
    STACK_SCRATCH_BYTES = 16384, /* a full tile of most direct samplers */
    SHORT_ROW_BYTES = 32,
    ALIGNING_BYTES = 32768 /* from here, aligned stores repay one more tile */
};

_Static_assert(STACK_SCRATCH_BYTES >= 112 * RD_MAX_LANE_BYTES &&
                   sizeof(rd_scratch) >= RD_TILE_LANES * RD_MAX_LANE_BYTES + 16384 * sizeof(double),
               "generate.h promises that these tiles need no allocation");

/* A bound. A row can start and end inside a quad. */
static uint64_t max_quads(const rd_plan *plan, uint64_t count)
{
    if (plan->streams > 1 || count <= RD_FOLD_LANES)
        return count;
    return (count - 2) / rd_plan_values_per_quad(plan) + 2;
}

/* A first tile of this many lanes, if not 0, keeps later stores from straddling cache lines. */
static size_t lanes_before_line(const rd_plan *plan, const rd_cpu_kernels *kernels, uint64_t count,
                                const unsigned char *out)
{
    if (kernels->variant->kind != RD_DIRECT || count * plan->value_bytes < ALIGNING_BYTES)
        return 0;
    return -(uintptr_t)out % RD_LINE_BYTES / kernels->lane_bytes;
}

static void pack_rows(unsigned char *out, const unsigned char *from, size_t rows, size_t row_bytes,
                      size_t pitch)
{
    size_t row = 0;
    /* A copy of fixed size needs no call, and later rows overwrite its excess. */
    if (row_bytes <= SHORT_ROW_BYTES)
        for (; (rows - row) * row_bytes >= SHORT_ROW_BYTES; row++)
            memcpy(out + row * row_bytes, from + row * pitch, SHORT_ROW_BYTES);
    for (; row < rows; row++)
        memcpy(out + row * row_bytes, from + row * pitch, row_bytes);
}

/* Samples a tile of quads and writes the values that the rectangle wants. */
static void emit(const rd_plan *plan, const rd_tile *tile, const rd_rectangle *rectangle,
                 unsigned char *out)
{
    size_t lanes = rectangle->rows * rectangle->quads;
    if (tile->kernels.variant->kind == RD_VECTOR) {
        rd_tile_sample_vectors(tile, lanes, out);
        return;
    }
    bool whole = rd_rectangle_is_whole(plan, rectangle);
    bool aligned = ((uintptr_t)out & (rd_dtype_bytes(plan->dtype) - 1)) == 0;
    if (whole && aligned && lanes == rd_round_up(lanes, tile->kernels.step)) {
        rd_tile_sample(tile, 0, lanes, out);
        return;
    }
    rd_tile_sample(tile, 0, lanes, tile->values);
    size_t row_bytes = rectangle->values * plan->value_bytes;
    size_t pitch = rectangle->quads * tile->kernels.lane_bytes;
    if (whole)
        memcpy(out, tile->values, rectangle->rows * row_bytes);
    else
        pack_rows(out, tile->values + rectangle->skip * plan->value_bytes, rectangle->rows,
                  row_bytes, pitch);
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

randd_status rd_generate_in(void *scratch, size_t scratch_bytes, const rd_plan *plan, rd_isa isa,
                            uint64_t first, uint64_t count, void *out, rd_error *error)
{
    rd_tile tile;
    randd_status status =
        rd_tile_open(&tile, plan, isa, max_quads(plan, count), scratch, scratch_bytes, error);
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
