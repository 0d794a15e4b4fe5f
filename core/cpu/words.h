/* Fills tiles with an engine's words. */
#ifndef RD_CORE_CPU_WORDS_H
#define RD_CORE_CPU_WORDS_H

#include "core/cpu/tile.h"
#include "core/engines/mrg32k3a.h"
#include "core/engines/xorwow.h"
#include "core/patch.h"

typedef struct rd_engine_place {
    bool known;
    uint64_t stream, word;
    union {
        rd_xorwow xorwow;
        rd_mrg mrg;
    } state;
} rd_engine_place;

/* Where a serial engine has been, so that reading on, or on the next row, needs no long jump.
 * Starts zeroed. */
typedef struct rd_word_cache {
    rd_engine_place row_start, end;
} rd_word_cache;

/* Puts the patch's quads, row after row, in the first four planes. Unless the origin is a
 * multiple of 4, it uses the next four too. */
void rd_words_fill(const rd_plan *plan, const rd_cpu_kernels *kernels, const rd_patch *patch,
                   rd_word_cache *cache, rd_planes planes, rd_destination destination);

#endif
