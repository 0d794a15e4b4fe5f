#include "core/generate.h"

#include "core/cpu/words.h"
#include "core/fp_mode.h"

#include <stdalign.h>
#include <string.h>

enum {
    VECTOR_TILE_ELEMENTS = 32768, /* so that raw components stay in L2 */
    SHORT_ROW_BYTES = 32,
    ALIGNING_BYTES = 32768 /* from here, aligned stores repay one more tile */
};

static size_t tile_lanes(const rd_plan *plan, const rd_cpu_kernels *kernels)
{
    if (kernels->sampler->kind != RD_VECTOR || plan->dims <= VECTOR_TILE_ELEMENTS / RD_TILE_LANES)
        return RD_TILE_LANES;
    return rd_round_up(VECTOR_TILE_ELEMENTS / plan->dims + 1, RD_FOLD_LANES);
}

/* A first tile of this many lanes, if not 0, keeps later stores from straddling cache lines. */
static size_t lanes_before_line(const rd_plan *plan, const rd_cpu_kernels *kernels, uint64_t count,
                                const unsigned char *out)
{
    if (kernels->sampler->kind != RD_DIRECT || count * plan->value_bytes < ALIGNING_BYTES)
        return 0;
    return -(uintptr_t)out % RD_LINE_BYTES / kernels->sampler->lane_bytes;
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

/* Samples a tile of quads and writes the values that the patch wants. */
static randd_status emit(const rd_plan *plan, const rd_cpu_kernels *kernels, const rd_patch *patch,
                         rd_plane *planes, unsigned char *out, rd_error *error)
{
    size_t lanes = patch->rows * patch->quads;
    if (kernels->sampler->kind == RD_VECTOR)
        return rd_tile_sample_vectors(kernels, plan, planes, lanes, out, error);

    bool whole = rd_patch_is_whole(plan, patch);
    bool aligned = ((uintptr_t)out & (rd_dtype_bytes(plan->dtype) - 1)) == 0;
    if (whole && aligned && lanes == rd_round_up(lanes, kernels->step)) {
        rd_tile_sample(kernels, 0, planes, lanes, out);
        return RANDD_OK;
    }
    alignas(64) unsigned char tile[RD_TILE_LANES * RD_MAX_QUAD_BYTES];
    rd_tile_sample(kernels, 0, planes, lanes, tile);
    size_t row_bytes = patch->values * plan->value_bytes;
    size_t pitch = patch->quads * kernels->sampler->lane_bytes;
    if (whole)
        memcpy(out, tile, patch->rows * row_bytes);
    else
        pack_rows(out, tile + patch->skip * plan->value_bytes, patch->rows, row_bytes, pitch);
    return RANDD_OK;
}

static RD_NOINLINE randd_status generate(const rd_plan *plan, rd_isa isa, uint64_t first,
                                         uint64_t count, unsigned char *out, rd_error *error)
{
    alignas(64) rd_plane planes[RD_TILE_PLANES];
    rd_cpu_kernels kernels = rd_cpu_kernels_for(plan, isa);
    size_t lanes = tile_lanes(plan, &kernels);
    size_t lead = lanes_before_line(plan, &kernels, count, out);
    rd_word_cache cache = {0};
    while (count) {
        rd_patch patch = rd_patch_at(plan, first, count, lead ? lead : lanes);
        lead = 0;
        uint64_t done = patch.rows * patch.values;
        rd_words_fill(plan, &kernels, &patch, &cache, planes,
                      (rd_destination){out, done * plan->value_bytes});
        randd_status status = emit(plan, &kernels, &patch, planes, out, error);
        if (status != RANDD_OK)
            return status;
        first += done;
        count -= done;
        out += done * plan->value_bytes;
    }
    return RANDD_OK;
}

static RD_NOINLINE randd_status generate_from_words(const rd_plan *plan, rd_isa isa,
                                                    const uint32_t *words, size_t draws,
                                                    unsigned char *out, rd_error *error)
{
    alignas(64) rd_plane planes[RD_TILE_PLANES];
    rd_cpu_kernels kernels = rd_cpu_kernels_for(plan, isa);
    size_t tile_draws = tile_lanes(plan, &kernels) * RD_DRAWS_PER_QUAD(plan->words_per_draw);
    while (draws) {
        size_t taken = draws < tile_draws ? draws : tile_draws;
        size_t word_count = taken * plan->words_per_draw;
        rd_patch patch = {
            .rows = 1, .quads = (word_count + 3) / 4, .values = taken * plan->values_per_draw};
        for (size_t i = 0; i < 4 * patch.quads; i++)
            planes[i % 4][i / 4] = i < word_count ? words[i] : 0;
        rd_tile_pad(planes, patch.quads, kernels.step);
        randd_status status = emit(plan, &kernels, &patch, planes, out, error);
        if (status != RANDD_OK)
            return status;
        words += word_count;
        draws -= taken;
        out += patch.values * plan->value_bytes;
    }
    return RANDD_OK;
}

randd_status rd_generate(const rd_plan *plan, rd_isa isa, uint64_t first, uint64_t count, void *out,
                         rd_error *error)
{
    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = generate(plan, isa, first, count, out, error);
    rd_fp_mode_leave(&mode);
    return status;
}

randd_status rd_generate_from_words(const rd_plan *plan, rd_isa isa, const uint32_t *words,
                                    size_t draws, void *out, rd_error *error)
{
    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = generate_from_words(plan, isa, words, draws, out, error);
    rd_fp_mode_leave(&mode);
    return status;
}

void rd_generate_warm_up(void)
{
    rd_xorwow_jumps();
    rd_mrg_jumps();
}
