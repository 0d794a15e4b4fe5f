#include "core/cpu/words.h"

#include <randd/sample/rng.h>
#include <string.h>

enum {
    LONG_ROW_QUADS = 48 /* from here, a row repays a call of its own */
};

static bool carries(uint64_t block, uint64_t quads)
{
    return block >> 32 != (block + quads - 1) >> 32;
}

static void count_box_rows(const rd_plan *plan, const rd_rectangle *rectangle, uint64_t later,
                           rd_planes out)
{
    for (size_t row = 0, lane = 0; row < rectangle->rows; row++) {
        rd_quad_place place = rd_rectangle_row(plan, rectangle, row);
        for (uint64_t quad = 0; quad < rectangle->quads; quad++, lane++) {
            rd_quad counter = rd_philox_counter(place.stream, place.word / 4 + later + quad);
            for (size_t word = 0; word < 4; word++)
                rd_plane(out, word)[lane] = counter.w[word];
        }
    }
}

/* For counters whose streams are the numbers of their rows. */
static void look_up_streams(const rd_plan *plan, const rd_rectangle *rectangle, rd_planes counters)
{
    const uint64_t *ids = plan->layout.ids + (rectangle->row - plan->layout.first_id);
    uint32_t *low = rd_plane(counters, 2), *high = rd_plane(counters, 3);
    for (size_t lane = 0; lane < rectangle->rows * rectangle->quads; lane++) {
        uint64_t stream = plan->stream + ids[low[lane]];
        low[lane] = (uint32_t)stream;
        high[lane] = (uint32_t)(stream >> 32);
    }
}

/* False, part of the way, if a row's counter would carry. */
static bool make_row_by_row(const rd_plan *plan, const rd_cpu_philox *philox,
                            const rd_rectangle *rectangle, uint64_t later, rd_planes planes,
                            rd_destination destination)
{
    destination.bytes /= rectangle->rows;
    for (size_t row = 0; row < rectangle->rows; row++) {
        rd_quad_place place = rd_rectangle_row(plan, rectangle, row);
        if (carries(place.word / 4 + later, rectangle->quads))
            return false;
        philox->sequence(plan->seed, place.stream, place.word / 4 + later, rectangle->quads, planes,
                         destination);
        planes.words += rectangle->quads;
        if (destination.start)
            destination.start += destination.bytes;
    }
    return true;
}

/* The block in which each quad starts or, if later is 1, the next. */
static void philox_blocks(const rd_plan *plan, const rd_cpu_kernels *kernels,
                          const rd_rectangle *rectangle, uint64_t later, rd_planes planes,
                          rd_destination destination)
{
    const uint32_t quads = (uint32_t)rectangle->quads;
    uint64_t block = rectangle->word / 4 + later;
    if (rectangle->rows == 1 && !carries(block, quads)) {
        kernels->philox->sequence(plan->seed, rectangle->stream, block, quads, planes, destination);
        return;
    }
    if (quads >= LONG_ROW_QUADS && quads % kernels->step == 0 &&
        make_row_by_row(plan, kernels->philox, rectangle, later, planes, destination))
        return;
    size_t lanes = rectangle->rows * quads;
    if (!rectangle->scattered) {
        kernels->philox->count_rows(rectangle->stream, block, quads, lanes, planes);
    } else if (plan->layout.step_count == 0) {
        kernels->philox->count_rows(0, block, quads, lanes, planes);
        look_up_streams(plan, rectangle, planes);
    } else {
        count_box_rows(plan, rectangle, later, planes);
        rd_tile_pad(planes, lanes, kernels->step);
    }
    kernels->philox->encrypt(planes, (uint32_t)plan->seed, (uint32_t)(plan->seed >> 32), lanes,
                             planes);
}

static void philox_words(const rd_plan *plan, const rd_cpu_kernels *kernels,
                         const rd_rectangle *rectangle, rd_planes planes,
                         rd_destination destination)
{
    size_t shift = rectangle->word % 4;
    if (shift == 0) {
        philox_blocks(plan, kernels, rectangle, 0, planes, destination);
        return;
    }
    /* Each quad straddles two blocks. */
    rd_planes blocks = rd_planes_from(planes, 4);
    size_t bytes =
        rd_round_up(rectangle->rows * rectangle->quads, kernels->step) * sizeof(uint32_t);
    philox_blocks(plan, kernels, rectangle, 0, blocks, destination);
    for (size_t word = shift; word < 4; word++)
        memcpy(rd_plane(planes, word - shift), rd_plane(blocks, word), bytes);
    philox_blocks(plan, kernels, rectangle, 1, blocks, (rd_destination){0});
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
    if (start->known && stream >= start->stream && word >= start->word)
        plan->engine->serial->advance(&start->state, stream - start->stream, word - start->word);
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
        philox_words(plan, kernels, rectangle, planes, destination);
        return;
    }
    for (uint64_t row = 0; row < rectangle->rows; row++) {
        rd_quad_place place = rd_rectangle_row(plan, rectangle, row);
        seek(plan, cache, place.stream, place.word);
        plan->engine->serial->read_quads(&cache->end.state, rectangle->quads,
                                         planes.words + row * rectangle->quads, planes.pitch);
        cache->end.word += 4 * rectangle->quads;
    }
    rd_tile_pad(planes, rectangle->rows * rectangle->quads, kernels->step);
}

rd_quad rd_words_at(const rd_plan *plan, rd_word_cache *cache, uint64_t stream, uint64_t word)
{
    if (plan->engine->id == RD_PHILOX)
        return rd_stream_quad(plan->seed, stream, word / 4, word % 4);
    rd_quad quad;
    seek(plan, cache, stream, word);
    plan->engine->serial->read_quads(&cache->end.state, 1, quad.w, 1);
    cache->end.word += 4;
    return quad;
}
