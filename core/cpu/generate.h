/* Makes a portable plan's values on the CPU. */
#ifndef RD_CORE_CPU_GENERATE_H
#define RD_CORE_CPU_GENERATE_H

#include "core/cpu/isa.h"
#include "core/plan.h"

#include <stdalign.h>

/* Writes positions first to first + count - 1 to out, which may be unaligned and is never read. Any
 * number of threads may share a plan, and the caller's floating-point mode does not matter.
 * It suits a small stack: a tile of over 16 KiB comes from the heap. Scalars from up to 400 words
 * of one stream never need that. Errors: NO_MEMORY. */
randd_status rd_generate(const rd_plan *plan, rd_isa isa, uint64_t first, uint64_t count, void *out,
                         rd_error *error);

/* A plan that has arrays must have passed this. It checks all the ids and elements that the plan
 * holds, and refuses the first bad one by its index. Errors: INVALID. */
randd_status rd_check_arrays(const rd_plan *plan, rd_isa isa, rd_error *error);

/* Holds any tile, except for one with over 16,384 elements of vectors. */
typedef struct rd_scratch {
    alignas(64) unsigned char bytes[200 << 10];
} rd_scratch;

/* The same, for a thread that has the stack for an rd_scratch and should not allocate. */
randd_status rd_generate_in(void *scratch, size_t scratch_bytes, const rd_plan *plan, rd_isa isa,
                            uint64_t first, uint64_t count, void *out, rd_error *error);

/* Writes the values of consecutive draws whose words are given, whatever the plan's address and
 * engine. The plan is not joint. Otherwise like rd_generate. */
randd_status rd_generate_from_words(const rd_plan *plan, rd_isa isa, const uint32_t *words,
                                    size_t draws, void *out, rd_error *error);

#endif
