/* A checked request, ready for any back end.
 *
 * A plan numbers its values by position: row p / count, value offset + p % count. */
#ifndef RD_CORE_PLAN_H
#define RD_CORE_PLAN_H

#include "core/catalogue.h"
#include "core/curand_entries.h"

enum {
    RD_STREAM_VERSION = 1
};

typedef union rd_constants {
    const void *table; /* constants that use a table begin with this pointer */
    rd_curand_call curand;
    unsigned char bytes[RD_CONSTANTS_BYTES];
} rd_constants;

typedef struct rd_plan {
    const rd_engine *engine;
    const rd_distribution *distribution;
    size_t catalogue_index;
    rd_dtype dtype;
    uint64_t seed, stream, streams, origin, offset;
    uint64_t count; /* per row; if endless, all that the stream has left */
    uint64_t total; /* streams * count */
    bool endless;   /* reaching total is then a failure: see rd_plan_exhausted */
    rd_argument arguments[RD_MAX_PARAMETERS]; /* in the order of distribution->parameters */

    rd_choice choice; /* with table_bytes, call rd_plan_build_table before generating */
    uint32_t dims;    /* elements in one value */
    uint32_t words_per_draw;
    uint32_t values_per_draw;
    size_t value_bytes;
    uint64_t last_value; /* of a stream */
    void *table;
    void *scratch; /* while the table is being built */
    rd_constants constants;
} rd_plan;

/* Of a portable plan. */
static inline const rd_variant *rd_plan_variant(const rd_plan *plan)
{
    return &plan->distribution->variants[plan->choice.variant];
}

static inline uint32_t rd_plan_values_per_quad(const rd_plan *plan)
{
    return 4 / plan->words_per_draw * plan->values_per_draw;
}

/* What a value costs, roughly, in scalars. A vector that has a matrix costs its square. */
static inline uint64_t rd_plan_work(const rd_plan *plan)
{
    return plan->dims + plan->choice.table_bytes / 64 * (plan->dims > 1);
}

/* Checks a request whose stream name, if any, is already added to its stream. It is quick and
 * allocates nothing. Errors: INVALID, UNKNOWN_NAME, UNSUPPORTED. */
randd_status rd_plan_init(rd_plan *plan, const randd_request *request, rd_error *error);

/* Gives a plan that was made for count 0 the request's origin, offset, count and endlessness.
 * Errors: INVALID. */
randd_status rd_plan_set_extent(rd_plan *plan, const randd_request *request, rd_error *error);

/* Checks array elements and builds the table; does nothing if table_bytes is 0. It can be slow, and
 * it reads the request's arrays for the last time. Errors: INVALID, NO_MEMORY. */
randd_status rd_plan_build_table(rd_plan *plan, rd_error *error);

/* One step of that, for a plan that has table_bytes. Gives AGAIN until the table is built. */
randd_status rd_plan_build_table_step(rd_plan *plan, rd_error *error);

/* Frees the table. Safe after any call above, failed or not. */
void rd_plan_release(rd_plan *plan);

/* The error of an endless request that has reached total. */
randd_status rd_plan_exhausted(const rd_plan *plan, rd_error *error);

#endif
