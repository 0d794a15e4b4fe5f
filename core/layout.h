/* From a request's positions to streams and indices. Positions run in rows, each of which is some
 * consecutive values of one stream. A box gives each stream several rows. */
#ifndef RD_CORE_LAYOUT_H
#define RD_CORE_LAYOUT_H

#include "core/error.h"

#include <randd/sample/inline.h>

typedef struct rd_step {
    uint64_t count, stride; /* of rows along one axis of a box; stride is in values */
} rd_step;

typedef struct rd_layout {
    uint64_t row_values;
    uint64_t stream_values; /* the positions of each stream */
    uint64_t corner;        /* the box's first value, counted from the offset */
    const uint64_t *ids;    /* NULL: the streams are consecutive */
    uint64_t first_id;      /* the number of the one that ids points to */
    uint32_t step_count;
    rd_step steps[RANDD_MAX_AXES - 1]; /* the fastest first */
} rd_layout;

/* To be added to the request's stream and offset. */
typedef struct rd_row_start {
    uint64_t stream, value;
} rd_row_start;

RD_INLINE rd_row_start rd_layout_row(const rd_layout *layout, uint64_t row)
{
    uint64_t value = layout->corner;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (uint32_t i = 0; i < layout->step_count; i++) {
        const rd_step step = layout->steps[i];
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an empty box has no row to ask for */
        uint64_t above = row < step.count ? 0 : row / step.count;
        value += (row - above * step.count) * step.stride;
        row = above;
    }
    rd_row_start start = {layout->ids ? layout->ids[row - layout->first_id] : row, value};
    return start;
}

/* The same for one position. *rest becomes how many values its row has from there. */
RD_INLINE rd_row_start rd_layout_place(const rd_layout *layout, uint64_t position, uint64_t *rest)
{
    const uint64_t row = position < layout->row_values ? 0 : position / layout->row_values;
    const uint64_t column = position - row * layout->row_values;
    rd_row_start place = rd_layout_row(layout, row);
    place.value += column;
    *rest = layout->row_values - column;
    return place;
}

/* Whether its rows are anything but the same values of consecutive streams. */
static inline bool rd_layout_is_scattered(const rd_layout *layout)
{
    return layout->ids || layout->step_count;
}

/* Gives a zeroed layout the request's box, or else its count. *whole becomes how many values of
 * each stream the request spans. Errors: INVALID. */
randd_status rd_layout_init(rd_layout *layout, const randd_request *request, uint64_t *whole,
                            rd_error *error);

#endif
