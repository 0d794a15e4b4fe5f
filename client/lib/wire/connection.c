#include "client/lib/wire/connection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    REDIAL_MS = 10,
    KEPT_OUTPUT_BYTES = 65536,
    MAX_WELCOME_BYTES = 65536,
    GPU_SLACK_BYTES = 8 << 20,
    LEAST_CHOSEN_SLOT_BYTES = 65536 /* when the size is left to the daemon */
};

/* A ClientMessage that holds body. */
#define MESSAGE(KIND, field, body)                                                                \
    (&(Randd__ClientMessage){.base = PROTOBUF_C_MESSAGE_INIT(&randd__client_message__descriptor), \
                             .kind_case = RANDD__CLIENT_MESSAGE__KIND_##KIND,                     \
                             .field = (body)})

static void queue(rd_wire_connection *connection, const Randd__ClientMessage *message)
{
    if (!rd_wire_connection_failed(connection) &&
        !rd_frame_append(&connection->output, &message->base))
        rd_error_set(&connection->error, RANDD_ERR_NO_MEMORY, "out of memory");
}

/* Each step has the whole time, because the caller may have been away between them. */
static void advance(rd_wire_connection *connection)
{
    rd_wire_channel_phase before = connection->channel.phase;
    rd_wire_channel_advance(&connection->channel, &connection->error);
    if (connection->channel.phase != before)
        connection->deadline = rd_now() + connection->connect_timeout_ms;
}

void rd_wire_connection_open(rd_wire_connection *connection, const rd_address *address, rd_tls *tls,
                             const randd_options *options)
{
    *connection = (rd_wire_connection){.connect_timeout_ms = options->connect_timeout_ms,
                                       .silence_timeout_ms = options->silence_timeout_ms,
                                       .deadline = rd_now() + options->connect_timeout_ms};
    rd_wire_channel_init(&connection->channel, address, tls);
    rd_replies_init(&connection->replies);
    rd_arena_init(&connection->welcome_arena, NULL, 0, MAX_WELCOME_BYTES);

    Randd__Hello hello = RANDD__HELLO__INIT;
    hello.protocol_version = RD_PROTOCOL_VERSION;
    hello.software = "librandd " RANDD_VERSION;
    advance(connection);
    queue(connection, MESSAGE(HELLO, hello, &hello));
}

void rd_wire_connection_close(rd_wire_connection *connection, bool inherited)
{
    for (rd_call *call = TAILQ_FIRST(&connection->replies.calls), *next; call; call = next) {
        next = TAILQ_NEXT(call, entry);
        rd_wire_connection_free_call(connection, call);
    }
    free(connection->spare_call);
    for (rd_wire_mapping *mapping = LIST_FIRST(&connection->mappings), *next; mapping;
         mapping = next) {
        next = LIST_NEXT(mapping, entry);
        rd_wire_mapping_disown(mapping);
    }
    rd_wire_channel_close(&connection->channel, inherited);
    rd_replies_release(&connection->replies);
    rd_buffer_release(&connection->output);
    rd_arena_release(&connection->welcome_arena);
}

void rd_wire_connection_flush(rd_wire_connection *connection)
{
    rd_buffer *output = &connection->output;
    while (rd_buffer_length(output) > 0) {
        size_t sent;
        if (rd_wire_connection_failed(connection) ||
            connection->channel.phase != RD_WIRE_CHANNEL_OPEN ||
            rd_wire_channel_send(&connection->channel, rd_buffer_data(output),
                                 rd_buffer_length(output), &sent, &connection->error) != RANDD_OK)
            return;
        rd_buffer_consume(output, sent);
        /* A server that is still taking in a long request is not silent. */
        if (connection->welcome && rd_buffer_length(output) > 0)
            connection->deadline = RD_NEVER;
    }
    if (output->capacity > KEPT_OUTPUT_BYTES)
        rd_buffer_release(output);
}

bool rd_wire_connection_receive(rd_wire_connection *connection, bool wait)
{
    if (rd_wire_connection_failed(connection))
        return false;
    if (connection->channel.phase != RD_WIRE_CHANNEL_OPEN) {
        advance(connection);
        return false;
    }
    struct iovec parts[2];
    size_t received;
    size_t part_count = rd_replies_space(&connection->replies, parts);
    if (part_count == 0) {
        rd_error_set(&connection->error, RANDD_ERR_NO_MEMORY, "out of memory");
        return false;
    }
    randd_status status = rd_wire_channel_receive(&connection->channel, parts, part_count, wait,
                                                  &received, &connection->error);
    if (status == RANDD_ERR_CONNECTION && !connection->welcome &&
        connection->channel.address->kind == RD_ADDRESS_TCP)
        rd_error_set(&connection->error, status, "closed with no Welcome: does it need tls:?");
    if (status != RANDD_OK)
        return false;
    rd_replies_received(&connection->replies, received);
    if (connection->welcome)
        connection->deadline = RD_NEVER;
    return true;
}

static void keep_welcome(rd_wire_connection *connection, const Randd__Welcome *welcome)
{
    rd_arena *arena = &connection->welcome_arena;
    size_t bytes = randd__welcome__get_packed_size(welcome);
    uint8_t *packed = rd_arena_alloc(arena, bytes, 1);
    if (packed) {
        randd__welcome__pack(welcome, packed);
        connection->welcome = rd_arena_unpack(arena, &randd__welcome__descriptor, packed, bytes);
    }
    connection->deadline = RD_NEVER;
    if (arena->out_of_memory)
        rd_error_set(&connection->error, RANDD_ERR_NO_MEMORY, "out of memory");
    else if (!connection->welcome)
        rd_error_set(&connection->error, RANDD_ERR_PROTOCOL,
                     "the server sent an oversized Welcome");
}

bool rd_wire_connection_next_event(rd_wire_connection *connection, rd_event *event)
{
    if (rd_wire_connection_failed(connection) ||
        rd_replies_next(&connection->replies, event, &connection->error) != RANDD_OK)
        return false;
    if (event->kind == RD_EVENT_WELCOME)
        keep_welcome(connection, event->message->welcome);
    return true;
}

short rd_wire_connection_poll_events(const rd_wire_connection *connection)
{
    return rd_wire_channel_events(&connection->channel, rd_buffer_length(&connection->output) > 0);
}

bool rd_wire_connection_needs_no_poll(const rd_wire_connection *connection)
{
    return connection->channel.phase == RD_WIRE_CHANNEL_IDLE ||
           rd_tls_buffered(&connection->channel.session);
}

static bool is_owed(const rd_wire_connection *connection)
{
    const rd_call *call = TAILQ_FIRST(&connection->replies.calls);
    while (call && !rd_call_is_owed(call))
        call = TAILQ_NEXT(call, entry);
    return call != NULL;
}

rd_time rd_wire_connection_wake_time(rd_wire_connection *connection, rd_time now)
{
    if (connection->channel.phase == RD_WIRE_CHANNEL_IDLE)
        return now + REDIAL_MS;
    if (rd_wire_connection_failed(connection) || rd_wire_connection_needs_no_poll(connection))
        return now;
    if (connection->welcome && !is_owed(connection))
        connection->deadline = RD_NEVER;
    else if (connection->deadline == RD_NEVER)
        connection->deadline = now + connection->silence_timeout_ms;
    return connection->deadline;
}

void rd_wire_connection_expire(rd_wire_connection *connection, rd_time now)
{
    if (now < connection->deadline || rd_wire_connection_failed(connection))
        return;
    if (rd_wire_channel_skip(&connection->channel))
        advance(connection);
    else if (connection->welcome)
        rd_error_set(&connection->error, RANDD_ERR_TIMEOUT, "the server was silent for %u ms",
                     connection->silence_timeout_ms);
    else
        rd_error_set(&connection->error, RANDD_ERR_TIMEOUT, "no answer within %u ms",
                     connection->connect_timeout_ms);
}

/* If nothing will end by itself, the call goes out all the same and the server refuses it. */
bool rd_wire_connection_is_full(const rd_wire_connection *connection)
{
    return connection->replies.call_count >= connection->welcome->max_requests &&
           is_owed(connection);
}

static rd_call *add_call(rd_wire_connection *connection, rd_call_kind kind,
                         rd_wire_mapping *mapping)
{
    rd_call *call = connection->spare_call ? connection->spare_call : malloc(sizeof *call);
    if (!call)
        return NULL;
    connection->spare_call = NULL;
    *call = (rd_call){.id = ++connection->last_id, .kind = kind, .mapping = mapping};
    if (mapping)
        mapping->users++;
    rd_replies_expect(&connection->replies, call);
    return call;
}

void rd_wire_connection_free_call(rd_wire_connection *connection, rd_call *call)
{
    if (call->mapping)
        rd_wire_mapping_drop_user(call->mapping);
    free(connection->spare_call);
    connection->spare_call = call;
}

randd_status rd_wire_connection_request(rd_wire_connection *connection, const rd_query *query,
                                        const rd_wire_order *order, rd_call **call, rd_error *error)
{
    Randd__Request request = query->message;
    Randd__Part part = RANDD__PART__INIT;
    part.first = order->first;
    part.count = request.endless ? 0 : order->end - order->first;
    if (order->first != 0 || order->end != query->total)
        request.part = &part;
    request.id = connection->last_id + 1;
    request.window = order->window;
    request.mapping = order->mapping ? order->mapping->id : 0;

    /* A GPU array's slot is held for as long as its values may be in use. */
    if (order->mapping && order->mapping->slots.held)
        rd_wire_mapping_release_slot(order->mapping, 0);

    /* Packed beyond the queue's end, which moves only if all goes well. */
    uint8_t *room = rd_buffer_reserve(&connection->output, rd_query_frame_bound(query));
    if (!room)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    size_t frame_bytes = rd_frame_pack(&MESSAGE(REQUEST, request, &request)->base, room);
    size_t bytes = frame_bytes - RD_FRAME_HEADER_BYTES;
    if (bytes > connection->welcome->max_frame_bytes || bytes > INT32_MAX)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "the request takes %zu bytes, and the server's frame limit is %" PRIu64,
                       bytes, connection->welcome->max_frame_bytes);
    rd_call *added = add_call(connection, RD_CALL_REQUEST, order->mapping);
    if (!added)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    added->next = order->first;
    added->end = order->end;
    added->allowed = order->window ? order->window : RD_UNLIMITED;
    added->slots = order->mapping ? &order->mapping->slots : NULL;
    connection->output.end += frame_bytes;
    *call = added;
    return RANDD_OK;
}

rd_call *rd_wire_connection_describe(rd_wire_connection *connection)
{
    rd_call *call = add_call(connection, RD_CALL_DESCRIBE, NULL);
    if (call) {
        Randd__Describe describe = RANDD__DESCRIBE__INIT;
        describe.id = call->id;
        queue(connection, MESSAGE(DESCRIBE, describe, &describe));
    }
    return call;
}

rd_call *rd_wire_connection_map(rd_wire_connection *connection, const rd_gpu *gpu, size_t bytes)
{
    rd_wire_mapping *mapping = rd_wire_mapping_new(gpu);
    rd_call *call = mapping ? add_call(connection, RD_CALL_MAP, mapping) : NULL;
    if (!call) {
        free(mapping);
        return NULL;
    }
    connection->channel.descriptors.awaited++;
    mapping->id = call->id;
    mapping->connection = connection;
    LIST_INSERT_HEAD(&connection->mappings, mapping, entry);

    Randd__Map map = RANDD__MAP__INIT;
    map.id = call->id;
    if (gpu) {
        map.slots = 1;
        map.slot_bytes = bytes > 0 ? bytes : 1;
        map.device_uuid = (ProtobufCBinaryData){RD_GPU_UUID_BYTES, mapping->gpu.uuid};
    } else if (bytes > LEAST_CHOSEN_SLOT_BYTES) {
        map.slot_bytes = (bytes / LEAST_CHOSEN_SLOT_BYTES + 1) * LEAST_CHOSEN_SLOT_BYTES;
    }
    queue(connection, MESSAGE(MAP, map, &map));
    return call;
}

void rd_wire_connection_credit(rd_wire_connection *connection, rd_call *call, uint64_t bytes)
{
    Randd__Credit credit = RANDD__CREDIT__INIT;
    credit.id = call->id;
    credit.bytes = bytes;
    call->allowed += bytes;
    queue(connection, MESSAGE(CREDIT, credit, &credit));
}

void rd_wire_connection_cancel(rd_wire_connection *connection, rd_call *call)
{
    call->leg = NULL;
    if (connection->replies.arriving.call == call)
        connection->replies.sink = NULL;
    if (call->kind != RD_CALL_REQUEST)
        return;
    Randd__Cancel cancel = RANDD__CANCEL__INIT;
    cancel.id = call->id;
    call->cancelled = true;
    queue(connection, MESSAGE(CANCEL, cancel, &cancel));
}

static bool suits(const rd_wire_mapping *mapping, const rd_gpu *gpu, size_t bytes)
{
    if (!gpu)
        return !mapping->on_gpu && mapping->slots.bytes >= bytes;
    /* A small array must not pin a large allocation. */
    return mapping->on_gpu && mapping->gpu.ordinal == gpu->ordinal &&
           mapping->slots.bytes >= bytes && mapping->slots.bytes / 2 <= bytes + GPU_SLACK_BYTES;
}

rd_wire_mapping *rd_wire_connection_idle_mapping(rd_wire_connection *connection, const rd_gpu *gpu,
                                                 size_t bytes)
{
    rd_wire_mapping *best = NULL;
    for (rd_wire_mapping *mapping = LIST_FIRST(&connection->mappings); mapping;
         mapping = LIST_NEXT(mapping, entry))
        if (rd_wire_mapping_is_idle(mapping) && suits(mapping, gpu, bytes) &&
            (!best || mapping->bytes < best->bytes))
            best = mapping;
    return best;
}

size_t rd_wire_connection_count_rings(const rd_wire_connection *connection)
{
    size_t count = 0;
    for (const rd_wire_mapping *mapping = LIST_FIRST(&connection->mappings); mapping;
         mapping = LIST_NEXT(mapping, entry))
        count += !mapping->on_gpu;
    return count;
}

void rd_wire_connection_unmap(rd_wire_mapping *mapping)
{
    Randd__Unmap unmap = RANDD__UNMAP__INIT;
    unmap.mapping = mapping->id;
    queue(mapping->connection, MESSAGE(UNMAP, unmap, &unmap));
    rd_wire_mapping_disown(mapping);
}

bool rd_wire_connection_trim(rd_wire_connection *connection, size_t keep)
{
    size_t idle = 0;
    for (rd_wire_mapping *mapping = LIST_FIRST(&connection->mappings), *next; mapping;
         mapping = next) {
        next = LIST_NEXT(mapping, entry);
        if (rd_wire_mapping_is_idle(mapping) && ++idle > keep)
            rd_wire_connection_unmap(mapping);
    }
    return idle > keep;
}

void rd_wire_mapping_release_slot(rd_wire_mapping *mapping, uint32_t slot)
{
    mapping->slots.held &= ~(UINT64_C(1) << slot);
    if (!mapping->connection)
        return;
    Randd__Release release = RANDD__RELEASE__INIT;
    release.mapping = mapping->id;
    release.slot = slot;
    queue(mapping->connection, MESSAGE(RELEASE, release, &release));
}

void rd_wire_mapping_drop_user(rd_wire_mapping *mapping)
{
    mapping->users--;
    rd_wire_mapping_collect(mapping);
}
