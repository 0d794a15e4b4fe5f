#include "core/cpu/words.h"

#include <string.h>

static void philox_blocks(uint64_t seed, const rd_cpu_kernels *kernels, const rd_patch *patch,
                          uint64_t block, rd_planes planes, rd_destination destination)
{
    if (patch->rows == 1 && block >> 32 == (block + patch->quads - 1) >> 32) {
        kernels->philox->sequence(seed, patch->stream, block, patch->quads, planes, destination);
        return;
    }
    size_t lanes = patch->rows * patch->quads;
    kernels->philox->count_rows(patch->stream, block, (uint32_t)patch->quads, lanes, planes);
    kernels->philox->encrypt(planes, (uint32_t)seed, (uint32_t)(seed >> 32), lanes, planes);
}

static void philox_words(uint64_t seed, const rd_cpu_kernels *kernels, const rd_patch *patch,
                         rd_planes planes, rd_destination destination)
{
    size_t shift = patch->word % 4;
    if (shift == 0) {
        philox_blocks(seed, kernels, patch, patch->word / 4, planes, destination);
        return;
    }
    /* Each quad straddles two blocks. */
    rd_planes blocks = rd_planes_from(planes, 4);
    size_t bytes = rd_round_up(patch->rows * patch->quads, kernels->step) * sizeof(uint32_t);
    philox_blocks(seed, kernels, patch, patch->word / 4, blocks, destination);
    for (size_t word = shift; word < 4; word++)
        memcpy(rd_plane(planes, word - shift), rd_plane(blocks, word), bytes);
    philox_blocks(seed, kernels, patch, patch->word / 4 + 1, blocks, (rd_destination){0});
    for (size_t word = 0; word < shift; word++)
        memcpy(rd_plane(planes, 4 - shift + word), rd_plane(blocks, word), bytes);
}

static bool is_at(const rd_engine_place *place, uint64_t stream, uint64_t word)
{
    return place->known && place->stream == stream && place->word == word;
}

/* Brings cache->end to this word. */
static void seek(const rd_plan *plan, rd_word_cache *cache, uint64_t stream, uint64_t word)
{
    if (is_at(&cache->end, stream, word))
        return;
    rd_engine_place *start = &cache->row_start;
    bool is_next_row = stream > 0 && is_at(start, stream - 1, word);
    if (plan->engine->id == RD_XORWOW) {
        if (is_next_row)
            rd_xorwow_next_stream(&start->state.xorwow);
        else
            start->state.xorwow = rd_xorwow_at(plan->seed, stream, word);
    } else if (is_next_row) {
        rd_mrg_next_stream(&start->state.mrg);
    } else {
        start->state.mrg = rd_mrg_at(plan->seed, stream, word);
    }
    start->known = true;
    start->stream = stream;
    start->word = word;
    cache->end = *start;
}

static rd_xorwow xorwow_quads(rd_xorwow state, size_t lane, size_t end, rd_planes planes)
{
    for (; lane < end; lane++)
        for (int word = 0; word < 4; word++)
            rd_plane(planes, word)[lane] = rd_xorwow_next(&state);
    return state;
}

static rd_mrg mrg_quads(rd_mrg state, size_t lane, size_t end, rd_planes planes)
{
    for (; lane < end; lane++)
        for (int word = 0; word < 4; word++)
            rd_plane(planes, word)[lane] = rd_mrg_next(&state);
    return state;
}

void rd_words_fill(const rd_plan *plan, const rd_cpu_kernels *kernels, const rd_patch *patch,
                   rd_word_cache *cache, rd_planes planes, rd_destination destination)
{
    if (plan->engine->id == RD_PHILOX) {
        philox_words(plan->seed, kernels, patch, planes, destination);
        return;
    }
    rd_engine_place *place = &cache->end;
    for (uint64_t row = 0; row < patch->rows; row++) {
        seek(plan, cache, patch->stream + row, patch->word);
        size_t lane = row * patch->quads, end = lane + patch->quads;
        if (plan->engine->id == RD_XORWOW)
            place->state.xorwow = xorwow_quads(place->state.xorwow, lane, end, planes);
        else
            place->state.mrg = mrg_quads(place->state.mrg, lane, end, planes);
        place->word += 4 * patch->quads;
    }
    rd_tile_pad(planes, patch->rows * patch->quads, kernels->step);
}
