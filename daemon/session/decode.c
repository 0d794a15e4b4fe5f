#include "daemon/session/decode.h"

#include "daemon/session/strict.h"
#include "proto/arena.h"

#include <stdalign.h>
#include <string.h>

enum {
    QUICK_FRAME_BYTES = 32 << 10,
    STACK_ARENA_BYTES = 4096,
    /* Packed arrays unpack to their own size. The slack is for small frames in any encoding. */
    ARENA_SLACK_BYTES = 512 << 10
};

static bool has_spec(const rd_message *message)
{
    return message->kind == RANDD__CLIENT_MESSAGE__KIND_REQUEST &&
           message->refusal.status == RANDD_OK;
}

/* Whether there are more steps to take. */
static bool prepare(rd_message *message, const rd_origin *origin)
{
    return rd_request_spec_prepare(&message->spec, origin, &message->refusal) == RANDD_AGAIN;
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

static randd_status unpack(rd_arena *arena, const uint8_t *bytes, size_t length,
                           const rd_origin *origin, bool may_be_slow, rd_message *message,
                           rd_error *error)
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
            rd_request_spec_read(sent->request, origin, may_be_slow, &message->spec, refusal) ==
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

randd_status rd_decode(const uint8_t *bytes, size_t length, const rd_origin *origin,
                       rd_message *message, rd_error *error)
{
    if (length > QUICK_FRAME_BYTES)
        return RANDD_AGAIN;
    alignas(max_align_t) unsigned char storage[STACK_ARENA_BYTES];
    rd_arena arena;
    rd_arena_init(&arena, storage, sizeof storage, length + ARENA_SLACK_BYTES);
    randd_status status = unpack(&arena, bytes, length, origin, false, message, error);
    if (status == RANDD_OK && has_spec(message))
        while (prepare(message, origin))
            continue;
    rd_arena_release(&arena);
    return status;
}

static randd_status stop_decoding(rd_decoder *decoder, randd_status status)
{
    rd_arena_release(&decoder->arena);
    rd_tenant_refund(decoder->origin->tenant, RD_BUDGET_HOST, decoder->length);
    return status;
}

static randd_status start_decoding(rd_decoder *decoder, rd_error *error)
{
    if (rd_tenant_charge(decoder->origin->tenant, RD_BUDGET_HOST, decoder->length, "a message",
                         error) != RANDD_OK)
        return error->status;
    rd_arena_init(&decoder->arena, NULL, 0, decoder->length + ARENA_SLACK_BYTES);
    randd_status status = unpack(&decoder->arena, decoder->bytes, decoder->length, decoder->origin,
                                 true, &decoder->message, error);
    decoder->is_preparing = status == RANDD_OK && has_spec(&decoder->message);
    return decoder->is_preparing ? RANDD_AGAIN : stop_decoding(decoder, status);
}

randd_status rd_decoder_step(rd_decoder *decoder, rd_error *error)
{
    if (atomic_load(&decoder->cancelled)) {
        if (decoder->is_preparing) {
            rd_request_spec_release(&decoder->message.spec, decoder->origin->tenant);
            stop_decoding(decoder, RANDD_ERR_CANCELLED);
        }
        return rd_fail(error, RANDD_ERR_CANCELLED, "cancelled");
    }
    if (!decoder->is_preparing)
        return start_decoding(decoder, error);
    return prepare(&decoder->message, decoder->origin) ? RANDD_AGAIN
                                                       : stop_decoding(decoder, RANDD_OK);
}
