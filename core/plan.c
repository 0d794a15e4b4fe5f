#include "core/plan.h"

#include "core/arguments.h"
#include "core/engines/mrg32k3a.h"
#include "core/fp_mode.h"
#include "core/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

randd_status rd_engine_require(const char *name, const rd_engine **engine, rd_error *error)
{
    *engine = rd_engine_find(name);
    if (*engine)
        return RANDD_OK;
    rd_names known = {.given = name};
    for (int id = 0; id < RD_ENGINE_COUNT; id++)
        rd_names_add(&known, rd_engines[id].name);
    return rd_fail(error, RANDD_ERR_UNKNOWN_NAME, "unknown engine '%.64s'; %sthe engines are: %s",
                   name, known.hint, known.list);
}

static randd_status find_distribution(rd_plan *plan, const char *name, rd_error *error)
{
    if (!name || !*name)
        return rd_fail(error, RANDD_ERR_INVALID, "the request names no distribution");
    size_t size = rd_catalogue_size();
    bool exists = false;
    for (size_t index = 0; index < size; index++) {
        const rd_distribution *entry = rd_catalogue_entry(index);
        if (entry->name[0] != name[0] || strcmp(entry->name, name) != 0)
            continue;
        exists = true;
        if (rd_distribution_serves(entry, plan->engine)) {
            plan->distribution = entry;
            plan->catalogue_index = index;
            return RANDD_OK;
        }
    }
    rd_names known = {.given = name};
    for (size_t index = 0; index < size; index++)
        if (rd_distribution_serves(rd_catalogue_entry(index), plan->engine))
            rd_names_add(&known, rd_catalogue_entry(index)->name);
    if (exists)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s has no %s, which the default engine has; it has: %s",
                       plan->engine->name, name, known.list);
    return rd_fail(error, RANDD_ERR_UNKNOWN_NAME, "unknown distribution '%.64s'; %sthere are: %s",
                   name, known.hint, known.list);
}

static randd_status find_dtype(rd_plan *plan, const char *name, rd_error *error)
{
    const rd_dtype *dtypes = plan->distribution->dtypes;
    plan->dtype = name && *name ? rd_dtype_find(name) : dtypes[0];
    for (size_t i = 0; dtypes[i]; i++)
        if (dtypes[i] == plan->dtype)
            return RANDD_OK;
    rd_names known = {.given = plan->dtype ? "" : name};
    for (size_t i = 0; dtypes[i]; i++)
        rd_names_add(&known, rd_dtype_name(dtypes[i]));
    randd_status status = plan->dtype ? RANDD_ERR_INVALID : RANDD_ERR_UNKNOWN_NAME;
    return rd_fail(error, status, "%s: no dtype '%.64s'; %swith engine %s it has: %s",
                   plan->distribution->name, name, known.hint, plan->engine->name, known.list);
}

static randd_status check_seed(const rd_plan *plan, rd_error *error)
{
    bool is_mrg = plan->engine->id == RD_MRG32K3A || plan->engine->id == RD_CURAND_MRG32K3A;
    if (is_mrg && rd_mrg_seed_is_dead(plan->seed))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "seed %" PRIu64 " zeroes a component of %s; choose another seed", plan->seed,
                       plan->engine->name);
    return RANDD_OK;
}

static randd_status check_library_stream(const rd_plan *plan, uint32_t flags, rd_error *error)
{
    const char *engine = plan->engine->name;
    if (plan->stream != 0 || plan->streams > 1)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s has only stream 0, because cuRAND's host API cannot choose a "
                       "subsequence; philox, xorwow and mrg32k3a have streams",
                       engine);
    if (plan->origin != 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s takes no origin; use offset, which counts values", engine);
    if (!plan->engine->seeded && (plan->seed != 0 || flags & RANDD_SEED_GIVEN))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s takes no seed, because a Sobol sequence has none", engine);
    return check_seed(plan, error);
}

static randd_status check_portable_stream(const rd_plan *plan, rd_error *error)
{
    uint64_t last = plan->engine->last_stream;
    if (plan->stream > last || plan->streams - 1 > last - plan->stream)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "stream %" PRIu64 " with streams %" PRIu64
                       " is out of range; the streams of %s are 0 to %" PRIu64,
                       plan->stream, plan->streams, plan->engine->name, last);
    return check_seed(plan, error);
}

/* Lowers last_value to that of the last draw below word 2^64. False if there is no such draw. */
static bool limit_to_words(rd_plan *plan)
{
    uint64_t words_after_origin = UINT64_MAX - plan->origin;
    if (words_after_origin < plan->words_per_draw - 1)
        return false;
    uint64_t last_draw = (words_after_origin - (plan->words_per_draw - 1)) / plan->words_per_draw;
    uint64_t last_value;
    if (!__builtin_mul_overflow(last_draw, plan->values_per_draw, &last_value) &&
        !__builtin_add_overflow(last_value, plan->values_per_draw - 1, &last_value) &&
        last_value < plan->last_value)
        plan->last_value = last_value;
    return true;
}

static const char *stream_end(const rd_plan *plan)
{
    return plan->engine->portable ? "at word 2^64" : "where the generator would wrap";
}

randd_status rd_plan_set_extent(rd_plan *plan, const randd_request *request, rd_error *error)
{
    plan->offset = request->offset;
    plan->origin = request->origin;
    plan->count = request->count;
    plan->endless = (request->flags & RANDD_ENDLESS) != 0;
    if (plan->endless && (plan->count != 0 || plan->streams > 1))
        return rd_fail(error, RANDD_ERR_INVALID, "an endless request takes no %s",
                       plan->count ? "count" : "streams above 1");
    if (!plan->endless && plan->count == 0)
        return RANDD_OK;
    if (plan->empty_rule)
        return rd_refuse_parameter(plan, plan->empty_parameter, plan->empty_rule, error);
    if (!limit_to_words(plan))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "origin %" PRIu64 " leaves no draw before the stream ends at word 2^64",
                       plan->origin);
    uint64_t after_first = plan->last_value - plan->offset;
    if (plan->offset > plan->last_value || (!plan->endless && plan->count - 1 > after_first))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "offset %" PRIu64 " with count %" PRIu64
                       " passes the stream's end %s; the last value is at offset %" PRIu64,
                       plan->offset, plan->count, stream_end(plan), plan->last_value);
    if (plan->endless) {
        plan->total = plan->count = after_first + (after_first != UINT64_MAX);
        return RANDD_OK;
    }
    if (__builtin_mul_overflow(plan->streams, plan->count, &plan->total) ||
        plan->total > UINT64_MAX / plan->value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " with streams %" PRIu64 " makes 2^64 bytes or more",
                       plan->count, plan->streams);
    return RANDD_OK;
}

static RD_NOINLINE randd_status check_request(rd_plan *plan, const randd_request *request,
                                              rd_error *error)
{
    if (request->version > RD_STREAM_VERSION)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "version %" PRIu32 " is unknown; the latest here is %d", request->version,
                       RD_STREAM_VERSION);
    if (request->flags & ~(uint32_t)(RANDD_ENDLESS | RANDD_SEED_GIVEN))
        return rd_fail(error, RANDD_ERR_UNKNOWN_NAME, "unknown bits in flags 0x%" PRIx32,
                       request->flags);
    if (rd_engine_require(request->engine, &plan->engine, error) != RANDD_OK ||
        find_distribution(plan, request->distribution, error) != RANDD_OK ||
        find_dtype(plan, request->dtype, error) != RANDD_OK ||
        (plan->engine->portable ? check_portable_stream(plan, error)
                                : check_library_stream(plan, request->flags, error)) != RANDD_OK ||
        rd_arguments_resolve(plan, request, error) != RANDD_OK ||
        plan->distribution->prepare(plan, error) != RANDD_OK)
        return error->status;
    plan->value_bytes = plan->dims * rd_dtype_bytes(plan->dtype);
    return rd_plan_set_extent(plan, request, error);
}

randd_status rd_plan_init(rd_plan *plan, const randd_request *request, rd_error *error)
{
    memset(plan, 0, offsetof(rd_plan, constants));
    plan->seed = request->seed;
    plan->stream = request->stream;
    plan->streams = request->streams ? request->streams : 1;
    plan->origin = request->origin;
    plan->dims = 1;
    plan->last_value = UINT64_MAX;

    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = check_request(plan, request, error);
    rd_fp_mode_leave(&mode);
    return status;
}

void *rd_plan_use_sampler(rd_plan *plan, uint32_t sampler, uint32_t words, uint32_t elements,
                          size_t constants_bytes)
{
    plan->sampler = sampler;
    plan->words_per_draw = words < 4 ? words : 4;
    plan->values_per_draw = elements / plan->dims;
    return memset(plan->constants.bytes, 0, constants_bytes);
}

static RD_NOINLINE randd_status build_table(rd_plan *plan, rd_error *error)
{
    for (rd_argument *argument = plan->arguments; argument < plan->arguments + RD_MAX_PARAMETERS;
         argument++)
        if (argument->length == 1 && !argument->array)
            argument->array = &argument->real;
    if (rd_arguments_check_arrays(plan, error) != RANDD_OK)
        return error->status;
    plan->table = calloc(1, plan->table_bytes);
    if (!plan->table)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "%s: out of memory for a table of %zu bytes",
                       plan->distribution->name, plan->table_bytes);
    plan->constants.table = plan->table;
    return plan->distribution->build_table(plan, error);
}

randd_status rd_plan_build_table(rd_plan *plan, rd_error *error)
{
    if (plan->table_bytes == 0)
        return RANDD_OK;
    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = build_table(plan, error);
    rd_fp_mode_leave(&mode);
    return status;
}

void rd_plan_release(rd_plan *plan)
{
    free(plan->table);
    plan->table = NULL;
}

randd_status rd_plan_exhausted(const rd_plan *plan, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "the endless request has reached the stream's end %s",
                   stream_end(plan));
}
