/* Philox's counters for several rows, in a loop that each instruction set vectorises. */
#ifndef RD_CORE_CPU_COUNTERS_H
#define RD_CORE_CPU_COUNTERS_H

#include "core/cpu/tile.h"

enum {
    RECIPROCAL_BITS = 20
};
_Static_assert(RD_TILE_LANES <= 1 << RECIPROCAL_BITS / 2, "lane / quads would not be exact");

static void count_rows(uint64_t stream, uint64_t block, uint32_t quads, size_t lanes, rd_planes out)
{
    rd_quad first = rd_philox_counter(stream, block);
    uint32_t reciprocal = (1U << RECIPROCAL_BITS) / quads + 1;
    uint32_t end = (uint32_t)rd_round_up(lanes, RD_STEP);
    for (uint32_t lane = 0; lane < end; lane++) {
        uint32_t row = lane * reciprocal >> RECIPROCAL_BITS;
        uint32_t block_low = first.w[0] + (lane - row * quads);
        uint32_t stream_low = first.w[2] + row;
        rd_plane(out, 0)[lane] = block_low;
        rd_plane(out, 1)[lane] = first.w[1] + (block_low < first.w[0]);
        rd_plane(out, 2)[lane] = stream_low;
        rd_plane(out, 3)[lane] = first.w[3] + (stream_low < first.w[2]);
    }
}

#endif
