/* The catalogue entries of the curand-* engines. They describe and check requests; the values come
 * from daemon/backend/curand/. */
#ifndef RD_CORE_LIBRARY_ENTRIES_H
#define RD_CORE_LIBRARY_ENTRIES_H

#include "core/plan.h"

extern const rd_distribution *const rd_library_distributions[];
extern const size_t rd_library_distribution_count;

typedef enum rd_library_function {
    RD_LIBRARY_BITS,
    RD_LIBRARY_UNIFORM,
    RD_LIBRARY_NORMAL,
    RD_LIBRARY_LOGNORMAL,
    RD_LIBRARY_POISSON
} rd_library_function;

/* With a plan's dtype, one curandGenerate* call. What the function does not take is zero. */
typedef struct rd_library_call {
    rd_library_function function;
    bool legacy_ordering;
    double mean, stddev, lambda;
} rd_library_call;

/* Of a plan whose engine is not portable. */
rd_library_call rd_library_call_of(const rd_plan *plan);

#endif
