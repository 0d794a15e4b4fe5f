/* A request that has ids, or a parameter for each value, travels in pieces. Each carries only the
 * slices of those arrays that its positions need. */
#ifndef RD_PROTO_SLICES_H
#define RD_PROTO_SLICES_H

#include "core/cpu/generate.h"

/* A plan's arrays are numbered as its parameters are, and the ids come last. */
enum {
    RD_ID_ARRAY = RD_MAX_PARAMETERS,
    RD_MAX_ARRAYS
};

typedef struct rd_slice {
    const void *data;
    size_t bytes;
    rd_dtype dtype; /* NONE: the plan has no such array */
} rd_slice;

/* NULL unless this library's catalogue has that distribution, with that parameter. */
const rd_parameter *rd_find_parameter(const char *distribution, const char *name);

/* Wherever these take positions, the plan must hold them. */
rd_slice rd_slice_of(const rd_plan *plan, size_t array, rd_range positions);
/* What a slice takes among others, each of which must be aligned. */
static inline size_t rd_slice_room(rd_slice slice)
{
    return (slice.bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}
/* The room for all the slices. */
size_t rd_slices_room(const rd_plan *plan, rd_range positions);
/* The first of these positions whose slices fit in room, or the very first if not even its do. */
rd_range rd_slices_fit(const rd_plan *plan, rd_range positions, size_t room);

/* Points one of the plan's arrays at a copy of what it holds. */
void rd_plan_move_array(rd_plan *plan, size_t array, const void *data);
/* rd_check_arrays for these positions alone. */
randd_status rd_slices_check(const rd_plan *plan, rd_range positions, rd_isa isa, rd_error *error);

#endif
