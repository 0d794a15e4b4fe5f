#include "client/lib/wire/replies.h"

#include "core/dtype.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SLOTS = 64,
    MAX_PAYLOAD_BYTES = 64 << 20,
    CREDIT_BYTES = RD_WINDOW_BYTES / 4,
    MAX_FRAME_BYTES = 1 << 20,
    MAX_FIRST_FRAME_BYTES = 65536, /* less than a TLS alert gives when it is read as a length */
    MAX_UNPACKED_BYTES = 8 << 20,
    MAX_WELCOME_BYTES = 65536,
    /* Enough for a small reply in one read. Payload bytes that land in the input buffer cost an
     * extra copy, so after a payload only enough for the next frames is read. */
    READ_BYTES = 16384,
    READ_AFTER_PAYLOAD_BYTES = 256
};

void rd_replies_init(rd_replies *replies, rd_wire_outbox *outbox)
{
    *replies = (rd_replies){outbox, .calls = TAILQ_HEAD_INITIALIZER(replies->calls)};
    rd_arena_init(&replies->welcome_arena, NULL, 0, MAX_WELCOME_BYTES);
}

static void free_upload_slot(rd_call *call)
{
    if (!call->upload)
        return;
    call->upload->held &= ~(UINT64_C(1) << call->upload_slot);
    rd_mapping_unref(call->upload, RD_MAPPING_BUSY);
    call->upload = NULL;
}

static void recycle(rd_replies *replies, rd_call *call)
{
    if (!call)
        return;
    free_upload_slot(call);
    if (call->mapping)
        rd_mapping_unref(call->mapping, RD_MAPPING_BUSY);
    free(replies->spare);
    replies->spare = call;
}

void rd_replies_release(rd_replies *replies)
{
    recycle(replies, replies->ended);
    for (rd_call *call = TAILQ_FIRST(&replies->calls), *next; call; call = next) {
        next = TAILQ_NEXT(call, entry);
        recycle(replies, call);
    }
    free(replies->spare);
    rd_buffer_release(&replies->input);
    rd_arena_release(&replies->arena);
    rd_arena_release(&replies->welcome_arena);
}

randd_status rd_replies_expect(rd_replies *replies, rd_call call, rd_call **sent, rd_error *error)
{
    rd_call *added = replies->spare ? replies->spare : malloc(sizeof *added);
    if (!added)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    replies->spare = NULL;
    *added = call;
    *sent = added;
    if (call.mapping)
        rd_mapping_ref(call.mapping, RD_MAPPING_BUSY);
    if (call.upload) {
        rd_mapping_ref(call.upload, RD_MAPPING_BUSY);
        rd_mapping_hold_slot(call.upload, call.upload_slot);
    }
    TAILQ_INSERT_TAIL(&replies->calls, added, entry);
    replies->call_count++;
    return RANDD_OK;
}

void rd_replies_cancel(rd_replies *replies, rd_call *call)
{
    call->owner = NULL;
    if (replies->arriving.call == call)
        replies->destination = NULL;
    Randd__Cancel cancel = RANDD__CANCEL__INIT;
    cancel.id = call->id;
    if (call->kind == RD_CALL_REQUEST)
        rd_wire_queue(replies->outbox, RD_MESSAGE(CANCEL, cancel, &cancel));
}

void rd_replies_consume(rd_replies *replies, rd_call *call, size_t bytes)
{
    call->uncredited += bytes;
    if (call->allowed == 0 || call->next == call->end || call->uncredited < CREDIT_BYTES)
        return;
    Randd__Credit credit = RANDD__CREDIT__INIT;
    credit.id = call->id;
    credit.bytes = call->uncredited;
    call->allowed += credit.bytes;
    call->uncredited = 0;
    rd_wire_queue(replies->outbox, RD_MESSAGE(CREDIT, credit, &credit));
}

static bool is_window_full(const rd_call *call)
{
    return call->allowed > 0 && call->received >= call->allowed;
}

bool rd_call_is_owed(const rd_call *call)
{
    if (call->value_bytes == 0 || !call->owner || call->next == call->end)
        return true;
    if (call->mapping)
        return (uint32_t)__builtin_popcountll(call->mapping->held) < call->mapping->slots;
    return !is_window_full(call);
}

bool rd_replies_are_owed(const rd_replies *replies)
{
    const rd_call *call = TAILQ_FIRST(&replies->calls);
    while (call && !rd_call_is_owed(call))
        call = TAILQ_NEXT(call, entry);
    return call != NULL;
}

void rd_replies_direct(rd_replies *replies, void *destination)
{
    replies->destination = destination;
}

size_t rd_replies_space(rd_replies *replies, struct iovec parts[2])
{
    uint8_t *room = rd_buffer_reserve(&replies->input, READ_BYTES);
    if (!room)
        return 0;
    if (!replies->destination) {
        parts[0] = (struct iovec){room, READ_BYTES};
        return 1;
    }
    parts[0] = (struct iovec){replies->destination, replies->missing};
    parts[1] = (struct iovec){room, READ_AFTER_PAYLOAD_BYTES};
    return 2;
}

void rd_replies_received(rd_replies *replies, size_t bytes)
{
    if (replies->destination) {
        size_t direct = bytes < replies->missing ? bytes : replies->missing;
        replies->destination += direct;
        replies->missing -= direct;
        bytes -= direct;
    }
    replies->input.end += bytes;
}

static randd_status broken(rd_error *error, const char *how)
{
    return rd_fail(error, RANDD_ERR_PROTOCOL, "the server sent %s", how);
}

/* A code that this release does not know is still a refusal or a failure, by its range. */
static randd_status read_error(const Randd__Error *sent, rd_error *error)
{
    randd_status status = sent ? (randd_status)sent->code : RANDD_ERR_SERVER;
    bool known = sent && protobuf_c_enum_descriptor_get_value(&randd__code__descriptor, sent->code);
    if (!known || status == RANDD_OK)
        status = randd_is_refusal(status) ? RANDD_ERR_INVALID : RANDD_ERR_SERVER;
    return rd_fail(error, status, "%s",
                   sent && *sent->message ? sent->message : "the server gave no reason");
}

/* Begins an event of the call with this id, which is NULL if there is none. */
static rd_call *begin_event(const rd_replies *replies, rd_event *event, rd_event_kind kind,
                            uint64_t id)
{
    event->kind = kind;
    event->call = TAILQ_FIRST(&replies->calls);
    while (event->call && event->call->id != id)
        event->call = TAILQ_NEXT(event->call, entry);
    return event->call;
}

/* The function for each kind of message returns what is wrong with it, or NULL. */

static const char *read_welcome(rd_replies *replies, const Randd__Welcome *welcome, rd_event *event)
{
    if (replies->welcome)
        return "a second Welcome";
    if (welcome->protocol_version != RD_PROTOCOL_VERSION)
        return "a protocol version that was not offered";
    if (welcome->max_requests == 0)
        return "a Welcome that allows no request";
    replies->welcome = welcome;
    event->kind = RD_EVENT_WELCOME;
    return NULL;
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

static const char *read_start(rd_replies *replies, const Randd__Start *start, rd_event *event)
{
    rd_call *call = begin_event(replies, event, RD_EVENT_START, start->id);
    if (!call || call->kind != RD_CALL_REQUEST || call->value_bytes != 0)
        return "a Start that no request awaits";
    if (!is_name(start->dtype) || !is_name(start->backend) || !shape_is_possible(start))
        return "a Start that makes no sense";
    call->value_bytes = start->value_bytes;
    free_upload_slot(call);
    return NULL;
}

static void count_block(rd_event *event)
{
    event->kind = RD_EVENT_BLOCK;
    event->call->next += event->block.count;
    event->call->received += event->block.bytes;
}

static const char *read_block(rd_replies *replies, const Randd__Block *block, rd_event *event)
{
    rd_call *call = begin_event(replies, event, RD_EVENT_PAYLOAD, block->id);
    if (!call || call->value_bytes == 0)
        return "a block of no started request";
    if (block->position != call->next)
        return "a block out of order";
    if (block->bytes == 0 || block->bytes % call->value_bytes != 0)
        return "a block that is not whole values";
    if (block->bytes / call->value_bytes > call->end - call->next)
        return "more values than were asked for";
    if (is_window_full(call))
        return "a block beyond the window";
    if ((block->place_case == RANDD__BLOCK__PLACE_SLOT) != (call->mapping != NULL))
        return "a block by the wrong delivery";
    if (call->mapping ? block->bytes > call->mapping->slot_bytes
                      : block->bytes > replies->welcome->max_payload_bytes ||
                            block->bytes > MAX_PAYLOAD_BYTES)
        return "an oversized block";
    if (call->mapping &&
        (block->slot >= call->mapping->slots || call->mapping->held >> block->slot & 1))
        return "a block in a slot that is not its to fill";

    event->block = (randd_block){.bytes = block->bytes,
                                 .count = block->bytes / call->value_bytes,
                                 .position = block->position};
    event->slot = block->slot;
    if (call->mapping) {
        rd_mapping_hold_slot(call->mapping, block->slot);
        count_block(event);
    } else {
        replies->arriving = *event;
        replies->missing = block->bytes;
    }
    return NULL;
}

static randd_status read_payload(rd_replies *replies, rd_event *event)
{
    size_t buffered = rd_buffer_length(&replies->input);
    size_t bytes = buffered < replies->missing ? buffered : replies->missing;
    if (replies->destination && bytes > 0) {
        memcpy(replies->destination, rd_buffer_data(&replies->input), bytes);
        replies->destination += bytes;
    }
    rd_buffer_consume(&replies->input, bytes);
    replies->missing -= bytes;
    if (replies->missing > 0)
        return RANDD_AGAIN;
    *event = replies->arriving;
    replies->arriving.call = NULL;
    replies->destination = NULL;
    count_block(event);
    return RANDD_OK;
}

static const char *read_end(rd_replies *replies, const Randd__End *end, rd_event *event)
{
    rd_call *call = begin_event(replies, event, RD_EVENT_END, end->id);
    if (!call)
        return "an End that no request awaits";
    if (end->outcome == RANDD__END__OUTCOME__OUTCOME_FAILED) {
        read_error(end->error, &replies->failure);
        event->failure = &replies->failure;
    } else if (end->outcome == RANDD__END__OUTCOME__OUTCOME_DONE) {
        if (call->value_bytes == 0 || call->next != call->end)
            return "an End before all the values";
    } else if (end->outcome != RANDD__END__OUTCOME__OUTCOME_CANCELLED || call->owner ||
               call->kind != RD_CALL_REQUEST) {
        return "an End with an impossible outcome";
    }
    return NULL;
}

static const char *read_mapping(rd_replies *replies, const Randd__Mapping *mapping, rd_event *event)
{
    rd_call *call = begin_event(replies, event, RD_EVENT_MAPPING, mapping->id);
    if (!call || call->kind != RD_CALL_MAP)
        return "a Mapping that was not asked for";
    if (mapping->slots == 0 || mapping->slots > MAX_SLOTS || mapping->slot_bytes == 0 ||
        mapping->slot_bytes > mapping->bytes / mapping->slots || mapping->bytes > PTRDIFF_MAX)
        return "a Mapping whose slots do not fit it";
    return NULL;
}

static const char *read_answer(rd_replies *replies, uint64_t id, rd_event *event)
{
    rd_call *call = begin_event(replies, event, RD_EVENT_ANSWER, id);
    return call && call->answer == event->message->kind_case ? NULL
                                                             : "an answer that was not asked for";
}

static const char *read_message(rd_replies *replies, const Randd__ServerMessage *message,
                                rd_event *event)
{
    *event = (rd_event){.message = message};
    switch (message->kind_case) {
    case RANDD__SERVER_MESSAGE__KIND_WELCOME:
        return read_welcome(replies, message->welcome, event);
    case RANDD__SERVER_MESSAGE__KIND_START:
        return read_start(replies, message->start, event);
    case RANDD__SERVER_MESSAGE__KIND_BLOCK:
        return read_block(replies, message->block, event);
    case RANDD__SERVER_MESSAGE__KIND_END:
        return read_end(replies, message->end, event);
    case RANDD__SERVER_MESSAGE__KIND_MAPPING:
        return read_mapping(replies, message->mapping, event);
    case RANDD__SERVER_MESSAGE__KIND_CATALOGUE:
        return read_answer(replies, message->catalogue->id, event);
    case RANDD__SERVER_MESSAGE__KIND_REPORT:
        return read_answer(replies, message->report->id, event);
    case RANDD__SERVER_MESSAGE__KIND_DISCONNECTED:
        return read_answer(replies, message->disconnected->id, event);
    case RANDD__SERVER_MESSAGE__KIND_STOPPING:
        event->kind = RD_EVENT_STOPPING;
        return NULL;
    default:
        return "a message of no known kind";
    }
}

randd_status rd_replies_next(rd_replies *replies, rd_event *event, rd_error *error)
{
    recycle(replies, replies->ended);
    replies->ended = NULL;
    if (replies->arriving.call)
        return read_payload(replies, event);
    size_t buffered = rd_buffer_length(&replies->input);
    if (buffered < RD_FRAME_HEADER_BYTES)
        return RANDD_AGAIN;
    const uint8_t *frame = rd_buffer_data(&replies->input);
    size_t length = rd_frame_length(frame);
    if (length > (replies->welcome ? MAX_FRAME_BYTES : MAX_FIRST_FRAME_BYTES))
        return broken(error, replies->welcome ? "an oversized frame"
                                              : "no Welcome: is it randd, and does it need tls:?");
    if (buffered - RD_FRAME_HEADER_BYTES < length)
        return RANDD_AGAIN;

    rd_arena *arena = replies->welcome ? &replies->arena : &replies->welcome_arena;
    rd_arena_release(arena);
    if (replies->welcome)
        rd_arena_init(arena, replies->storage, sizeof replies->storage, MAX_UNPACKED_BYTES);
    const Randd__ServerMessage *message = rd_arena_unpack(arena, &randd__server_message__descriptor,
                                                          frame + RD_FRAME_HEADER_BYTES, length);
    rd_buffer_consume(&replies->input, RD_FRAME_HEADER_BYTES + length);
    if (arena->out_of_memory)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (!message)
        return broken(error, replies->welcome_arena.over_limit ? "an oversized Welcome"
                                                               : "a malformed message");
    if (message->kind_case == RANDD__SERVER_MESSAGE__KIND_FATAL) {
        /* To the client, a server with no memory left is one more server that has failed. */
        if (read_error(message->fatal, error) == RANDD_ERR_NO_MEMORY)
            error->status = RANDD_ERR_SERVER;
        return error->status;
    }
    const char *fault = read_message(replies, message, event);
    if (fault)
        return broken(error, fault);
    if (event->kind >= RD_EVENT_END) {
        TAILQ_REMOVE(&replies->calls, event->call, entry);
        replies->call_count--;
        replies->ended = event->call;
    }
    return RANDD_OK;
}
