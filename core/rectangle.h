/* Cuts a run of a plan's positions into rectangles of rows and quads, for the CPU and the GPU. */
#ifndef RD_CORE_RECTANGLE_H
#define RD_CORE_RECTANGLE_H

#include "core/plan.h"

/* Some whole rows of the layout, or a part of one. */
typedef struct rd_rectangle {
    uint64_t row, rows;
    uint64_t stream, word; /* where the first row's first quad starts */
    uint64_t quads;        /* per row */
    uint64_t values;       /* wanted of each row */
    uint32_t skip;         /* values of a row's first quad that come before those */
    bool scattered;        /* its other rows are not that word of the next streams */
    bool ragged;           /* their skips differ, and skip is the most that one could be */
} rd_rectangle;

/* A value's quad, and the values before it there. */
typedef struct rd_quad_place {
    uint64_t stream, word;
    uint32_t skip;
} rd_quad_place;

static inline rd_quad_place rd_quad_in_row(const rd_plan *plan, uint64_t row, uint64_t column)
{
    const uint32_t per_quad = rd_plan_values_per_quad(plan);
    rd_row_start start = rd_layout_row(&plan->layout, row);
    uint64_t value = plan->offset + start.value + column;
    /* per_quad is 1, 2 or 4. */
    return (rd_quad_place){plan->stream + start.stream, plan->origin + (value >> per_quad / 2) * 4,
                           (uint32_t)value & (per_quad - 1)};
}

/* Adds as many rows as are wanted and fit. */
static inline void rd_rectangle_extend(rd_rectangle *rectangle, const rd_plan *plan, uint64_t count,
                                       uint64_t max_quads)
{
    uint32_t per_quad = rd_plan_values_per_quad(plan);
    rd_rectangle more = *rectangle;
    for (uint32_t i = 0; i < plan->layout.step_count; i++)
        more.ragged |= plan->layout.steps[i].stride % per_quad != 0;
    more.skip = more.ragged ? per_quad - 1 : more.skip;
    more.quads = (more.skip + more.values + per_quad - 1) / per_quad;
    more.scattered = rd_layout_is_scattered(&plan->layout);
    uint64_t wanted = count / more.values, fitting = max_quads / more.quads;
    more.rows = wanted < fitting ? wanted : fitting;
    if (more.rows > 1)
        *rectangle = more;
}

/* The largest rectangle, of at most max_quads in all, that starts at position first and has at most
 * count values. */
static inline rd_rectangle rd_rectangle_at(const rd_plan *plan, uint64_t first, uint64_t count,
                                           uint64_t max_quads)
{
    uint32_t per_quad = rd_plan_values_per_quad(plan);
    uint64_t length = plan->layout.row_values;
    uint64_t row = first < length ? 0 : first / length, column = first - row * length;
    rd_quad_place place = rd_quad_in_row(plan, row, column);
    rd_rectangle rectangle = {.row = row,
                              .rows = 1,
                              .stream = place.stream,
                              .word = place.word,
                              .values = length - column < count ? length - column : count,
                              .skip = place.skip};

    /* The high half of Philox's block counter is constant within the first row. */
    uint64_t before_carry = (UINT64_C(1) << 32) - (uint32_t)(rectangle.word / 4);
    uint64_t room =
        (max_quads < before_carry ? max_quads : before_carry) * per_quad - rectangle.skip;
    if (rectangle.values > room)
        rectangle.values = room;
    rectangle.quads = (rectangle.skip + rectangle.values + per_quad - 1) / per_quad;
    if (rectangle.values == length && count > length)
        rd_rectangle_extend(&rectangle, plan, count, max_quads);
    return rectangle;
}

/* Where one of its rows starts. */
static inline rd_quad_place rd_rectangle_row(const rd_plan *plan, const rd_rectangle *rectangle,
                                             uint64_t row)
{
    return rectangle->scattered
               ? rd_quad_in_row(plan, rectangle->row + row, 0)
               : (rd_quad_place){rectangle->stream + row, rectangle->word, rectangle->skip};
}

/* Whether scattered rows are a whole number of quads apart in one stream, with no carry into the
 * high half of Philox's block counter. */
static inline bool rd_rectangle_is_matrix(const rd_plan *plan, const rd_rectangle *rectangle)
{
    const rd_step *step = &plan->layout.steps[0];
    if (plan->layout.step_count == 0 || rectangle->ragged ||
        rectangle->rows > step->count - rectangle->row % step->count)
        return false;
    uint64_t last = rd_rectangle_row(plan, rectangle, rectangle->rows - 1).word / 4;
    return (last + rectangle->quads - 1) >> 32 == rectangle->word / 4 >> 32;
}

/* Whether the rectangle wants every value of its quads. */
static inline bool rd_rectangle_is_whole(const rd_plan *plan, const rd_rectangle *rectangle)
{
    return rectangle->values == rectangle->quads * rd_plan_values_per_quad(plan);
}

#endif
