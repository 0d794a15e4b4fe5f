#include "client/lib/wire/query.h"

#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"
#include "core/curand_history.h"
#include "proto/slices.h"

#include <stdlib.h>
#include <string.h>

static randd_status check_param(const randd_param *param, size_t index, rd_error *error)
{
    if (!param->name)
        return rd_fail(error, RANDD_ERR_INVALID, "parameter %zu has no name", index);
    if (param->type < RANDD_PARAM_REAL || param->type > RANDD_PARAM_ARRAY_U64)
        return rd_fail(error, RANDD_ERR_INVALID, "parameter %.64s has no known type", param->name);
    if ((param->type == RANDD_PARAM_WORD && !param->value.word) ||
        (rd_element_dtype(param->type) && param->length > 0 && !param->value.elements))
        return rd_fail(error, RANDD_ERR_INVALID, "parameter %.64s is NULL", param->name);
    return RANDD_OK;
}

static randd_status check(const randd_request *request, rd_error *error)
{
    if (!request->distribution)
        return rd_fail(error, RANDD_ERR_INVALID, "the request names no distribution");
    if (request->flags & ~(uint32_t)(RANDD_ENDLESS | RANDD_SEED_GIVEN | RANDD_EPOCHS))
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "the request's flags, %#x, are not all known",
                       request->flags);
    if (request->param_count > 0 && !request->params)
        return rd_fail(error, RANDD_ERR_INVALID, "params is NULL, but param_count is not 0");
    for (size_t i = 0; i < request->param_count; i++)
        if (check_param(&request->params[i], i, error) != RANDD_OK)
            return error->status;
    return RANDD_OK;
}

/* An array of doubles is a table, unless the catalogue has a number in its place. */
static bool is_per_value(const randd_request *request, const randd_param *param)
{
    if (param->type != RANDD_PARAM_ARRAY)
        return rd_element_dtype(param->type) != RD_DTYPE_NONE;
    const rd_parameter *parameter = rd_find_parameter(request->distribution, param->name);
    return parameter && parameter->type != RD_ARRAY;
}

/* Each of these leaves a failure in the arena's flags. */

static char *copy_text(rd_arena *arena, const char **text)
{
    char *copy = rd_arena_copy_text(arena, *text ? *text : "");
    if (*text)
        *text = copy;
    return copy;
}

static Randd__Array *copy_array(rd_arena *arena, randd_param *param)
{
    Randd__Array *array = rd_arena_alloc(arena, 1, sizeof *array);
    double *values = rd_arena_alloc(arena, param->length, sizeof *values);
    if (!array || !values)
        return NULL;
    if (param->length > 0)
        memcpy(values, param->value.array, param->length * sizeof *values);
    param->value.array = values;
    randd__array__init(array);
    array->values = values;
    array->n_values = param->length;
    return array;
}

static void copy_param(rd_query *query, randd_param *param, Randd__Parameter *message)
{
    rd_arena *arena = &query->arena;
    randd__parameter__init(message);
    message->name = copy_text(arena, &param->name);
    if (is_per_value(&query->request, param)) {
        query->per_value = true;
        return;
    }
    switch (param->type) {
    case RANDD_PARAM_REAL:
        message->value_case = RANDD__PARAMETER__VALUE_REAL;
        message->real = param->value.real;
        break;
    case RANDD_PARAM_INT:
        message->value_case = RANDD__PARAMETER__VALUE_INTEGER;
        message->integer = param->value.integer;
        break;
    case RANDD_PARAM_UINT:
        message->value_case = RANDD__PARAMETER__VALUE_UNSIGNED_INTEGER;
        message->unsigned_integer = param->value.unsigned_integer;
        break;
    case RANDD_PARAM_WORD:
        message->value_case = RANDD__PARAMETER__VALUE_WORD;
        message->word = copy_text(arena, &param->value.word);
        break;
    case RANDD_PARAM_ARRAY:
        message->value_case = RANDD__PARAMETER__VALUE_ARRAY;
        message->array = copy_array(arena, param);
        break;
    default:
        break;
    }
}

static void copy_params(rd_query *query)
{
    size_t count = query->request.param_count;
    randd_param *params = rd_arena_alloc(&query->arena, count, sizeof *params);
    Randd__Parameter *messages = rd_arena_alloc(&query->arena, count, sizeof *messages);
    Randd__Parameter **list = rd_arena_alloc(&query->arena, count, sizeof(Randd__Parameter *));
    if (!params || !messages || !list)
        return;
    for (size_t i = 0; i < count; i++) {
        params[i] = query->request.params[i];
        list[i] = &messages[i];
        copy_param(query, &params[i], list[i]);
    }
    query->request.params = params;
    query->message.parameters = list;
    query->message.n_parameters = count;
}

static void copy_box(rd_query *query)
{
    randd_request *request = &query->request;
    /* A plan refuses any other. */
    if (!request->box || request->axes == 0 || request->axes > RANDD_MAX_AXES)
        return;
    randd_axis *box = rd_arena_alloc(&query->arena, request->axes, sizeof *box);
    Randd__Axis *messages = rd_arena_alloc(&query->arena, request->axes, sizeof *messages);
    Randd__Axis **list = rd_arena_alloc(&query->arena, request->axes, sizeof(Randd__Axis *));
    if (!box || !messages || !list)
        return;
    request->box = memcpy(box, request->box, request->axes * sizeof *box);
    for (size_t i = 0; i < request->axes; i++) {
        randd__axis__init(list[i] = &messages[i]);
        list[i]->length = box[i].length;
        list[i]->start = box[i].start;
        list[i]->stop = box[i].stop;
    }
    query->message.box = list;
    query->message.n_box = request->axes;
}

static void build_message(rd_query *query)
{
    randd_request *request = &query->request;
    Randd__Request *message = &query->message;
    randd__request__init(message);
    message->distribution = copy_text(&query->arena, &request->distribution);
    message->dtype = copy_text(&query->arena, &request->dtype);
    message->engine = copy_text(&query->arena, &request->engine);
    copy_params(query);
    copy_box(query);
    if (request->seed != 0 || request->flags & RANDD_SEED_GIVEN)
        message->seeding_case = RANDD__REQUEST__SEEDING_SEED;
    message->seed = request->seed;
    message->stream = request->stream;
    message->streams = request->streams;
    message->origin = request->origin;
    message->offset = request->offset;
    message->count = request->count;
    message->endless = (request->flags & RANDD_ENDLESS) != 0;
    message->epochs = (request->flags & RANDD_EPOCHS) != 0;
    message->version = request->version;
}

/* The digest's size does not grow with the series, and it is enough while the daemon keeps the
 * generator. */
static randd_status add_history(rd_query *query, rd_error *error)
{
    const randd_request *request = &query->request;
    if (!request->history)
        return RANDD_OK;
    if (!rd_history_digest(request->history, request->origin, &query->message.history_digest))
        return rd_fail(error, RANDD_ERR_INVALID, "the request's history does not reach its origin");
    query->message.earlier_calls_case = RANDD__REQUEST__EARLIER_CALLS_HISTORY_DIGEST;
    rd_history_retain(query->history = request->history);
    return RANDD_OK;
}

randd_status rd_query_spell_out_history(rd_query *query, rd_error *error)
{
    char *text;
    uint64_t digest;
    if (rd_history_write(query->history, query->request.origin, &text, error) != RANDD_OK)
        return error->status;
    char *copy = rd_arena_copy_text(&query->arena, text);
    free(text);
    if (!copy)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (!rd_history_digest(query->history, query->request.origin, &digest) ||
        digest != query->message.history_digest)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the cursor has gone back since the request began");
    query->message.earlier_calls_case = RANDD__REQUEST__EARLIER_CALLS_HISTORY;
    query->message.history = copy;
    return RANDD_OK;
}

void rd_query_release(rd_query *query)
{
    rd_history_release(query->history);
    rd_arena_release(&query->arena);
}

randd_status rd_query_init(rd_query *query, const randd_request *given, bool shape_only,
                           rd_error *error)
{
    randd_request *request = &query->request;
    rd_arena_init(&query->arena, query->storage, sizeof query->storage, SIZE_MAX / 2);
    if (rd_copy_request(request, given, error) != RANDD_OK || check(request, error) != RANDD_OK ||
        rd_add_stream_name(request->engine, request->stream_name, &request->stream, error) !=
            RANDD_OK)
        return error->status;
    request->stream_name = NULL;
    build_message(query);
    if (query->arena.out_of_memory || query->arena.over_limit)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");

    /* The protocol has no empty part of an endless request. A malformed one is sent as it is. */
    if (shape_only && request->count == 0 && request->streams <= 1)
        query->message.endless = false;
    uint64_t rows = request->streams ? request->streams : 1;
    if (query->message.endless || __builtin_mul_overflow(rows, request->count, &query->total))
        query->total = UINT64_MAX;
    return add_history(query, error);
}

size_t rd_query_frame_bound(const rd_query *query)
{
    /* Every string, array and parameter is in the arena. Packing adds at most a tag to each double,
     * and that only with a protobuf-c that does not pack arrays. */
    size_t copied = sizeof query->storage + query->arena.heap_bytes;
    const size_t max_field_bytes = 12;
    size_t fields = randd__request__descriptor.n_fields + randd__part__descriptor.n_fields + 2;
    return copied + copied / sizeof(double) + fields * max_field_bytes;
}
