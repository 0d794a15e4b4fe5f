/* The catalogue's entries for the sobol engine: one for each line of quantiles.def, and then
 * brownian-path. Each is its distribution's own, with the engine's parameters added. */
#ifndef RD_CORE_SOBOL_ENTRIES_H
#define RD_CORE_SOBOL_ENTRIES_H

#include "core/engine.h"
#include "core/sampler.h"

extern const size_t rd_sobol_entry_count;

const rd_distribution *rd_sobol_entry(size_t index);
rd_choice rd_sobol_setup(size_t index, void *constants, rd_inputs in);
rd_reach rd_sobol_reach(size_t index, const rd_argument *arguments);

#endif
