#include "core/cpu/words.h"

#include <string.h>

static void philox_blocks(uint64_t seed, const rd_cpu_kernels *kernels,
                          const rd_rectangle *rectangle, uint64_t block, rd_planes planes,
                          rd_destination destination)
{
    if (rectangle->rows == 1 && block >> 32 == (block + rectangle->quads - 1) >> 32) {
        kernels->philox->sequence(seed, rectangle->stream, block, rectangle->quads, planes,
                                  destination);
        return;
    }
    size_t lanes = rectangle->rows * rectangle->quads;
    kernels->philox->count_rows(rectangle->stream, block, (uint32_t)rectangle->quads, lanes,
                                planes);
    kernels->philox->encrypt(planes, (uint32_t)seed, (uint32_t)(seed >> 32), lanes, planes);
}

static void philox_words(uint64_t seed, const rd_cpu_kernels *kernels,
                         const rd_rectangle *rectangle, rd_planes planes,
                         rd_destination destination)
{
    size_t shift = rectangle->word % 4;
    if (shift == 0) {
        philox_blocks(seed, kernels, rectangle, rectangle->word / 4, planes, destination);
        return;
    }
    /* Each quad straddles two blocks. */
    rd_planes blocks = rd_planes_from(planes, 4);
    size_t bytes =
        rd_round_up(rectangle->rows * rectangle->quads, kernels->step) * sizeof(uint32_t);
    philox_blocks(seed, kernels, rectangle, rectangle->word / 4, blocks, destination);
    for (size_t word = shift; word < 4; word++)
        memcpy(rd_plane(planes, word - shift), rd_plane(blocks, word), bytes);
    philox_blocks(seed, kernels, rectangle, rectangle->word / 4 + 1, blocks, (rd_destination){0});
    for (size_t word = 0; word < shift; word++)
        memcpy(rd_plane(planes, 4 - shift + word), rd_plane(blocks, word), bytes);
}

static bool is_at(const rd_serial_position *position, uint64_t stream, uint64_t word)
{
    return position->known && position->stream == stream && position->word == word;
}

/* Brings cache->end to this word. */
static void seek(const rd_plan *plan, rd_word_cache *cache, uint64_t stream, uint64_t word)
{
    if (is_at(&cache->end, stream, word))
        return;
    rd_serial_position *start = &cache->row_start;
    if (stream > 0 && is_at(start, stream - 1, word))
        plan->engine->serial->next_stream(&start->state);
    else
        plan->engine->serial->seek(&start->state, plan->seed, stream, word);
    start->known = true;
    start->stream = stream;
    start->word = word;
    cache->end = *start;
}

void rd_words_fill(const rd_plan *plan, const rd_cpu_kernels *kernels,
                   const rd_rectangle *rectangle, rd_word_cache *cache, rd_planes planes,
                   rd_destination destination)
{
    if (plan->engine->id == RD_PHILOX) {
        philox_words(plan->seed, kernels, rectangle, planes, destination);
        return;
    }
    for (uint64_t row = 0; row < rectangle->rows; row++) {
        seek(plan, cache, rectangle->stream + row, rectangle->word);
        plan->engine->serial->read_quads(&cache->end.state, rectangle->quads,
                                         planes.words + row * rectangle->quads, planes.pitch);
        cache->end.word += 4 * rectangle->quads;
    }
    rd_tile_pad(planes, rectangle->rows * rectangle->quads, kernels->step);
}
