/* A checked request, ready for any back end.
 *
 * A plan numbers its values by position, and its layout says where each one comes from. */
#ifndef RD_CORE_PLAN_H
#define RD_CORE_PLAN_H

#include "core/arguments.h"
#include "core/curand_entries.h"
#include "core/layout.h"
#include "core/narrow.h"

enum {
    RD_STREAM_VERSION = 1
};

typedef union rd_constants {
    const void *table; /* constants that use a table begin with this pointer */
    rd_curand_call curand;
    unsigned char bytes[RD_CONSTANTS_BYTES];
} rd_constants;

/* Of a plan's positions. */
typedef struct rd_range {
    uint64_t first, count;
} rd_range;

typedef struct rd_plan {
    const rd_engine *engine;
    const rd_distribution *distribution;
    size_t catalogue_index;
    rd_dtype dtype;
    uint64_t seed, stream, streams, origin, offset;
    uint64_t count; /* of each stream: a box's whole array or, if endless, all that is left */
    uint64_t total; /* positions */
    bool endless;   /* reaching total is then a failure: see rd_plan_exhausted */
    rd_argument arguments[RD_MAX_PARAMETERS]; /* in the order of distribution->parameters */
    rd_layout layout;
    const randd_history *history; /* borrowed, and never read here */

    /* With a parameter for each value, choice.variant stands only for the shape of a draw. */
    bool per_value;
    rd_elements elements[RD_MAX_PARAMETERS];
    rd_range held; /* the positions that the elements and the layout's ids are for */

    rd_choice choice; /* with table_bytes, call rd_plan_build_table before generating */
    uint32_t dims;    /* elements in one value */
    uint32_t words_per_draw;
    uint32_t values_per_draw;
    uint64_t
        epoch; /* a permutation's n: so many values share a draw, whatever the line above says */
    rd_sobol sobol; /* of that engine */
    size_t value_bytes;
    rd_ends ends;        /* for f16 and bf16, unless per_value */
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

/* Whether its values come from a loop and a kernel of their own, as Sobol points do too. */
static inline bool rd_plan_is_joint(const rd_plan *plan)
{
    return rd_plan_variant(plan)->kind == RD_JOINT;
}

static inline uint32_t rd_plan_values_per_quad(const rd_plan *plan)
{
    /* A draw has 1, 2 or 4 words, and a division is slow. */
    return (4 >> plan->words_per_draw / 2) * plan->values_per_draw;
}

/* Checks a request whose stream name, if any, is already added to its stream. It is quick and
 * allocates nothing. The plan borrows its ids and any parameter for each value, and reads neither:
 * see rd_check_arrays. Errors: INVALID, UNKNOWN_NAME, UNSUPPORTED. */
randd_status rd_plan_init(rd_plan *plan, const randd_request *request, rd_error *error);

/* The same for a part, which alone can then be made. The request has only the elements and ids that
 * the part needs. With ids, streams counts the whole list, which may be empty. */
randd_status rd_plan_init_part(rd_plan *plan, const randd_request *request, rd_range part,
                               rd_error *error);

/* The two halves of rd_plan_init. The second reads the request's origin, offset, count, box and
 * endlessness, and may be repeated. */
randd_status rd_plan_init_sampler(rd_plan *plan, const randd_request *request, rd_error *error);
randd_status rd_plan_set_extent(rd_plan *plan, const randd_request *request, rd_error *error);

/* Whether it borrows ids or elements. */
static inline bool rd_plan_has_arrays(const rd_plan *plan)
{
    return plan->per_value || plan->layout.ids;
}

/* The numbers, in the list, of the ids that these positions need. */
rd_range rd_plan_ids_of(const rd_plan *plan, rd_range positions);

/* Checks the parameters of the value at this position, which is held. Errors: INVALID. */
randd_status rd_plan_check_value(const rd_plan *plan, uint64_t position, rd_error *error);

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
