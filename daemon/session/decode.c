#include "daemon/session/decode.h"

#include "daemon/session/strict.h"
#include "proto/arena.h"

#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

enum {
    QUICK_FRAME_BYTES = 32 << 10,
    QUICK_TABLE_BYTES = 16 << 10,
    STACK_ARENA_BYTES = 4096,
    /* Packed arrays unpack to their own size. The slack is for small frames in any encoding. */
    ARENA_SLACK_BYTES = 512 << 10,
    MAX_PARAMETERS = 32
};

static randd_status read_parameter(const Randd__Parameter *sent, randd_param *param,
                                   rd_error *error)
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
    default:
        return rd_fail(error, RANDD_ERR_INVALID, "parameter '%.64s' has no value", sent->name);
    }
}

static randd_status read_history(const Randd__Request *sent, rd_tenant *tenant,
                                 rd_request_spec *spec, rd_error *error)
{
    spec->history = NULL;
    spec->history_bytes = 0;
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

static void release_history(rd_request_spec *spec, rd_tenant *tenant)
{
    rd_history_release(spec->history);
    rd_tenant_refund(tenant, RD_BUDGET_HOST, spec->history_bytes);
}

static randd_status make_plan(const Randd__Request *sent, const randd_history *history,
                              rd_plan *plan, rd_error *error)
{
    if (sent->n_parameters > MAX_PARAMETERS)
        return rd_fail(error, RANDD_ERR_INVALID, "no distribution has %zu parameters",
                       sent->n_parameters);
    randd_param params[MAX_PARAMETERS];
    for (size_t i = 0; i < sent->n_parameters; i++)
        if (read_parameter(sent->parameters[i], &params[i], error) != RANDD_OK)
            return error->status;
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
        .flags = (sent->endless ? RANDD_ENDLESS : 0) | (seeded ? RANDD_SEED_GIVEN : 0),
        .history = history,
    };
    return rd_plan_init(plan, &request, error);
}

static randd_status choose_part(const Randd__Part *part, rd_request_spec *spec, rd_error *error)
{
    const rd_plan *plan = &spec->plan;
    spec->first = part ? part->first : 0;
    spec->end = plan->total;
    if (!part)
        return RANDD_OK;
    if (plan->endless && part->count != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "the part of an endless request takes no count");
    if (part->first > plan->total || part->count > plan->total - part->first)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the part from %" PRIu64 " with count %" PRIu64
                       " passes the request's %" PRIu64 " values",
                       part->first, part->count, plan->total);
    if (!plan->endless)
        spec->end = part->first + part->count;
    return RANDD_OK;
}

void rd_request_spec_release(rd_request_spec *spec, rd_tenant *tenant)
{
    release_history(spec, tenant);
    rd_plan_release(&spec->plan);
    rd_tenant_refund(tenant, RD_BUDGET_HOST, spec->plan.choice.table_bytes);
}

/* It charges for the table, and leaves building it to the caller. */
static randd_status read_plan(const Randd__Request *sent, rd_tenant *tenant, bool may_be_slow,
                              rd_request_spec *spec, rd_error *error)
{
    spec->window = sent->window;
    spec->mapping = sent->mapping;
    if (make_plan(sent, spec->history, &spec->plan, error) != RANDD_OK ||
        choose_part(sent->part, spec, error) != RANDD_OK)
        return error->status;
    size_t table_bytes = spec->plan.choice.table_bytes;
    if (table_bytes == 0)
        return RANDD_OK;
    if (table_bytes > QUICK_TABLE_BYTES && !may_be_slow)
        return RANDD_AGAIN;
    return rd_tenant_charge(tenant, RD_BUDGET_HOST, table_bytes, "the request's table", error);
}

static randd_status read_request(const Randd__Request *sent, rd_tenant *tenant, bool may_be_slow,
                                 rd_request_spec *spec, rd_error *error)
{
    randd_status status = read_history(sent, tenant, spec, error);
    if (status == RANDD_OK)
        status = read_plan(sent, tenant, may_be_slow, spec, error);
    if (status != RANDD_OK)
        release_history(spec, tenant);
    return status;
}

static bool needs_table(const rd_message *message)
{
    return message->kind == RANDD__CLIENT_MESSAGE__KIND_REQUEST &&
           message->refusal.status == RANDD_OK && message->spec.plan.choice.table_bytes != 0;
}

/* Whether there are more steps to take. */
static bool build_table(rd_message *message, rd_tenant *tenant)
{
    randd_status status = rd_plan_build_table_step(&message->spec.plan, &message->refusal);
    if (status != RANDD_OK && status != RANDD_AGAIN)
        rd_request_spec_release(&message->spec, tenant);
    return status == RANDD_AGAIN;
}

static void read_disconnect(const Randd__Disconnect *sent, rd_message *message)
{
    size_t length = strlen(sent->tenant);
    if (length == 0 || length >= sizeof message->tenant)
        rd_error_set(&message->refusal, RANDD_ERR_INVALID, "a tenant's name has 1 to %zu bytes",
                     sizeof message->tenant - 1);
    else
        memcpy(message->tenant, sent->tenant, length + 1);
}

static randd_status read_map(const Randd__Map *sent, rd_map_spec *map, rd_error *error)
{
    size_t length = sent->device_uuid.len;
    if (length != 0 && length != RD_GPU_UUID_BYTES)
        return rd_fail(error, RANDD_ERR_INVALID, "device_uuid has %zu bytes; it takes 0 or %d",
                       length, RD_GPU_UUID_BYTES);
    *map = (rd_map_spec){
        .slots = sent->slots, .slot_bytes = sent->slot_bytes, .on_device = length != 0};
    if (map->on_device)
        memcpy(map->uuid, sent->device_uuid.data, length);
    return RANDD_OK;
}

/* Reads the kinds of message that are never refused. Their unknown fields are ignored. */
static randd_status read_notice(const Randd__ClientMessage *sent, rd_message *message,
                                rd_error *error)
{
    switch (sent->kind_case) {
    case RANDD__CLIENT_MESSAGE__KIND_HELLO:
        message->number = sent->hello->protocol_version;
        return RANDD_OK;
    case RANDD__CLIENT_MESSAGE__KIND_CANCEL:
        message->id = sent->cancel->id;
        return RANDD_OK;
    case RANDD__CLIENT_MESSAGE__KIND_CREDIT:
        message->id = sent->credit->id;
        message->number = sent->credit->bytes;
        return RANDD_OK;
    case RANDD__CLIENT_MESSAGE__KIND_DESCRIBE:
        message->id = sent->describe->id;
        return RANDD_OK;
    case RANDD__CLIENT_MESSAGE__KIND_INSPECT:
        message->id = sent->inspect->id;
        return RANDD_OK;
    case RANDD__CLIENT_MESSAGE__KIND_RELEASE:
        message->id = sent->release->mapping;
        message->number = sent->release->slot;
        return RANDD_OK;
    case RANDD__CLIENT_MESSAGE__KIND_UNMAP:
        message->id = sent->unmap->mapping;
        return RANDD_OK;
    default:
        return rd_fail(error, RANDD_ERR_PROTOCOL, "a message of no known kind");
    }
}

static randd_status unpack(rd_arena *arena, const uint8_t *bytes, size_t length, rd_tenant *tenant,
                           bool may_be_slow, rd_message *message, rd_error *error)
{
    const ProtobufCMessageDescriptor *type = &randd__client_message__descriptor;
    const Randd__ClientMessage *sent = rd_arena_unpack(arena, type, bytes, length);
    if (!sent && arena->out_of_memory)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    if (!sent && arena->over_limit)
        return rd_fail(error, RANDD_ERR_LIMIT, "a message has too many fields: pack its arrays");
    if (!sent)
        return rd_fail(error, RANDD_ERR_PROTOCOL, "a frame is not a ClientMessage");

    message->kind = sent->kind_case;
    rd_error *refusal = &message->refusal;
    refusal->status = RANDD_OK;
    if (sent->kind_case == RANDD__CLIENT_MESSAGE__KIND_REQUEST) {
        message->id = sent->request->id;
        if (rd_check_strictly(type, bytes, length, refusal) == RANDD_OK &&
            read_request(sent->request, tenant, may_be_slow, &message->spec, refusal) ==
                RANDD_AGAIN)
            return RANDD_AGAIN;
    } else if (sent->kind_case == RANDD__CLIENT_MESSAGE__KIND_MAP) {
        message->id = sent->map->id;
        if (rd_check_strictly(type, bytes, length, refusal) == RANDD_OK)
            read_map(sent->map, &message->map, refusal);
    } else if (sent->kind_case == RANDD__CLIENT_MESSAGE__KIND_DISCONNECT) {
        message->id = sent->disconnect->id;
        if (rd_check_strictly(type, bytes, length, refusal) == RANDD_OK)
            read_disconnect(sent->disconnect, message);
    } else {
        return read_notice(sent, message, error);
    }
    return RANDD_OK;
}

randd_status rd_decode(const uint8_t *bytes, size_t length, rd_tenant *tenant, rd_message *message,
                       rd_error *error)
{
    if (length > QUICK_FRAME_BYTES)
        return RANDD_AGAIN;
    alignas(max_align_t) unsigned char storage[STACK_ARENA_BYTES];
    rd_arena arena;
    rd_arena_init(&arena, storage, sizeof storage, length + ARENA_SLACK_BYTES);
    randd_status status = unpack(&arena, bytes, length, tenant, false, message, error);
    if (status == RANDD_OK && needs_table(message))
        while (build_table(message, tenant))
            continue;
    rd_arena_release(&arena);
    return status;
}

static randd_status stop_decoding(rd_decoder *decoder, randd_status status)
{
    rd_arena_release(&decoder->arena);
    rd_tenant_refund(decoder->tenant, RD_BUDGET_HOST, decoder->length);
    return status;
}

static randd_status start_decoding(rd_decoder *decoder, rd_error *error)
{
    if (rd_tenant_charge(decoder->tenant, RD_BUDGET_HOST, decoder->length, "a message", error) !=
        RANDD_OK)
        return error->status;
    rd_arena_init(&decoder->arena, NULL, 0, decoder->length + ARENA_SLACK_BYTES);
    randd_status status = unpack(&decoder->arena, decoder->bytes, decoder->length, decoder->tenant,
                                 true, &decoder->message, error);
    decoder->is_building = status == RANDD_OK && needs_table(&decoder->message);
    return decoder->is_building ? RANDD_AGAIN : stop_decoding(decoder, status);
}

randd_status rd_decoder_step(rd_decoder *decoder, rd_error *error)
{
    if (atomic_load(&decoder->cancelled)) {
        if (decoder->is_building) {
            rd_request_spec_release(&decoder->message.spec, decoder->tenant);
            stop_decoding(decoder, RANDD_ERR_CANCELLED);
        }
        return rd_fail(error, RANDD_ERR_CANCELLED, "cancelled");
    }
    if (!decoder->is_building)
        return start_decoding(decoder, error);
    return build_table(&decoder->message, decoder->tenant) ? RANDD_AGAIN
                                                           : stop_decoding(decoder, RANDD_OK);
}
