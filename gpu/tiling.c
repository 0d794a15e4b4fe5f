#include "gpu/tiling.h"

#include <sys/param.h>

enum {
    VALUE_BYTES = 4096, /* of a tile; more would leave room for too few warps */
    LINE_BYTES = 128,
    SECTOR_BYTES = 32 /* a store to part of one is slow over PCIe */
};

static uint32_t floor_log2(uint32_t n)
{
    return 31 - (uint32_t)__builtin_clz(n);
}

static uint32_t ceil_log2(uint32_t n)
{
    return floor_log2(2 * n - 1);
}

/* Items in a lane. */
static uint32_t groups_of(rd_lane_shape shape)
{
    if (shape.per_value)
        return shape.values;
    return shape.variant.kind == RD_VECTOR ? howmany(shape.dims, shape.variant.elements) : 1;
}

/* Large tiles pack retries and pay for jumps best, but a small rectangle ends sooner if it is
 * spread over the whole GPU. */
static uint32_t choose_lanes(rd_tile_size whole, rd_lane_shape shape, uint32_t multiprocessors)
{
    uint32_t groups = groups_of(shape);
    uint32_t most = MIN(RD_TILE_ITEMS / groups, VALUE_BYTES / (shape.values * shape.value_bytes));
    uint32_t lanes = 1U << floor_log2(most);
    while (lanes * (shape.per_value ? 1 : groups) >= 2 * RD_WARP_THREADS &&
           whole.rows * whole.quads / lanes < 8 * multiprocessors)
        lanes /= 2;
    return lanes;
}

static void trim_rows(rd_tiling *tiling, const rd_rectangle *rectangle, rd_lane_shape shape)
{
    uint32_t value_units = shape.value_bytes / 4;
    uint32_t unwanted = (uint32_t)(rectangle->quads * shape.values - rectangle->values);
    tiling->row_units = rectangle->values * value_units;
    tiling->quad_units = shape.values * value_units;
    tiling->row_trim =
        (rd_trim){rectangle->skip * value_units, (unwanted - rectangle->skip) * value_units};
}

/* With powers of two, the next tile is one jump away. XORWOW's next run must be too. */
static void shape_serial_tile(rd_tiling *tiling, uint32_t lanes, const rd_engine *engine)
{
    uint32_t quads = MIN(tiling->whole.quads, lanes);
    uint32_t rows = 1U << floor_log2(MIN(lanes / quads, RD_WARP_THREADS));
    tiling->tile = tiling->share = (rd_tile_size){rows, quads};
    tiling->row_threads_log2 = floor_log2(RD_WARP_THREADS / rows);
    tiling->run_quads = howmany(quads, RD_WARP_THREADS / rows);
    if (engine->id == RD_XORWOW)
        tiling->run_quads = 1U << ceil_log2(tiling->run_quads);
}

/* Any shape will do, so where it can this makes the tiles meet at the start of a sector. */
static void shape_philox_tile(rd_tiling *tiling, uint32_t lanes)
{
    const uint32_t sector_units = SECTOR_BYTES / 4;
    uint32_t quads = MIN(tiling->whole.quads, lanes), rows = lanes / quads;
    if (rows > sector_units && rows * tiling->row_units % sector_units != 0)
        rows -= rows % sector_units;
    tiling->tile = tiling->share = (rd_tile_size){rows, quads};
    if (tiling->row_trim.head && quads < tiling->whole.quads) {
        tiling->share.quads = quads - sector_units;
        tiling->tile.quads = tiling->share.quads + 1;
        tiling->seam_trim =
            (rd_trim){tiling->row_trim.head, tiling->quad_units - tiling->row_trim.head};
    }
    tiling->quads_reciprocal = rd_reciprocal(tiling->tile.quads);
}

/* A warp's first jumps have a cost, and so has the wait for the last warp. Their sum is least when
 * the tiles in a share grow as the root of all the tiles. */
static void lengthen_share(rd_tiling *tiling, uint32_t multiprocessors)
{
    uint32_t down = howmany(tiling->whole.rows, tiling->tile.rows);
    uint32_t across = howmany(tiling->whole.quads, tiling->tile.quads);
    while (2 * (tiling->steps + 1) * (tiling->steps + 1) <= down * across / multiprocessors)
        tiling->steps++;
    if (down > across) {
        tiling->stride.rows = tiling->tile.rows;
        tiling->share.rows *= tiling->steps;
    } else {
        tiling->stride.quads = tiling->tile.quads;
        tiling->share.quads *= tiling->steps;
    }
}

static void count_warps(rd_tiling *tiling)
{
    uint32_t shared_quads = tiling->seam_trim.head != 0;
    tiling->warps_across = howmany(tiling->whole.quads - shared_quads, tiling->share.quads);
    tiling->warps = tiling->warps_across * howmany(tiling->whole.rows, tiling->share.rows);
}

static void find_gaps(rd_tiling *tiling, rd_lane_shape shape)
{
    if (shape.variant.kind == RD_VECTOR) {
        /* Without a spare element, such vectors would all start in the same few banks. */
        tiling->gap_units = shape.dims % 8 == 0 ? tiling->quad_units / shape.dims : 0;
        tiling->segment_reciprocal = rd_reciprocal(tiling->quad_units);
    } else if (tiling->tile.rows > 1) {
        tiling->gap_units = tiling->row_trim.head + tiling->row_trim.tail;
        tiling->segment_reciprocal = rd_reciprocal((uint32_t)tiling->row_units);
    }
}

/* Over PCIe, a store that fills only part of a line costs as much as a whole one. */
static bool stores_fill_lines(const rd_tiling *tiling, const void *out)
{
    uint32_t quad_bytes = 4 * tiling->quad_units;
    uint32_t row_bytes = tiling->whole.rows > 1 ? tiling->whole.quads * quad_bytes : 0;
    return tiling->row_trim.head + tiling->row_trim.tail == 0 && 16 % quad_bytes == 0 &&
           (uintptr_t)out % LINE_BYTES == 0 && tiling->tile.rows * row_bytes % LINE_BYTES == 0;
}

static void lay_out_memory(rd_tiling *tiling, rd_lane_shape shape)
{
    uint32_t lanes = 1U << tiling->lanes_log2, items = lanes * groups_of(shape);
    uint32_t words = roundup(lanes * (uint32_t)sizeof(rd_quad), LINE_BYTES);
    uint32_t values = lanes * (shape.per_value ? 8 : 4) * tiling->quad_units;
    if (shape.variant.kind == RD_VECTOR) {
        /* The words are spent before the first value is finished. */
        values += lanes * 4 * tiling->gap_units;
        tiling->raw_offset = roundup(MAX(words, values), LINE_BYTES);
        tiling->pending_offset =
            tiling->raw_offset + items * shape.variant.elements * (uint32_t)sizeof(double);
    } else {
        tiling->values_offset = words;
        tiling->pending_offset = words + (tiling->straight ? 0 : values);
    }
    bool rejects = shape.variant.kind != RD_DIRECT || shape.per_value;
    tiling->shifts_offset = tiling->pending_offset + (rejects ? items : 0);
    tiling->warp_bytes =
        roundup(tiling->shifts_offset + (tiling->ragged ? tiling->tile.rows : 0), LINE_BYTES);
}

rd_tiling rd_tiling_of(const rd_rectangle *rectangle, rd_lane_shape shape, const rd_engine *engine,
                       const void *out, uint32_t multiprocessors)
{
    rd_tiling tiling = {.whole = {(uint32_t)rectangle->rows, (uint32_t)rectangle->quads},
                        .dims = shape.dims,
                        .steps = 1,
                        .ragged = rectangle->ragged,
                        .narrowing = shape.narrowing};
    uint32_t lanes = choose_lanes(tiling.whole, shape, multiprocessors);
    trim_rows(&tiling, rectangle, shape);
    if (engine && engine->serial) {
        shape_serial_tile(&tiling, lanes, engine);
        lengthen_share(&tiling, multiprocessors);
    } else {
        shape_philox_tile(&tiling, lanes);
    }
    tiling.lanes_log2 = ceil_log2(tiling.tile.rows * tiling.tile.quads);
    count_warps(&tiling);
    find_gaps(&tiling, shape);
    tiling.straight = shape.variant.kind == RD_DIRECT && !shape.narrowing.bytes &&
                      !shape.per_value && stores_fill_lines(&tiling, out);
    lay_out_memory(&tiling, shape);
    return tiling;
}
