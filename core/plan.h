/* A checked request, ready for any back end.
 *
 * A plan numbers its values by position: row p / count, value offset + p % count. */
#ifndef RD_CORE_PLAN_H
#define RD_CORE_PLAN_H

#include "core/catalogue.h"

enum {
    RD_STREAM_VERSION = 1,
    RD_CONSTANTS_BYTES = 1024
};

/* A parameter's value after defaults and conversions. */
typedef struct rd_argument {
    double real;         /* a real, or an integer rounded */
    uint64_t integer;    /* an integer modulo 2^64, or a word's index in its list */
    bool negative;       /* whether that integer is below 0 */
    const double *array; /* borrowed from the request; until build_table, NULL for a lone number */
    size_t length;
} rd_argument;

typedef union rd_constants {
    const void *table; /* constants that use a table begin with this pointer */
    double alignment;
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

    /* Set by the distribution's prepare. */
    uint32_t dims; /* elements in one value */
    uint32_t words_per_draw;
    uint32_t values_per_draw;
    uint32_t sampler;    /* among the distribution's samplers */
    uint64_t last_value; /* lower it where a stream ends before its words do */
    uint64_t coupling;   /* see rd_couplings_clash in core/catalogue.h */
    /* Where the parameters leave no value to draw: the rule that refuses any count but 0. */
    const char *empty_rule;
    size_t empty_parameter;
    size_t table_bytes; /* not 0: call rd_plan_build_table before generating */

    size_t value_bytes;
    void *table;
    rd_constants constants;
} rd_plan;

/* The CPU and the GPU both work in quads: runs of four words from the origin, which hold whole
 * draws. */
static inline uint32_t rd_plan_values_per_quad(const rd_plan *plan)
{
    return 4 / plan->words_per_draw * plan->values_per_draw;
}

/* Checks a request whose stream name, if any, is already added to its stream. It is quick and
 * allocates nothing. Errors: INVALID, UNKNOWN_NAME, UNSUPPORTED. */
randd_status rd_plan_init(rd_plan *plan, const randd_request *request, rd_error *error);

/* Gives a plan that was made for count 0 the request's origin, offset, count and endlessness.
 * Errors: INVALID. */
randd_status rd_plan_set_extent(rd_plan *plan, const randd_request *request, rd_error *error);

/* rd_engine_find. Errors: UNKNOWN_NAME. */
randd_status rd_engine_require(const char *name, const rd_engine **engine, rd_error *error);

/* Checks array elements and builds the table; does nothing if table_bytes is 0. It can be slow, and
 * it reads the request's arrays for the last time. Errors: INVALID, NO_MEMORY. */
randd_status rd_plan_build_table(rd_plan *plan, rd_error *error);

/* Frees the table. Safe after either call above, failed or not. */
void rd_plan_release(rd_plan *plan);

/* The error of an endless request that has reached total. */
randd_status rd_plan_exhausted(const rd_plan *plan, rd_error *error);

/* Behind RD_USE in core/sampler.h. */
void *rd_plan_use_sampler(rd_plan *plan, uint32_t sampler, uint32_t words, uint32_t elements,
                          size_t constants_bytes);

/* For prepare and build_table: refuses the parameter with this index, giving its value and the rule
 * that it broke. That names only the request's own dtype and engine. */
randd_status rd_refuse_parameter(const rd_plan *plan, size_t index, const char *rule,
                                 rd_error *error);
/* The same for one element of an array. */
randd_status rd_refuse_element(const rd_plan *plan, size_t index, size_t element, const char *rule,
                               rd_error *error);

#endif
