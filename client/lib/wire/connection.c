#include "client/lib/wire/connection.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    REDIAL_MS = 10,
    KEPT_OUTPUT_BYTES = 65536,
    MAX_PIECE_BYTES = 4 << 20,
    LARGE_TABLE_BYTES = 64 << 10,
    UPLOAD_SLOTS = 4,
    MIN_DEFAULT_SLOT_BYTES = 65536 /* when the size is left to the daemon */
};

void rd_wire_fail(rd_wire *wire, randd_status status, const char *message)
{
    if (!rd_wire_failed(wire))
        rd_error_set(&wire->error, status, "%s", message);
}

/* Each phase gets the whole timeout, because the caller may have been away between phases. */
static void advance(rd_wire *wire)
{
    rd_wire_channel_phase before = wire->channel.phase;
    rd_wire_channel_advance(&wire->channel, &wire->error);
    if (wire->channel.phase != before)
        wire->deadline = rd_now() + wire->options->connect_timeout_ms;
}

void rd_wire_open(rd_wire *wire, const rd_address *address, rd_tls *tls,
                  const randd_options *options)
{
    *wire = (rd_wire){.outbox.error = &wire->error,
                      .options = options,
                      .deadline = rd_now() + options->connect_timeout_ms};
    rd_wire_channel_init(&wire->channel, address, tls);
    rd_replies_init(&wire->replies, &wire->outbox);

    Randd__Hello hello = RANDD__HELLO__INIT;
    hello.protocol_version = RD_PROTOCOL_VERSION;
    hello.software = "librandd " RANDD_VERSION;
    advance(wire);
    rd_wire_queue(&wire->outbox, RD_MESSAGE(HELLO, hello, &hello));
}

void rd_wire_close(rd_wire *wire, bool inherited)
{
    rd_replies_release(&wire->replies);
    for (rd_mapping *mapping = LIST_FIRST(&wire->mappings), *next; mapping; mapping = next) {
        next = LIST_NEXT(mapping, entry);
        rd_mapping_detach(mapping);
    }
    rd_wire_channel_close(&wire->channel, inherited);
    rd_buffer_release(&wire->outbox.frames);
}

static void send_queued(rd_wire *wire)
{
    rd_buffer *output = &wire->outbox.frames;
    while (rd_buffer_length(output) > 0) {
        size_t sent;
        if (rd_wire_failed(wire) || wire->channel.phase != RD_WIRE_CHANNEL_OPEN ||
            rd_wire_channel_send(&wire->channel, rd_buffer_data(output), rd_buffer_length(output),
                                 &sent, &wire->error) != RANDD_OK)
            return;
        rd_buffer_consume(output, sent);
        /* A server that is still taking in a long request is not silent. */
        if (wire->replies.welcome && rd_buffer_length(output) > 0)
            wire->deadline = RD_NEVER;
    }
    if (output->capacity > KEPT_OUTPUT_BYTES)
        rd_buffer_release(output);
}

void rd_wire_flush(rd_wire *wire, int epoll_fd)
{
    send_queued(wire);
    if (epoll_fd >= 0 && !rd_wire_failed(wire))
        rd_wire_channel_watch(&wire->channel, epoll_fd, rd_wire_poll_events(wire), &wire->error);
}

bool rd_wire_receive(rd_wire *wire, bool wait)
{
    if (rd_wire_failed(wire))
        return false;
    if (wire->channel.phase != RD_WIRE_CHANNEL_OPEN) {
        advance(wire);
        return false;
    }
    struct iovec parts[2];
    size_t received;
    size_t part_count = rd_replies_space(&wire->replies, parts);
    if (part_count == 0) {
        rd_error_set(&wire->error, RANDD_ERR_NO_MEMORY, "out of memory");
        return false;
    }
    randd_status status = rd_wire_channel_receive(&wire->channel, parts, part_count, wait,
                                                  wire->maps_awaited > 0, &received, &wire->error);
    if (status == RANDD_ERR_CONNECTION && !wire->replies.welcome &&
        wire->channel.address->kind == RD_ADDRESS_TCP)
        rd_error_set(&wire->error, status, "closed with no Welcome: does it need tls:?");
    if (status != RANDD_OK)
        return false;
    rd_replies_received(&wire->replies, received);
    if (wire->replies.welcome)
        wire->deadline = RD_NEVER;
    return true;
}

static void finish_map(rd_wire *wire, rd_event *event)
{
    rd_mapping *mapping = event->call->mapping;
    wire->maps_awaited--;
    if (event->kind == RD_EVENT_END) {
        rd_mapping_detach(mapping);
    } else if (rd_mapping_open(mapping, event->message->mapping,
                               rd_descriptors_take(&wire->channel.descriptors),
                               &wire->mapping_failure) != RANDD_OK) {
        event->kind = RD_EVENT_END;
        event->failure = &wire->mapping_failure;
    }
}

bool rd_wire_next_event(rd_wire *wire, rd_event *event)
{
    while (!rd_wire_failed(wire) &&
           rd_replies_next(&wire->replies, event, &wire->error) == RANDD_OK) {
        const rd_call *call = event->call;
        if (event->kind == RD_EVENT_WELCOME)
            wire->deadline = RD_NEVER;
        if (call && call->kind == RD_CALL_MAP)
            finish_map(wire, event);
        if (!call || call->owner)
            return true;
        if (event->kind == RD_EVENT_BLOCK && call->mapping)
            rd_mapping_release_slot(call->mapping, event->slot);
    }
    return false;
}

short rd_wire_poll_events(const rd_wire *wire)
{
    return rd_wire_channel_events(&wire->channel, rd_buffer_length(&wire->outbox.frames) > 0);
}

bool rd_wire_needs_no_poll(const rd_wire *wire)
{
    return wire->channel.phase == RD_WIRE_CHANNEL_IDLE || rd_tls_buffered(&wire->channel.session);
}

bool rd_wire_can_block(const rd_wire *wire)
{
    return wire->replies.welcome && !wire->channel.session.ssl &&
           rd_buffer_length(&wire->outbox.frames) == 0;
}

rd_time rd_wire_wake_time(rd_wire *wire, rd_time now)
{
    if (wire->channel.phase == RD_WIRE_CHANNEL_IDLE)
        return now + REDIAL_MS;
    if (rd_wire_failed(wire) || rd_wire_needs_no_poll(wire))
        return now;
    if (wire->replies.welcome && !rd_replies_are_owed(&wire->replies))
        wire->deadline = RD_NEVER;
    else if (wire->deadline == RD_NEVER)
        wire->deadline = now + wire->options->silence_timeout_ms;
    return wire->deadline;
}

void rd_wire_expire(rd_wire *wire, rd_time now)
{
    if (now < wire->deadline || rd_wire_failed(wire))
        return;
    if (rd_wire_channel_skip(&wire->channel))
        advance(wire);
    else if (wire->replies.welcome)
        rd_error_set(&wire->error, RANDD_ERR_TIMEOUT, "the server was silent for %u ms",
                     wire->options->silence_timeout_ms);
    else
        rd_error_set(&wire->error, RANDD_ERR_TIMEOUT, "no answer within %u ms",
                     wire->options->connect_timeout_ms);
}

bool rd_wire_has_feature(const rd_wire *wire, const char *feature)
{
    const Randd__Welcome *welcome = wire->replies.welcome;
    for (size_t i = 0; i < welcome->n_features; i++)
        if (strcmp(welcome->features[i], feature) == 0)
            return true;
    return false;
}

/* If no call will end by itself, the new one goes out anyway, and the server refuses it. */
bool rd_wire_is_full(const rd_wire *wire)
{
    return !wire->replies.welcome ||
           (wire->replies.call_count >= wire->replies.welcome->max_requests &&
            rd_replies_are_owed(&wire->replies));
}

static randd_status check_size(const rd_wire *wire, size_t bytes, rd_error *error)
{
    if (bytes > wire->replies.welcome->max_frame_bytes || bytes > INT32_MAX)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "the request takes %zu bytes, and the server's frame limit is %" PRIu64,
                       bytes, wire->replies.welcome->max_frame_bytes);
    return RANDD_OK;
}

static size_t piece_bytes(const rd_wire *wire)
{
    uint64_t advised = wire->replies.welcome->piece_bytes;
    return advised ? MIN(advised, MAX_PIECE_BYTES) : MAX_PIECE_BYTES;
}

size_t rd_wire_piece_room(const rd_wire *wire, const rd_query *query)
{
    uint64_t frame = wire->replies.welcome->max_frame_bytes;
    size_t rest = protobuf_c_message_get_packed_size(&query->message.base);
    /* A large table is sent and built again for each piece, so it calls for longer ones. */
    size_t wanted = MAX(piece_bytes(wire), rest >= LARGE_TABLE_BYTES ? 4 * rest : 0);
    return MIN(wanted, frame - MIN(rest + RD_PIECE_OVERHEAD_BYTES, frame));
}

/* Without one, the call's slices go in its frame. */
static void take_upload_slot(const rd_wire *wire, rd_call *call)
{
    rd_mapping *upload = rd_mappings_find_upload(&wire->mappings);
    if (!upload || call->slice_bytes == 0 || call->slice_bytes > upload->slot_bytes ||
        (uint32_t)__builtin_popcountll(upload->held) == upload->slots)
        return;
    call->upload = upload;
    call->upload_slot = (uint32_t)__builtin_ctzll(~upload->held);
}

randd_status rd_wire_request(rd_wire *wire, const rd_query *query, const rd_plan *sliced,
                             rd_call call, rd_call **sent, rd_error *error)
{
    Randd__Request request = query->message;
    Randd__Part part = RANDD__PART__INIT;
    part.first = call.next;
    part.count = request.endless ? 0 : call.end - call.next;
    bool is_part = call.next != 0 || call.end != query->total;
    if (is_part || sliced)
        request.part = &part;
    request.id = call.id = ++wire->last_id;
    request.window = call.allowed;
    request.mapping = call.mapping ? call.mapping->id : 0;

    if (call.mapping && call.mapping->on_gpu) {
        request.in_place = is_part;
        /* A GPU array's slot is held for as long as its values may be in use. */
        if (call.mapping->held)
            rd_mapping_release_slot(call.mapping, 0);
    }

    rd_piece piece;
    size_t bound = rd_query_frame_bound(query);
    if (sliced) {
        const rd_range positions = {part.first, part.count};
        call.slice_bytes = rd_slices_room(sliced, positions);
        take_upload_slot(wire, &call);
        bound += RD_PIECE_OVERHEAD_BYTES + rd_piece_attach(&piece, &request, sliced, positions,
                                                           call.upload, call.upload_slot);
    }

    /* The frame is packed after the queued bytes, and joins them only if no check fails. */
    uint8_t *room = rd_buffer_reserve(&wire->outbox.frames, bound);
    if (!room)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    size_t frame_bytes = rd_frame_pack(&RD_MESSAGE(REQUEST, request, &request)->base, room);
    if (check_size(wire, frame_bytes - RD_FRAME_HEADER_BYTES, error) != RANDD_OK ||
        rd_replies_expect(&wire->replies, call, sent, error) != RANDD_OK)
        return error->status;
    wire->outbox.frames.end += frame_bytes;
    return RANDD_OK;
}

randd_status rd_wire_ask(rd_wire *wire, void *owner, const rd_wire_question *question,
                         rd_call **sent, rd_error *error)
{
    const rd_call call = {.id = ++wire->last_id,
                          .kind = RD_CALL_QUESTION,
                          .owner = owner,
                          .answer = question->answer};
    *question->id = call.id;
    if (check_size(wire, protobuf_c_message_get_packed_size(&question->message.base), error) !=
            RANDD_OK ||
        rd_replies_expect(&wire->replies, call, sent, error) != RANDD_OK)
        return error->status;
    rd_wire_queue(&wire->outbox, &question->message);
    return RANDD_OK;
}

static randd_status send_map(rd_wire *wire, void *owner, const rd_gpu *gpu, Randd__Map map,
                             rd_call **sent, rd_error *error)
{
    rd_call call = {.id = map.id = ++wire->last_id, .kind = RD_CALL_MAP, .owner = owner};
    call.mapping = rd_mappings_add(&wire->mappings, &wire->outbox, call.id, gpu);
    if (!call.mapping)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (rd_replies_expect(&wire->replies, call, sent, error) != RANDD_OK) {
        rd_mapping_detach(call.mapping);
        return error->status;
    }
    wire->maps_awaited++;
    if (gpu)
        map.device_uuid = (ProtobufCBinaryData){RD_GPU_UUID_BYTES, call.mapping->gpu.uuid};
    rd_wire_queue(&wire->outbox, RD_MESSAGE(MAP, map, &map));
    return RANDD_OK;
}

randd_status rd_wire_map(rd_wire *wire, void *owner, const rd_gpu *gpu, size_t bytes,
                         rd_call **sent, rd_error *error)
{
    Randd__Map map = RANDD__MAP__INIT;
    if (gpu) {
        map.slots = 1;
        map.slot_bytes = bytes > 0 ? bytes : 1;
    } else if (bytes > MIN_DEFAULT_SLOT_BYTES) {
        map.slot_bytes = (bytes / MIN_DEFAULT_SLOT_BYTES + 1) * MIN_DEFAULT_SLOT_BYTES;
    }
    return send_map(wire, owner, gpu, map, sent, error);
}

randd_status rd_wire_map_upload(rd_wire *wire, void *owner, rd_call **sent, rd_error *error)
{
    Randd__Map map = RANDD__MAP__INIT;
    map.slots = UPLOAD_SLOTS;
    map.slot_bytes = piece_bytes(wire);
    if (send_map(wire, owner, NULL, map, sent, error) != RANDD_OK)
        return error->status;
    (*sent)->mapping->is_upload = true;
    return RANDD_OK;
}
