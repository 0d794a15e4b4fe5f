#include "daemon/session/outbox.h"

#include <unistd.h>

enum {
    KEPT_BYTES = 2048, /* an idle connection holds no larger buffer */
    FULL_BYTES = 64 << 10
};

void rd_outbox_init(rd_outbox *outbox, uint64_t (*now)(void))
{
    *outbox = (rd_outbox){.now = now, .descriptor = -1};
    STAILQ_INIT(&outbox->payloads);
}

void rd_outbox_shut(rd_outbox *outbox, rd_outbox_state state)
{
    if (outbox->state < state)
        outbox->state = state;
}

static void close_descriptor(rd_outbox *outbox)
{
    if (outbox->descriptor >= 0)
        close(outbox->descriptor);
    outbox->descriptor = -1;
}

void rd_outbox_release(rd_outbox *outbox)
{
    rd_buffer_release(&outbox->frames);
    close_descriptor(outbox);
}

static uint64_t frames_added(const rd_outbox *outbox)
{
    return outbox->frames_sent + rd_buffer_length(&outbox->frames);
}

uint8_t *rd_outbox_extend(rd_outbox *outbox, size_t bytes)
{
    if (outbox->state != RD_OUTBOX_OPEN)
        return NULL;
    uint8_t *room = rd_buffer_reserve(&outbox->frames, bytes);
    if (room)
        outbox->frames.end += bytes;
    else
        outbox->state = RD_OUTBOX_BROKEN;
    return room;
}

void rd_outbox_add(rd_outbox *outbox, const Randd__ServerMessage *message)
{
    if (outbox->state == RD_OUTBOX_OPEN && !rd_frame_append(&outbox->frames, &message->base))
        outbox->state = RD_OUTBOX_BROKEN;
}

void rd_outbox_add_payload(rd_outbox *outbox, rd_payload *payload)
{
    if (STAILQ_EMPTY(&outbox->payloads)) {
        outbox->payload_began = outbox->now();
        outbox->wrote = outbox->writing;
        outbox->writing = (rd_period){outbox->payload_began, UINT64_MAX};
    }
    payload->after = frames_added(outbox);
    STAILQ_INSERT_TAIL(&outbox->payloads, payload, entry);
}

void rd_outbox_add_descriptor(rd_outbox *outbox, int descriptor)
{
    outbox->descriptor = descriptor;
    outbox->descriptor_after = frames_added(outbox);
}

bool rd_outbox_is_empty(const rd_outbox *outbox)
{
    return rd_buffer_length(&outbox->frames) == 0 && STAILQ_EMPTY(&outbox->payloads);
}

bool rd_outbox_has_room(const rd_outbox *outbox)
{
    return outbox->state == RD_OUTBOX_OPEN && outbox->descriptor < 0 &&
           rd_buffer_length(&outbox->frames) < FULL_BYTES;
}

/* The first payload, if no frame is left before it. */
static const rd_payload *due_payload(const rd_outbox *outbox)
{
    const rd_payload *first = STAILQ_FIRST(&outbox->payloads);
    return first && first->after == outbox->frames_sent ? first : NULL;
}

bool rd_outbox_can_send(const rd_outbox *outbox)
{
    const rd_payload *due = due_payload(outbox);
    return outbox->state != RD_OUTBOX_BROKEN &&
           (due ? due->data != NULL : rd_buffer_length(&outbox->frames) != 0);
}

static bool descriptor_is_due(const rd_outbox *outbox)
{
    return outbox->descriptor >= 0 && outbox->descriptor_after == outbox->frames_sent &&
           !due_payload(outbox);
}

static void add_part(rd_output *output, void *base, size_t from, size_t to)
{
    if (from < to)
        output->parts[output->count++] = (struct iovec){(uint8_t *)base + from, to - from};
}

bool rd_outbox_output(const rd_outbox *outbox, rd_output *output)
{
    output->count = 0;
    output->descriptor = descriptor_is_due(outbox) ? outbox->descriptor : -1;
    if (outbox->state == RD_OUTBOX_BROKEN)
        return false;
    /* A descriptor travels with the first byte of a send, so its frame must begin one. */
    bool stops_short = outbox->descriptor >= 0 && output->descriptor < 0;
    uint64_t limit = stops_short ? outbox->descriptor_after : frames_added(outbox);

    uint8_t *frames = rd_buffer_data(&outbox->frames);
    size_t frames_done = 0, payload_done = outbox->payload_sent;
    const rd_payload *payload = STAILQ_FIRST(&outbox->payloads);
    for (; payload && payload->after <= limit; payload = STAILQ_NEXT(payload, entry)) {
        add_part(output, frames, frames_done, payload->after - outbox->frames_sent);
        frames_done = payload->after - outbox->frames_sent;
        if (!payload->data || output->count + 2 > RD_OUTPUT_PARTS)
            return output->count != 0;
        add_part(output, payload->data, payload_done, payload->bytes);
        payload_done = 0;
    }
    add_part(output, frames, frames_done, limit - outbox->frames_sent);
    return output->count != 0;
}

rd_payload *rd_outbox_pop(rd_outbox *outbox)
{
    rd_payload *first = STAILQ_FIRST(&outbox->payloads);
    if (first)
        STAILQ_REMOVE_HEAD(&outbox->payloads, entry);
    outbox->payload_sent = 0;
    return first;
}

/* Subtracts up to limit from *bytes, and returns what it subtracted. */
static size_t take(size_t *bytes, size_t limit)
{
    size_t part = *bytes < limit ? *bytes : limit;
    *bytes -= part;
    return part;
}

rd_payload *rd_outbox_consume(rd_outbox *outbox, size_t *bytes)
{
    if (*bytes != 0 && descriptor_is_due(outbox))
        close_descriptor(outbox);
    rd_payload *first = STAILQ_FIRST(&outbox->payloads);
    size_t frame_bytes = take(bytes, first ? first->after - outbox->frames_sent : SIZE_MAX);
    rd_buffer_consume(&outbox->frames, frame_bytes);
    outbox->frames_sent += frame_bytes;
    if (rd_buffer_length(&outbox->frames) == 0 && outbox->frames.capacity > KEPT_BYTES)
        rd_buffer_release(&outbox->frames);
    if (!first)
        return NULL;

    outbox->payload_sent += take(bytes, first->bytes - outbox->payload_sent);
    if (outbox->payload_sent < first->bytes)
        return NULL;
    uint64_t now = outbox->now();
    first->write_ns = now - outbox->payload_began;
    outbox->payload_began = now;
    if (!STAILQ_NEXT(first, entry))
        outbox->writing.until = now;
    return rd_outbox_pop(outbox);
}
