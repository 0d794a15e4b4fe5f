/* Cuts a rectangle into tiles. A tile is some whole rows, or a part of one, so its values are
 * consecutive in the output. A warp makes it in shared memory, with a quad in each lane. */
#ifndef RD_GPU_TILING_H
#define RD_GPU_TILING_H

#include "core/rectangle.h"

#include <randd/sample/philox.h>

enum {
    RD_WARP_THREADS = 32,
    RD_TILE_ITEMS = 256, /* at most; an item is a lane, or one group of a vector's components */
    RD_MAX_TILED_DIMS = 64
};

/* The step to a narrow dtype. bytes is 0 for any other. */
typedef struct rd_narrowing {
    rd_dtype dtype;
    uint32_t bytes;
    rd_ends ends;
} rd_narrowing;

/* What a sampler makes of a quad. */
typedef struct rd_lane_shape {
    rd_variant variant;
    uint32_t dims;
    uint32_t values, value_bytes; /* before any narrowing */
    rd_narrowing narrowing;
    bool per_value; /* then an item is a value, and counts as one unit whatever its size */
} rd_lane_shape;

typedef struct rd_tile_size {
    uint32_t rows, quads;
} rd_tile_size;

/* Output is counted in units of 4 bytes. These are unwanted, in a first and in a last quad. */
typedef struct rd_trim {
    uint32_t head, tail;
} rd_trim;

/* 2^31 over a number, rounded up. */
static inline uint32_t rd_reciprocal(uint32_t n)
{
    return ((UINT32_C(1) << 31) - 1) / n + 1;
}

typedef struct rd_tiling {
    rd_tile_size whole, tile;
    uint32_t lanes_log2; /* of the room in a tile */
    uint32_t quads_reciprocal;
    uint32_t dims;

    /* A warp makes up to steps tiles, each a stride after the last. */
    rd_tile_size share, stride;
    uint32_t steps, warps_across, warps;

    /* With a serial engine, each of a row's threads makes one run of consecutive quads. */
    uint32_t row_threads_log2, run_quads;

    uint64_t row_units;
    uint32_t quad_units;
    rd_trim row_trim;  /* at a row's ends */
    rd_trim seam_trim; /* where a row's tiles meet; unless it is zero, they share a quad */
    /* In a tile's values, a gap follows each row or vector. */
    uint32_t gap_units, segment_reciprocal;
    bool straight; /* the values skip shared memory */
    bool ragged;   /* a row's values start before its head, by a shift of its own */
    rd_narrowing narrowing;

    /* Each warp's shared memory starts with its words. */
    uint32_t values_offset, raw_offset, pending_offset, shifts_offset, warp_bytes;
} rd_tiling;

/* The rectangle has at most 2^30 quads, and a vector at most RD_MAX_TILED_DIMS elements. engine
 * is NULL if the words are stored. */
rd_tiling rd_tiling_of(const rd_rectangle *rectangle, rd_lane_shape shape, const rd_engine *engine,
                       const void *out, uint32_t multiprocessors);

#endif
