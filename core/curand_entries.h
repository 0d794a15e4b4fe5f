/* The catalogue entries of the curand-* engines. They describe and check requests; the values come
 * from daemon/backend/curand/. */
#ifndef RD_CORE_CURAND_ENTRIES_H
#define RD_CORE_CURAND_ENTRIES_H

#include "core/curand_history.h"
#include "core/engine.h"

#include <randd/sample/distribution.h>

typedef enum rd_curand_function {
    RD_GENERATE_BITS,
    RD_GENERATE_UNIFORM,
    RD_GENERATE_NORMAL,
    RD_GENERATE_LOGNORMAL,
    RD_GENERATE_POISSON
} rd_curand_function;

/* With a plan's dtype, one curandGenerate* call. What the function does not take is zero. */
typedef struct rd_curand_call {
    rd_curand_function function;
    bool legacy_ordering;
    double mean, stddev, lambda;
} rd_curand_call;

typedef struct rd_curand_entry {
    rd_curand_function function;
    rd_distribution distribution;
} rd_curand_entry;

extern const rd_curand_entry rd_curand_entries[];
extern const size_t rd_curand_entry_count;

/* Of the distribution of an entry. */
static inline rd_curand_function rd_curand_function_of(const rd_distribution *distribution)
{
    const void *entry = (const char *)distribution - offsetof(rd_curand_entry, distribution);
    return ((const rd_curand_entry *)entry)->function;
}

/* The call is what a plan holds as its constants. */
rd_choice rd_curand_setup(const rd_curand_entry *entry, rd_curand_call *call, rd_inputs in);

/* From this lambda up, some engines make a Poisson count from a normal, which takes more words. */
#define RD_CURAND_LARGE_LAMBDA 2000.0
bool rd_curand_has_large_poisson(rd_engine_id engine);
rd_curand_kind rd_curand_kind_of(rd_engine_id engine, const rd_curand_call *call, rd_dtype dtype);

#endif
