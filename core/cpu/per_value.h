/* Makes the values of a plan that has a parameter for each value. */
#ifndef RD_CORE_CPU_PER_VALUE_H
#define RD_CORE_CPU_PER_VALUE_H

#include "core/cpu/tile.h"

typedef struct rd_value_tile {
    rd_cpu_kernels kernels;
    size_t lanes;        /* its capacity */
    uint32_t draw_words; /* that a lane keeps */
    uint32_t max_words;  /* of an attempt */
    unsigned variants;   /* a bit for each that a lane could have */

    rd_planes quads;
    uint32_t *spread, *alternate; /* for all the values of the quads: one plane, and their slots */
    rd_value_lanes all, packed;   /* the draws come first in their words */
    uint32_t *slots, *packed_slots, *chosen, *rejected;
    uint16_t *pending;
    unsigned char *values, *packed_values;
    rd_ends *ends;
    void *allocation;
} rd_value_tile;

/* Makes a tile for count values, or as many as is best. False when out of memory. Otherwise its
 * allocation is to be freed. */
bool rd_value_tile_open(rd_value_tile *self, const rd_plan *plan, rd_isa isa, uint64_t count,
                        void *scratch, size_t scratch_bytes);

/* Samples the draws and arguments in self->all. out must be aligned for the sampler's dtype, and
 * have room for the spare lanes. */
void rd_value_tile_sample(const rd_value_tile *self, size_t lanes, unsigned char *out);

/* As rd_generate_in. */
randd_status rd_generate_per_value(void *scratch, size_t scratch_bytes, const rd_plan *plan,
                                   rd_isa isa, rd_range range, void *out, rd_error *error);

/* Checks all the elements that the plan holds. Errors: INVALID. */
randd_status rd_check_elements(const rd_plan *plan, rd_isa isa, rd_error *error);

#endif
