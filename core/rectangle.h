/* Cuts a run of a plan's positions into rectangles of rows and quads, for the CPU and the GPU. */
#ifndef RD_CORE_RECTANGLE_H
#define RD_CORE_RECTANGLE_H

#include "core/plan.h"

/* The same values of some consecutive streams. */
typedef struct rd_rectangle {
    uint64_t stream, rows;
    uint64_t word;   /* where each row's first quad starts */
    uint64_t quads;  /* per row */
    uint64_t values; /* wanted of each row */
    uint32_t skip;   /* values of a row's first quad that come before those */
} rd_rectangle;

/* The largest rectangle, of at most max_quads in all, that starts at position first and has at most
 * count values. */
static inline rd_rectangle rd_rectangle_at(const rd_plan *plan, uint64_t first, uint64_t count,
                                           uint64_t max_quads)
{
    uint64_t per_quad = rd_plan_values_per_quad(plan);
    uint64_t row = plan->streams > 1 ? first / plan->count : 0;
    uint64_t column = first - row * plan->count;
    uint64_t value = plan->offset + column;
    rd_rectangle rectangle = {.stream = plan->stream + row,
                              .rows = 1,
                              .word = plan->origin + value / per_quad * 4,
                              .values = plan->count - column < count ? plan->count - column : count,
                              .skip = (uint32_t)(value % per_quad)};

    /* The high half of Philox's block counter is constant within a rectangle. */
    uint64_t before_carry = (UINT64_C(1) << 32) - (uint32_t)(rectangle.word / 4);
    uint64_t room =
        (max_quads < before_carry ? max_quads : before_carry) * per_quad - rectangle.skip;
    if (rectangle.values > room)
        rectangle.values = room;
    rectangle.quads = (rectangle.skip + rectangle.values + per_quad - 1) / per_quad;
    if (rectangle.values == plan->count && count > plan->count) {
        uint64_t wanted = count / plan->count, fitting = max_quads / rectangle.quads;
        rectangle.rows = wanted < fitting ? wanted : fitting;
    }
    return rectangle;
}

/* Whether the rectangle wants every value of its quads. */
static inline bool rd_rectangle_is_whole(const rd_plan *plan, const rd_rectangle *rectangle)
{
    return rectangle->values == rectangle->quads * rd_plan_values_per_quad(plan);
}

#endif
