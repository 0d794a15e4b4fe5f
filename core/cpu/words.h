/* Fills tiles with an engine's words. */
#ifndef RD_CORE_CPU_WORDS_H
#define RD_CORE_CPU_WORDS_H

#include "core/cpu/tile.h"
#include "core/rectangle.h"

/* Where a serial engine has been, so that reading on, or on the next row, needs no long jump.
 * Starts zeroed. */
typedef struct rd_word_cache {
    rd_serial_position row_start, end;
} rd_word_cache;

/* A bound on the quads of count positions. A row can start and end inside a quad. */
static inline uint64_t rd_max_quads(const rd_plan *plan, uint64_t count)
{
    if (plan->layout.row_values < plan->total || count <= RD_FOLD_LANES)
        return count;
    return (count - 2) / rd_plan_values_per_quad(plan) + 2;
}

/* Puts the rectangle's quads, row after row, in the first four planes. Unless the origin is a
 * multiple of 4, it uses the next four too. */
void rd_words_fill(const rd_plan *plan, const rd_cpu_kernels *kernels,
                   const rd_rectangle *rectangle, rd_word_cache *cache, rd_planes planes,
                   rd_destination destination);

/* One quad. */
rd_quad rd_words_at(const rd_plan *plan, rd_word_cache *cache, uint64_t stream, uint64_t word);

#endif
