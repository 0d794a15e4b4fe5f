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

/* Puts the rectangle's quads, row after row, in the first four planes. Unless the origin is a
 * multiple of 4, it uses the next four too. */
void rd_words_fill(const rd_plan *plan, const rd_cpu_kernels *kernels,
                   const rd_rectangle *rectangle, rd_word_cache *cache, rd_planes planes,
                   rd_destination destination);

#endif
