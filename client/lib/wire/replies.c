#include "client/lib/wire/replies.h"

#include "core/dtype.h"

#include <string.h>

enum {
    MAX_FRAME_BYTES = 1 << 20,
    MAX_FIRST_FRAME_BYTES = 65536, /* less than the length that a TLS alert seems to begin with */
    MAX_UNPACKED_BYTES = 8 << 20,
    /* A small reply comes in one piece. Payload bytes read this way are copied once more, so only
     * enough for the frames is read after a payload. */
    READ_BYTES = 16384,
    READ_AFTER_PAYLOAD_BYTES = 256
};

void rd_replies_init(rd_replies *replies)
{
    *replies = (rd_replies){0};
    TAILQ_INIT(&replies->calls);
}

void rd_replies_release(rd_replies *replies)
{
    rd_buffer_release(&replies->input);
    rd_arena_release(&replies->arena);
}

void rd_replies_expect(rd_replies *replies, rd_call *call)
{
    TAILQ_INSERT_TAIL(&replies->calls, call, entry);
    replies->call_count++;
}

bool rd_call_is_owed(const rd_call *call)
{
    if (call->value_bytes == 0 || call->cancelled || call->next == call->end)
        return true;
    if (call->slots)
        return (uint32_t)__builtin_popcountll(call->slots->held) < call->slots->count;
    return call->received < call->allowed;
}

size_t rd_replies_space(rd_replies *replies, struct iovec parts[2])
{
    uint8_t *room = rd_buffer_reserve(&replies->input, READ_BYTES);
    if (!room)
        return 0;
    if (!replies->sink) {
        parts[0] = (struct iovec){room, READ_BYTES};
        return 1;
    }
    parts[0] = (struct iovec){replies->sink, replies->missing};
    parts[1] = (struct iovec){room, READ_AFTER_PAYLOAD_BYTES};
    return 2;
}

void rd_replies_received(rd_replies *replies, size_t bytes)
{
    if (replies->sink) {
        size_t direct = bytes < replies->missing ? bytes : replies->missing;
        replies->sink += direct;
        replies->missing -= direct;
        bytes -= direct;
    }
    replies->input.end += bytes;
}

static randd_status broken(rd_error *error, const char *how)
{
    return rd_fail(error, RANDD_ERR_PROTOCOL, "the server sent %s", how);
}

/* A code that this release does not know keeps its class. */
static randd_status read_error(const Randd__Error *told, rd_error *error)
{
    randd_status status = told ? (randd_status)told->code : RANDD_ERR_SERVER;
    bool known = told && protobuf_c_enum_descriptor_get_value(&randd__code__descriptor, told->code);
    if (!known || status == RANDD_OK)
        status = randd_is_refusal(status) ? RANDD_ERR_INVALID : RANDD_ERR_SERVER;
    return rd_fail(error, status, "%s",
                   told && *told->message ? told->message : "the server gave no reason");
}

/* To the client, a server with no memory left is one more server that has failed. */
static randd_status read_fatal(const Randd__Error *told, rd_error *error)
{
    if (read_error(told, error) == RANDD_ERR_NO_MEMORY)
        error->status = RANDD_ERR_SERVER;
    return error->status;
}

static rd_call *find_call(const rd_replies *replies, uint64_t id)
{
    rd_call *call = TAILQ_FIRST(&replies->calls);
    while (call && call->id != id)
        call = TAILQ_NEXT(call, entry);
    return call;
}

static randd_status end_call(rd_replies *replies, rd_call *call, rd_event_kind kind,
                             rd_event *event)
{
    TAILQ_REMOVE(&replies->calls, call, entry);
    replies->call_count--;
    event->kind = kind;
    event->call = call;
    return RANDD_OK;
}

static randd_status read_welcome(rd_replies *replies, const Randd__Welcome *welcome,
                                 rd_event *event, rd_error *error)
{
    if (replies->welcomed)
        return broken(error, "a second Welcome");
    if (welcome->protocol_version != RD_PROTOCOL_VERSION)
        return broken(error, "a protocol version that was not offered");
    if (welcome->max_requests == 0)
        return broken(error, "a Welcome that allows no request");
    replies->welcomed = true;
    replies->max_payload_bytes = welcome->max_payload_bytes < RD_MAX_PAYLOAD_BYTES
                                     ? welcome->max_payload_bytes
                                     : RD_MAX_PAYLOAD_BYTES;
    event->kind = RD_EVENT_WELCOME;
    return RANDD_OK;
}

static bool is_name(const char *text)
{
    size_t length = 0;
    for (char c = *text; (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-';)
        c = text[++length];
    return length > 0 && length < RD_MAX_NAME_BYTES && text[length] == '\0';
}

static bool shape_is_possible(const Randd__Start *start)
{
    if (start->dims == 0 || start->value_bytes == 0 || start->value_bytes % start->dims != 0)
        return false;
    if (!start->not_portable && (start->words_per_draw == 0 || start->values_per_draw == 0))
        return false;
    rd_dtype dtype = rd_dtype_find(start->dtype);
    return dtype == RD_DTYPE_NONE || start->value_bytes / start->dims == rd_dtype_bytes(dtype);
}

static randd_status read_start(rd_replies *replies, const Randd__Start *start, rd_event *event,
                               rd_error *error)
{
    rd_call *call = find_call(replies, start->id);
    if (!call || call->kind != RD_CALL_REQUEST || call->value_bytes != 0)
        return broken(error, "a Start that no request awaits");
    if (!is_name(start->dtype) || !is_name(start->backend) || !shape_is_possible(start))
        return broken(error, "a Start that makes no sense");
    call->value_bytes = start->value_bytes;
    event->kind = RD_EVENT_START;
    event->call = call;
    return RANDD_OK;
}

/* Returns what is wrong, or NULL. */
static const char *check_block(const rd_replies *replies, const rd_call *call,
                               const Randd__Block *block)
{
    if (!call || call->value_bytes == 0)
        return "a block of no started request";
    if (block->position != call->next)
        return "a block out of order";
    if (block->bytes == 0 || block->bytes % call->value_bytes != 0)
        return "a block that is not whole values";
    if (block->bytes / call->value_bytes > call->end - call->next)
        return "more values than were asked for";
    if (call->received >= call->allowed)
        return "a block beyond the window";
    if ((block->place_case == RANDD__BLOCK__PLACE_SLOT) != (call->slots != NULL))
        return "a block by the wrong delivery";
    if (block->bytes > (call->slots ? call->slots->bytes : replies->max_payload_bytes))
        return "an oversized block";
    if (call->slots && (block->slot >= call->slots->count || call->slots->held >> block->slot & 1))
        return "a block in a slot that is not its to fill";
    return NULL;
}

static void count_block(rd_event *event)
{
    event->kind = RD_EVENT_BLOCK;
    event->call->next += event->count;
    event->call->received += event->bytes;
}

static randd_status read_block(rd_replies *replies, const Randd__Block *block, rd_event *event,
                               rd_error *error)
{
    rd_call *call = find_call(replies, block->id);
    const char *fault = check_block(replies, call, block);
    if (fault)
        return broken(error, fault);
    *event = (rd_event){.kind = RD_EVENT_PAYLOAD,
                        .call = call,
                        .position = block->position,
                        .count = block->bytes / call->value_bytes,
                        .bytes = block->bytes,
                        .slot = block->slot};
    if (call->slots) {
        call->slots->held |= UINT64_C(1) << block->slot;
        count_block(event);
    } else {
        replies->arriving = *event;
        replies->missing = block->bytes;
    }
    return RANDD_OK;
}

static randd_status read_payload(rd_replies *replies, rd_event *event)
{
    size_t buffered = rd_buffer_length(&replies->input);
    size_t bytes = buffered < replies->missing ? buffered : replies->missing;
    if (replies->sink && bytes > 0) {
        memcpy(replies->sink, rd_buffer_data(&replies->input), bytes);
        replies->sink += bytes;
    }
    rd_buffer_consume(&replies->input, bytes);
    replies->missing -= bytes;
    if (replies->missing > 0)
        return RANDD_AGAIN;
    *event = replies->arriving;
    replies->arriving.call = NULL;
    replies->sink = NULL;
    count_block(event);
    return RANDD_OK;
}

static randd_status read_end(rd_replies *replies, const Randd__End *end, rd_event *event,
                             rd_error *error)
{
    rd_call *call = find_call(replies, end->id);
    if (!call)
        return broken(error, "an End that no request awaits");
    if (end->outcome == RANDD__END__OUTCOME__OUTCOME_FAILED) {
        read_error(end->error, &replies->failure);
        event->failure = &replies->failure;
    } else if (end->outcome == RANDD__END__OUTCOME__OUTCOME_DONE) {
        if (call->value_bytes == 0 || call->next != call->end)
            return broken(error, "an End before all the values");
    } else if (end->outcome != RANDD__END__OUTCOME__OUTCOME_CANCELLED || !call->cancelled) {
        return broken(error, "an End with an impossible outcome");
    }
    return end_call(replies, call, RD_EVENT_END, event);
}

static randd_status read_mapping(rd_replies *replies, const Randd__Mapping *mapping,
                                 rd_event *event, rd_error *error)
{
    rd_call *call = find_call(replies, mapping->id);
    if (!call || call->kind != RD_CALL_MAP)
        return broken(error, "a Mapping that was not asked for");
    if (mapping->slots == 0 || mapping->slots > RD_MAX_SLOTS || mapping->slot_bytes == 0 ||
        mapping->slot_bytes > mapping->bytes / mapping->slots || mapping->bytes > PTRDIFF_MAX)
        return broken(error, "a Mapping whose slots do not fit it");
    return end_call(replies, call, RD_EVENT_MAPPING, event);
}

static randd_status read_catalogue(rd_replies *replies, const Randd__Catalogue *catalogue,
                                   rd_event *event, rd_error *error)
{
    rd_call *call = find_call(replies, catalogue->id);
    if (!call || call->kind != RD_CALL_DESCRIBE)
        return broken(error, "a Catalogue that was not asked for");
    return end_call(replies, call, RD_EVENT_CATALOGUE, event);
}

static randd_status read_message(rd_replies *replies, const Randd__ServerMessage *message,
                                 rd_event *event, rd_error *error)
{
    *event = (rd_event){.message = message};
    switch (message->kind_case) {
    case RANDD__SERVER_MESSAGE__KIND_FATAL:
        return read_fatal(message->fatal, error);
    case RANDD__SERVER_MESSAGE__KIND_WELCOME:
        return read_welcome(replies, message->welcome, event, error);
    case RANDD__SERVER_MESSAGE__KIND_START:
        return read_start(replies, message->start, event, error);
    case RANDD__SERVER_MESSAGE__KIND_BLOCK:
        return read_block(replies, message->block, event, error);
    case RANDD__SERVER_MESSAGE__KIND_END:
        return read_end(replies, message->end, event, error);
    case RANDD__SERVER_MESSAGE__KIND_MAPPING:
        return read_mapping(replies, message->mapping, event, error);
    case RANDD__SERVER_MESSAGE__KIND_CATALOGUE:
        return read_catalogue(replies, message->catalogue, event, error);
    case RANDD__SERVER_MESSAGE__KIND_STOPPING:
        event->kind = RD_EVENT_STOPPING;
        return RANDD_OK;
    default:
        return broken(error, "a message of no known kind");
    }
}

randd_status rd_replies_next(rd_replies *replies, rd_event *event, rd_error *error)
{
    if (replies->arriving.call)
        return read_payload(replies, event);
    size_t buffered = rd_buffer_length(&replies->input);
    if (buffered < RD_FRAME_HEADER_BYTES)
        return RANDD_AGAIN;
    const uint8_t *frame = rd_buffer_data(&replies->input);
    size_t length = rd_frame_length(frame);
    if (length > (replies->welcomed ? MAX_FRAME_BYTES : MAX_FIRST_FRAME_BYTES))
        return broken(error, replies->welcomed ? "an oversized frame"
                                               : "no Welcome: is it randd, and does it need tls:?");
    if (buffered - RD_FRAME_HEADER_BYTES < length)
        return RANDD_AGAIN;

    rd_arena_release(&replies->arena);
    rd_arena_init(&replies->arena, replies->storage, sizeof replies->storage, MAX_UNPACKED_BYTES);
    const Randd__ServerMessage *message = rd_arena_unpack(
        &replies->arena, &randd__server_message__descriptor, frame + RD_FRAME_HEADER_BYTES, length);
    rd_buffer_consume(&replies->input, RD_FRAME_HEADER_BYTES + length);
    if (message)
        return read_message(replies, message, event, error);
    return replies->arena.out_of_memory ? rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory")
                                        : broken(error, "a malformed message");
}
