/* Makes the values of a plan that has a parameter for each value. */
#ifndef RD_CORE_CPU_PER_VALUE_H
#define RD_CORE_CPU_PER_VALUE_H

#include "core/cpu/isa.h"
#include "core/plan.h"

/* As rd_generate_in. */
randd_status rd_generate_per_value(void *scratch, size_t scratch_bytes, const rd_plan *plan,
                                   rd_isa isa, rd_range range, void *out, rd_error *error);

/* Checks all the elements that the plan holds. Errors: INVALID. */
randd_status rd_check_elements(const rd_plan *plan, rd_isa isa, rd_error *error);

#endif
