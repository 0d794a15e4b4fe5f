/* Cuts a run of a plan's positions into rectangles of rows and quads, for the CPU and the GPU. */
#ifndef RD_CORE_PATCH_H
#define RD_CORE_PATCH_H

#include "core/plan.h"

/* The same values of some consecutive streams. */
typedef struct rd_patch {
    uint64_t stream, rows;
    uint64_t word;   /* where each row's first quad starts */
    uint64_t quads;  /* per row */
    uint64_t values; /* wanted of each row */
    uint32_t skip;   /* values of a row's first quad that come before those */
} rd_patch;

/* The largest patch, of at most max_quads in all, that starts at position first and has at most
 * count values. */
static inline rd_patch rd_patch_at(const rd_plan *plan, uint64_t first, uint64_t count,
                                   uint64_t max_quads)
{
    uint64_t per_quad = rd_plan_values_per_quad(plan);
    uint64_t row = plan->streams > 1 ? first / plan->count : 0;
    uint64_t column = first - row * plan->count;
    uint64_t value = plan->offset + column;
    rd_patch patch = {.stream = plan->stream + row,
                      .rows = 1,
                      .word = plan->origin + value / per_quad * 4,
                      .values = plan->count - column < count ? plan->count - column : count,
                      .skip = (uint32_t)(value % per_quad)};

    /* The high half of Philox's block counter is constant within a patch. */
    uint64_t before_carry = (UINT64_C(1) << 32) - (uint32_t)(patch.word / 4);
    uint64_t room = (max_quads < before_carry ? max_quads : before_carry) * per_quad - patch.skip;
    if (patch.values > room)
        patch.values = room;
    patch.quads = (patch.skip + patch.values + per_quad - 1) / per_quad;
    if (patch.values == plan->count && count > plan->count) {
        uint64_t wanted = count / plan->count, fitting = max_quads / patch.quads;
        patch.rows = wanted < fitting ? wanted : fitting;
    }
    return patch;
}

/* Whether the patch wants every value of its quads. */
static inline bool rd_patch_is_whole(const rd_plan *plan, const rd_patch *patch)
{
    return patch->values == patch->quads * rd_plan_values_per_quad(plan);
}

#endif
