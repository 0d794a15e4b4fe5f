#include "daemon/session/spec.h"

#include "core/curand_history.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    QUICK_TABLE_BYTES = 16 << 10,
    QUICK_ARRAY_BYTES = 32 << 10,
    MAX_PARAMETERS = 32
};

/* A table is built straight from its array, so the client must not be able to change that. */
static randd_status read_elements(const char *distribution, const Randd__Elements *sent,
                                  const rd_origin *origin, randd_param *param, rd_error *error)
{
    const rd_parameter *parameter = rd_find_parameter(distribution, param->name);
    if (parameter && parameter->type == RD_ARRAY)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%s: %s must be an array; elements give a parameter for each value",
                       distribution, param->name);
    return rd_elements_find(sent, origin, param, error);
}

static randd_status read_parameter(const char *distribution, const Randd__Parameter *sent,
                                   const rd_origin *origin, randd_param *param, rd_error *error)
{
    *param = (randd_param){.name = sent->name};
    switch (sent->value_case) {
    case RANDD__PARAMETER__VALUE_REAL:
        param->type = RANDD_PARAM_REAL;
        param->value.real = sent->real;
        return RANDD_OK;
    case RANDD__PARAMETER__VALUE_INTEGER:
        param->type = RANDD_PARAM_INT;
        param->value.integer = sent->integer;
        return RANDD_OK;
    case RANDD__PARAMETER__VALUE_UNSIGNED_INTEGER:
        param->type = RANDD_PARAM_UINT;
        param->value.unsigned_integer = sent->unsigned_integer;
        return RANDD_OK;
    case RANDD__PARAMETER__VALUE_WORD:
        param->type = RANDD_PARAM_WORD;
        param->value.word = sent->word;
        return RANDD_OK;
    case RANDD__PARAMETER__VALUE_ARRAY:
        param->type = RANDD_PARAM_ARRAY;
        param->value.array = sent->array->values;
        param->length = sent->array->n_values;
        return RANDD_OK;
    case RANDD__PARAMETER__VALUE_ELEMENTS:
        return read_elements(distribution, sent->elements, origin, param, error);
    default:
        return rd_fail(error, RANDD_ERR_INVALID, "parameter '%.64s' has no value", sent->name);
    }
}

static randd_status read_history(const Randd__Request *sent, rd_tenant *tenant,
                                 rd_request_spec *spec, rd_error *error)
{
    if (sent->earlier_calls_case == RANDD__REQUEST__EARLIER_CALLS_HISTORY_DIGEST) {
        spec->history = rd_history_new(sent->origin, sent->history_digest);
        return spec->history ? RANDD_OK
                             : rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    }
    if (sent->earlier_calls_case != RANDD__REQUEST__EARLIER_CALLS_HISTORY)
        return RANDD_OK;
    size_t bytes = rd_history_bytes(sent->history);
    if (rd_tenant_charge(tenant, RD_BUDGET_HOST, bytes, "the request's history", error) != RANDD_OK)
        return error->status;
    spec->history_bytes = bytes;
    if (rd_history_read(sent->history, &spec->history, error) != RANDD_OK)
        return error->status;
    if (rd_history_values(spec->history) < sent->origin)
        return rd_fail(error, RANDD_ERR_INVALID, "the request's history does not reach its origin");
    return RANDD_OK;
}

static randd_status read_ids(const Randd__Request *sent, const rd_origin *origin,
                             randd_request *request, rd_error *error)
{
    randd_param ids = {.name = "stream_ids"};
    if (rd_dtype_find(sent->stream_ids->dtype) != RD_U64)
        return rd_fail(error, RANDD_ERR_INVALID, "the dtype of stream_ids must be u64");
    if (rd_elements_find(sent->stream_ids, origin, &ids, error) != RANDD_OK)
        return error->status;
    if (sent->part && sent->streams == 0 && ids.length > 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "with a part, streams must be the length of the whole list of stream_ids");
    request->stream_ids = ids.value.elements;
    request->stream_id_count = ids.length;
    return RANDD_OK;
}

static randd_status make_plan(const Randd__Request *sent, const rd_origin *origin,
                              const randd_history *history, rd_plan *plan, rd_error *error)
{
    if (sent->n_parameters > MAX_PARAMETERS)
        return rd_fail(error, RANDD_ERR_INVALID, "no distribution has %zu parameters",
                       sent->n_parameters);
    randd_param params[MAX_PARAMETERS];
    for (size_t i = 0; i < sent->n_parameters; i++)
        if (read_parameter(sent->distribution, sent->parameters[i], origin, &params[i], error) !=
            RANDD_OK)
            return error->status;
    /* The plan refuses more axes than these without reading them. */
    randd_axis box[RANDD_MAX_AXES];
    for (size_t i = 0; i < MIN(sent->n_box, RANDD_MAX_AXES); i++)
        box[i] = (randd_axis){sent->box[i]->length, sent->box[i]->start, sent->box[i]->stop};
    bool seeded = sent->seeding_case == RANDD__REQUEST__SEEDING_SEED;
    randd_request request = {
        .size = sizeof request,
        .distribution = sent->distribution,
        .dtype = sent->dtype,
        .engine = sent->engine,
        .params = params,
        .param_count = sent->n_parameters,
        .seed = seeded ? sent->seed : 0,
        .stream = sent->stream,
        .streams = sent->streams,
        .origin = sent->origin,
        .offset = sent->offset,
        .count = sent->count,
        .version = sent->version,
        .flags = (sent->endless ? RANDD_ENDLESS : 0) | (seeded ? RANDD_SEED_GIVEN : 0) |
                 (sent->epochs ? RANDD_EPOCHS : 0),
        .box = box,
        .axes = sent->n_box,
        .history = history,
    };
    if (sent->stream_ids && read_ids(sent, origin, &request, error) != RANDD_OK)
        return error->status;
    if (!sent->part || sent->endless)
        return rd_plan_init(plan, &request, error);
    return rd_plan_init_part(plan, &request, (rd_range){sent->part->first, sent->part->count},
                             error);
}

static randd_status choose_part(const Randd__Part *part, rd_request_spec *spec, rd_error *error)
{
    const rd_plan *plan = &spec->plan;
    spec->first = part ? part->first : 0;
    spec->end = plan->held.first + plan->held.count;
    if (plan->endless && part && part->count != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "the part of an endless request takes no count");
    if (spec->first > spec->end)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the part from %" PRIu64 " passes the request's %" PRIu64 " values",
                       spec->first, plan->total);
    return RANDD_OK;
}

void rd_request_spec_release(rd_request_spec *spec, rd_tenant *tenant)
{
    rd_history_release(spec->history);
    rd_arrays_release(&spec->arrays, tenant);
    rd_plan_release(&spec->plan);
    rd_tenant_refund(tenant, RD_BUDGET_HOST, spec->history_bytes + spec->table_bytes);
}

static randd_status read_plan(const Randd__Request *sent, const rd_origin *origin, bool may_be_slow,
                              rd_request_spec *spec, rd_error *error)
{
    rd_plan *plan = &spec->plan;
    if (make_plan(sent, origin, spec->history, plan, error) != RANDD_OK ||
        choose_part(sent->part, spec, error) != RANDD_OK)
        return error->status;
    size_t table_bytes = plan->choice.table_bytes;
    bool has_arrays = rd_plan_has_arrays(plan);
    if (!may_be_slow && (table_bytes > QUICK_TABLE_BYTES ||
                         (has_arrays && rd_slices_room(plan, plan->held) > QUICK_ARRAY_BYTES)))
        return RANDD_AGAIN;
    if (table_bytes != 0 && rd_tenant_charge(origin->tenant, RD_BUDGET_HOST, table_bytes,
                                             "the request's table", error) != RANDD_OK)
        return error->status;
    spec->table_bytes = table_bytes;
    return has_arrays ? rd_arrays_reserve(&spec->arrays, plan, origin, error) : RANDD_OK;
}

randd_status rd_request_spec_read(const Randd__Request *sent, const rd_origin *origin,
                                  bool may_be_slow, rd_request_spec *spec, rd_error *error)
{
    spec->window = sent->window;
    spec->mapping = sent->mapping;
    spec->in_place = sent->in_place;
    spec->arrays = (rd_arrays){0};
    spec->history = NULL;
    spec->history_bytes = spec->table_bytes = 0;
    spec->plan.table = spec->plan.scratch = NULL;
    randd_status status = read_history(sent, origin->tenant, spec, error);
    if (status == RANDD_OK)
        status = read_plan(sent, origin, may_be_slow, spec, error);
    if (status != RANDD_OK)
        rd_request_spec_release(spec, origin->tenant);
    return status;
}

randd_status rd_request_spec_prepare(rd_request_spec *spec, const rd_origin *origin,
                                     rd_error *error)
{
    randd_status status = RANDD_OK;
    if (spec->arrays.uncopied.count != 0)
        status = rd_arrays_copy_step(&spec->arrays, &spec->plan, origin->isa, error);
    if (status == RANDD_OK && spec->table_bytes != 0)
        status = rd_plan_build_table_step(&spec->plan, error);
    if (status != RANDD_OK && status != RANDD_AGAIN)
        rd_request_spec_release(spec, origin->tenant);
    return status;
}
