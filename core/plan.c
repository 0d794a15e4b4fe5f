#include "core/plan.h"

#include "core/fp_mode.h"
#include "core/names.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static randd_status find_distribution(rd_plan *plan, const char *name, rd_error *error)
{
    if (!name || !*name)
        return rd_fail(error, RANDD_ERR_INVALID, "the request names no distribution");
    plan->distribution = rd_catalogue_find(name, plan->engine, &plan->catalogue_index);
    if (plan->distribution)
        return RANDD_OK;
    rd_names known = {.given = name};
    for (size_t index = 0; index < rd_catalogue_size(); index++)
        if (rd_distribution_serves(rd_catalogue_entry(index), plan->engine))
            rd_names_add(&known, rd_catalogue_entry(index)->name);
    if (rd_catalogue_find(name, NULL, NULL) && plan->engine->quasi)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s has no %s: a point keeps its balance only through inversion, and "
                       "that sampler does not invert; draw uniform and apply your own quantile "
                       "function, or use the default engine; %s has: %s",
                       plan->engine->name, name, plan->engine->name, known.list);
    if (rd_catalogue_find(name, NULL, NULL))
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
    if (plan->engine->seed_is_dead && plan->engine->seed_is_dead(plan->seed))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "seed %" PRIu64 " zeroes a component of %s; choose another seed", plan->seed,
                       plan->engine->name);
    return RANDD_OK;
}

static randd_status check_curand_stream(const rd_plan *plan, const randd_request *request,
                                        rd_error *error)
{
    const char *engine = plan->engine->name;
    if (request->axes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s takes no box, because cuRAND's host API makes only consecutive "
                       "values; philox, xorwow and mrg32k3a take one",
                       engine);
    if (plan->stream != 0 || plan->streams > 1 || plan->layout.ids)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s has only stream 0, because cuRAND's host API cannot choose a "
                       "subsequence; philox, xorwow and mrg32k3a have streams",
                       engine);
    if (plan->origin != 0 && (!plan->history || !plan->engine->seeded))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s takes no origin%s; use offset, which counts values", engine,
                       plan->engine->seeded ? " without a cursor's history" : "");
    if (!plan->engine->seeded && (plan->seed != 0 || request->flags & RANDD_SEED_GIVEN))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s takes no seed, because a Sobol sequence has none", engine);
    return check_seed(plan, error);
}

static randd_status check_portable_stream(const rd_plan *plan, rd_error *error)
{
    uint64_t last = plan->engine->last_stream;
    if (plan->history)
        return rd_fail(error, RANDD_ERR_INVALID, "only the curand-* engines take a history");
    if (plan->engine->quasi && plan->origin != 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s takes no origin; use offset, which counts points",
                       plan->engine->name);
    if (plan->stream > last || (!plan->layout.ids && plan->streams - 1 > last - plan->stream))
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
    uint64_t last_value, per_draw = plan->epoch ? plan->epoch : plan->values_per_draw;
    if (!__builtin_mul_overflow(last_draw, per_draw, &last_value) &&
        !__builtin_add_overflow(last_value, per_draw - 1, &last_value) &&
        last_value < plan->last_value)
        plan->last_value = last_value;
    return true;
}

static const char *stream_end(const rd_plan *plan)
{
    if (plan->epoch && plan->last_value == plan->epoch - 1)
        return "after the permutation's n values";
    return plan->engine->quasi      ? "at point 2^52"
           : plan->engine->portable ? "at word 2^64"
                                    : "where the generator would wrap";
}

static rd_binding binding_of(rd_plan *plan)
{
    return (rd_binding){plan->distribution, plan->engine,   plan->dtype, plan->dims,
                        plan->arguments,    plan->elements, NULL,        0};
}

static rd_inputs inputs_of(const rd_plan *plan)
{
    return (rd_inputs){.arguments = plan->arguments,
                       .dtype = rd_dtype_sampled(plan->dtype),
                       .coarse = plan->engine->coarse};
}

static randd_status refuse(rd_plan *plan, const rd_choice *choice, rd_error *error)
{
    rd_binding binding = binding_of(plan);
    return rd_arguments_refuse(&binding, choice, error);
}

static randd_status check_reach(const rd_binding *binding, rd_reach reach, rd_error *error)
{
    const rd_dtype_info *dtype = &rd_dtypes[binding->dtype];
    if (rd_narrow_room(dtype, reach) >= 0)
        return RANDD_OK;
    bool too_high = reach.greatest > dtype->greatest;
    char reason[RD_RANGE_TEXT_BYTES] = "values can reach ";
    rd_text_append_real(reason, sizeof reason,
                        too_high ? ceil(reach.greatest) : floor(reach.least));
    rd_text_append(reason, sizeof reason, ", and %s ends at ", dtype->name);
    rd_text_append_real(reason, sizeof reason, too_high ? dtype->greatest : dtype->least);
    return rd_arguments_refuse_all(binding, reason, error);
}

/* What a narrow dtype asks of arguments whose set-up has passed. It sets ends. */
static randd_status check_narrow(const rd_binding *binding, size_t entry, rd_ends *ends,
                                 rd_error *error)
{
    const rd_dtype_info *dtype = &rd_dtypes[binding->dtype];
    if (!dtype->made_from)
        return RANDD_OK;
    rd_reach reach = rd_catalogue_reach(entry, binding->arguments);
    if (check_reach(binding, reach, error) != RANDD_OK)
        return error->status;
    if (dtype->kind != 'f')
        return RANDD_OK;
    *ends = rd_narrow_ends(dtype, reach);
    return ends->lowest <= ends->highest
               ? RANDD_OK
               : rd_arguments_refuse_all(binding, "it has no number from low to high", error);
}

static randd_status choose(const rd_binding *binding, size_t entry, rd_inputs in,
                           rd_constants *constants, rd_choice *choice, rd_error *error)
{
    *choice = rd_catalogue_setup(entry, constants, in);
    if (choice->verdict == RD_ACCEPTED || choice->verdict == RD_EMPTY)
        return RANDD_OK;
    /* The rule would speak of the sampler's dtype. */
    if (rd_dtype_is_narrow(binding->dtype) && !binding->distribution->tabulate &&
        check_reach(binding, rd_catalogue_reach(entry, binding->arguments), error) != RANDD_OK)
        return error->status;
    return rd_arguments_refuse(binding, choice, error);
}

/* The first variant that a value could have. They all have the same shape. */
static rd_choice choose_any(const rd_plan *plan)
{
    const rd_parameter *parameters = plan->distribution->parameters;
    rd_variant wanted = {.words = 1, .bytes = 4U << rd_width_of(plan->dtype)};
    for (size_t i = 0; parameters[i].name; i++)
        if (parameters[i].type == RD_WORD)
            wanted.method = (uint32_t)plan->arguments[i].integer;
    uint32_t variant = 0;
    while (!rd_variants_compete(plan->distribution->variants[variant], wanted))
        variant++;
    return rd_choose(variant);
}

static randd_status set_up(rd_plan *plan, const randd_request *request, rd_error *error)
{
    rd_binding binding = binding_of(plan);
    if (rd_arguments_resolve(&binding, request, error) != RANDD_OK)
        return error->status;
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        plan->per_value |= plan->elements[i].dtype != RD_DTYPE_NONE;
    if (plan->per_value)
        plan->choice = choose_any(plan);
    else if (choose(&binding, plan->catalogue_index, inputs_of(plan), &plan->constants,
                    &plan->choice, error) != RANDD_OK ||
             (plan->choice.verdict == RD_ACCEPTED && !plan->choice.table_bytes &&
              check_narrow(&binding, plan->catalogue_index, &plan->ends, error) != RANDD_OK))
        return error->status;
    plan->dims = plan->choice.dims;
    plan->value_bytes = plan->dims * rd_dtype_bytes(plan->dtype);
    plan->epoch = plan->choice.epoch;
    plan->words_per_draw = plan->values_per_draw = 1;
    if (plan->engine->portable) {
        const rd_variant *variant = rd_plan_variant(plan);
        plan->words_per_draw = variant->words < 4 ? variant->words : 4;
        plan->values_per_draw = plan->distribution->is_vector ? 1 : variant->elements;
    }
    if (plan->engine->quasi) {
        size_t scramble = rd_parameter_index(plan->distribution->parameters, "scramble");
        plan->sobol = (rd_sobol){.entry = plan->catalogue_index - rd_catalogue_first_sobol(),
                                 .scrambled = plan->arguments[scramble].integer,
                                 .table_offset = plan->choice.table_bytes};
    }
    return RANDD_OK;
}

static RD_NOINLINE randd_status check_value(const rd_plan *plan, uint64_t position, rd_error *error)
{
    rd_plan own = *plan;
    rd_binding binding = binding_of(&own);
    binding.position = &position;
    binding.element = position - plan->held.first;
    rd_inputs in = inputs_of(&own);
    in.single = in.per_value = true;
    if (rd_arguments_take_elements(&binding, error) != RANDD_OK ||
        choose(&binding, own.catalogue_index, in, &own.constants, &own.choice, error) != RANDD_OK)
        return error->status;
    return own.choice.verdict == RD_EMPTY
               ? rd_arguments_refuse(&binding, &own.choice, error)
               : check_narrow(&binding, own.catalogue_index, &own.ends, error);
}

randd_status rd_plan_check_value(const rd_plan *plan, uint64_t position, rd_error *error)
{
    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = check_value(plan, position, error);
    rd_fp_mode_leave(&mode);
    return status;
}

/* The table holds only the direction numbers that the request's points need. */
static void size_directions(rd_plan *plan)
{
    uint64_t last = plan->count ? plan->offset + plan->count - 1 : 0;
    plan->sobol.bits = 64 - (uint32_t)__builtin_clzll(last | 1);
    plan->choice.table_bytes =
        plan->sobol.table_offset + sizeof(uint64_t) * plan->sobol.bits * plan->dims;
}

static randd_status find_total(rd_plan *plan, const randd_request *request, rd_error *error)
{
    plan->offset = request->offset;
    plan->origin = request->origin;
    plan->total = 0;
    plan->last_value = plan->epoch && !(request->flags & RANDD_EPOCHS) ? plan->epoch - 1
                                                                       : plan->engine->last_value;
    plan->endless = (request->flags & RANDD_ENDLESS) != 0;
    if (rd_layout_init(&plan->layout, request, &plan->count, error) != RANDD_OK)
        return error->status;
    const char *bounded = request->axes       ? "box"
                          : plan->count       ? "count"
                          : plan->layout.ids  ? "stream ids"
                          : plan->streams > 1 ? "streams above 1"
                          : plan->per_value   ? "parameter for each value"
                                              : NULL;
    if (plan->endless && bounded)
        return rd_fail(error, RANDD_ERR_INVALID, "an endless request takes no %s", bounded);
    if (!plan->endless && plan->count == 0)
        return RANDD_OK;
    if (plan->choice.verdict == RD_EMPTY)
        return refuse(plan, &plan->choice, error);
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
        plan->layout.row_values = plan->layout.stream_values = plan->count;
        return RANDD_OK;
    }
    if (__builtin_mul_overflow(plan->streams, plan->layout.stream_values, &plan->total) ||
        plan->total > UINT64_MAX / plan->value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " with streams %" PRIu64 " makes 2^64 bytes or more",
                       plan->layout.stream_values, plan->streams);
    return RANDD_OK;
}

static randd_status lay_out(rd_plan *plan, const randd_request *request, rd_error *error)
{
    randd_status status = find_total(plan, request, error);
    if (status == RANDD_OK && plan->engine->quasi)
        size_directions(plan);
    return status;
}

static randd_status hold(rd_plan *plan, rd_range positions, rd_error *error)
{
    plan->held = positions;
    for (size_t i = 0; plan->per_value && i < RD_MAX_PARAMETERS; i++)
        if (plan->elements[i].dtype && plan->elements[i].length != positions.count)
            return rd_fail(error, RANDD_ERR_INVALID,
                           "%s: %s has %zu elements for %" PRIu64
                           " values; it must be a number, or have one for each value",
                           plan->distribution->name, plan->distribution->parameters[i].name,
                           plan->elements[i].length, positions.count);
    return RANDD_OK;
}

randd_status rd_plan_set_extent(rd_plan *plan, const randd_request *request, rd_error *error)
{
    return lay_out(plan, request, error) == RANDD_OK ? hold(plan, (rd_range){0, plan->total}, error)
                                                     : error->status;
}

rd_range rd_plan_ids_of(const rd_plan *plan, rd_range positions)
{
    if (!plan->layout.ids || positions.count == 0)
        return (rd_range){0, 0};
    uint64_t first = positions.first / plan->layout.stream_values;
    return (rd_range){first, (positions.first + positions.count - 1) / plan->layout.stream_values -
                                 first + 1};
}

static RD_NOINLINE randd_status check_request(rd_plan *plan, const randd_request *request,
                                              rd_error *error)
{
    if (request->version > RD_STREAM_VERSION)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "version %" PRIu32 " is unknown; the latest here is %d", request->version,
                       RD_STREAM_VERSION);
    if (request->flags & ~(uint32_t)(RANDD_ENDLESS | RANDD_SEED_GIVEN | RANDD_EPOCHS))
        return rd_fail(error, RANDD_ERR_UNKNOWN_NAME, "unknown bits in flags 0x%" PRIx32,
                       request->flags);
    if (rd_engine_require(request->engine, &plan->engine, error) != RANDD_OK ||
        find_distribution(plan, request->distribution, error) != RANDD_OK ||
        find_dtype(plan, request->dtype, error) != RANDD_OK ||
        (plan->engine->portable ? check_portable_stream(plan, error)
                                : check_curand_stream(plan, request, error)) != RANDD_OK ||
        set_up(plan, request, error) != RANDD_OK)
        return error->status;
    return RANDD_OK;
}

randd_status rd_plan_init_sampler(rd_plan *plan, const randd_request *request, rd_error *error)
{
    memset(plan, 0, offsetof(rd_plan, constants));
    plan->seed = request->seed;
    plan->stream = request->stream;
    plan->streams = request->streams ? request->streams : 1;
    plan->origin = request->origin;
    plan->history = request->history;
    plan->layout.ids = request->stream_ids;
    if (request->stream_ids)
        plan->streams = request->stream_id_count;
    else if (request->stream_id_count)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "stream_ids is NULL, but stream_id_count is not 0");
    if (request->streams && request->streams != plan->streams)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "streams is %" PRIu64 ", but there are %zu stream ids", request->streams,
                       request->stream_id_count);

    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = check_request(plan, request, error);
    rd_fp_mode_leave(&mode);
    return status;
}

randd_status rd_plan_init(rd_plan *plan, const randd_request *request, rd_error *error)
{
    return rd_plan_init_sampler(plan, request, error) == RANDD_OK
               ? rd_plan_set_extent(plan, request, error)
               : error->status;
}

randd_status rd_plan_init_part(rd_plan *plan, const randd_request *request, rd_range part,
                               rd_error *error)
{
    randd_request whole = *request;
    whole.stream_id_count = request->stream_ids ? request->streams : 0;
    if (rd_plan_init_sampler(plan, &whole, error) != RANDD_OK ||
        lay_out(plan, &whole, error) != RANDD_OK)
        return error->status;
    if (part.first > plan->total || part.count > plan->total - part.first)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the part from %" PRIu64 " with count %" PRIu64
                       " passes the request's %" PRIu64 " values",
                       part.first, part.count, plan->total);
    rd_range ids = rd_plan_ids_of(plan, part);
    plan->layout.first_id = ids.first;
    if (request->stream_id_count != ids.count)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "there are %zu stream ids, and the values asked for need %" PRIu64,
                       request->stream_id_count, ids.count);
    return hold(plan, part, error);
}

static randd_status begin_table(rd_plan *plan, rd_error *error)
{
    rd_binding binding = binding_of(plan);
    if (rd_arguments_resolve_arrays(&binding, error) != RANDD_OK)
        return error->status;
    size_t scratch_bytes = plan->choice.scratch_bytes;
    plan->scratch = scratch_bytes ? calloc(1, scratch_bytes) : NULL;
    plan->table = calloc(1, plan->choice.table_bytes);
    if (plan->distribution->tabulate)
        plan->constants.table = plan->table;
    if (!plan->table || (scratch_bytes && !plan->scratch))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "%s: out of memory for a table of %zu bytes",
                       plan->distribution->name, plan->choice.table_bytes);
    return RANDD_OK;
}

static RD_NOINLINE randd_status tabulate(rd_plan *plan, rd_error *error)
{
    if (!plan->table && begin_table(plan, error) != RANDD_OK)
        return error->status;
    rd_choice choice = rd_choose(0);
    if (plan->distribution->tabulate)
        choice = plan->distribution->tabulate(inputs_of(plan), plan->table, plan->scratch);
    if (choice.verdict == RD_UNFINISHED)
        return RANDD_AGAIN;
    if (choice.verdict != RD_ACCEPTED)
        return refuse(plan, &choice, error);
    plan->choice.variant = choice.variant;
    if (plan->engine->quasi)
        rd_sobol_directions(plan->dims, plan->sobol.bits,
                            (uint64_t *)((char *)plan->table + plan->sobol.table_offset));
    rd_binding binding = binding_of(plan);
    return plan->distribution->tabulate
               ? check_narrow(&binding, plan->catalogue_index, &plan->ends, error)
               : RANDD_OK;
}

randd_status rd_plan_build_table_step(rd_plan *plan, rd_error *error)
{
    rd_fp_mode mode = rd_fp_mode_enter();
    randd_status status = tabulate(plan, error);
    rd_fp_mode_leave(&mode);
    if (status != RANDD_AGAIN) {
        free(plan->scratch);
        plan->scratch = NULL;
    }
    return status;
}

randd_status rd_plan_build_table(rd_plan *plan, rd_error *error)
{
    randd_status status = plan->choice.table_bytes ? RANDD_AGAIN : RANDD_OK;
    while (status == RANDD_AGAIN)
        status = rd_plan_build_table_step(plan, error);
    return status;
}

void rd_plan_release(rd_plan *plan)
{
    free(plan->table);
    free(plan->scratch);
    plan->table = plan->scratch = NULL;
}

randd_status rd_plan_exhausted(const rd_plan *plan, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "the endless request has reached the stream's end %s",
                   stream_end(plan));
}
