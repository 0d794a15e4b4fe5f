/* What is waiting to be sent, in order. Payloads stay in their own buffers. */
#include "daemon/session/parts.h"
#include "proto/frame.h"

#include <unistd.h>

enum {
    KEPT_BYTES = 2048 /* an idle connection holds no larger buffer */
};

static uint64_t frames_added(const rd_outbox *outbox)
{
    return outbox->frames_sent + rd_buffer_length(&outbox->frames);
}

void rd_outbox_add(rd_session *session, const Randd__ServerMessage *message)
{
    if (!session->failed && !session->broken &&
        !rd_frame_append(&session->outbox.frames, &message->base))
        session->broken = true;
}

void rd_outbox_add_payload(rd_session *session, rd_block *block)
{
    rd_outbox *outbox = &session->outbox;
    if (STAILQ_EMPTY(&outbox->payloads)) {
        outbox->writing_from = outbox->payload_began = session->host->now();
        outbox->writing_until = UINT64_MAX;
    }
    block->announced = true;
    block->after = frames_added(outbox);
    STAILQ_INSERT_TAIL(&outbox->payloads, block, entry);
}

void rd_outbox_add_descriptor(rd_session *session, int descriptor)
{
    session->outbox.descriptor = descriptor;
    session->outbox.descriptor_after = frames_added(&session->outbox);
}

bool rd_outbox_is_empty(const rd_outbox *outbox)
{
    return rd_buffer_length(&outbox->frames) == 0 && STAILQ_EMPTY(&outbox->payloads);
}

/* The first payload, if no frame is left before it. */
static rd_block *due_payload(const rd_outbox *outbox)
{
    rd_block *block = STAILQ_FIRST(&outbox->payloads);
    return block && block->after == outbox->frames_sent ? block : NULL;
}

bool rd_outbox_can_send(const rd_outbox *outbox)
{
    const rd_block *due = due_payload(outbox);
    return due ? due->state == RD_BLOCK_READY : rd_buffer_length(&outbox->frames) != 0;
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

bool rd_session_output(const rd_session *session, rd_output *output)
{
    const rd_outbox *outbox = &session->outbox;
    output->count = 0;
    output->descriptor = descriptor_is_due(outbox) ? outbox->descriptor : -1;
    if (session->broken)
        return false;
    /* A descriptor travels with the first byte of a send, so its frame must begin one. */
    bool stops_short = outbox->descriptor >= 0 && output->descriptor < 0;
    uint64_t limit = stops_short ? outbox->descriptor_after : frames_added(outbox);

    uint8_t *frames = rd_buffer_data(&outbox->frames);
    size_t frames_done = 0, payload_done = outbox->payload_sent;
    const rd_block *block = STAILQ_FIRST(&outbox->payloads);
    for (; block && block->after <= limit; block = STAILQ_NEXT(block, entry)) {
        add_part(output, frames, frames_done, block->after - outbox->frames_sent);
        frames_done = block->after - outbox->frames_sent;
        if (block->state != RD_BLOCK_READY || output->count + 2 > RD_OUTPUT_PARTS)
            return output->count != 0;
        add_part(output, block->errand.job.task.out, payload_done, block->bytes);
        payload_done = 0;
    }
    add_part(output, frames, frames_done, limit - outbox->frames_sent);
    return output->count != 0;
}

static void drop_first_payload(rd_session *session)
{
    rd_outbox *outbox = &session->outbox;
    rd_block *block = STAILQ_FIRST(&outbox->payloads);
    STAILQ_REMOVE_HEAD(&outbox->payloads, entry);
    outbox->payload_sent = 0;
    rd_block_discard(session, block);
}

static void finish_payload(rd_session *session, const rd_block *block)
{
    rd_outbox *outbox = &session->outbox;
    rd_metrics *metrics = session->host->metrics;
    rd_metric_backend backend = rd_backend_label(block->errand.job.on_gpu);
    uint64_t now = session->host->now();
    rd_metrics_delivered(metrics, backend, RD_METRIC_SOCKET, block->errand.job.task.count,
                         block->bytes);
    rd_metrics_time(metrics, RD_LATENCY_WRITE, backend, now - outbox->payload_began);
    rd_metrics_count_by(metrics, RD_COUNT_WRITING_NS, now - outbox->payload_began);
    outbox->payload_began = now;
    drop_first_payload(session);
    if (STAILQ_EMPTY(&outbox->payloads))
        outbox->writing_until = now;
}

static void close_descriptor(rd_outbox *outbox)
{
    if (outbox->descriptor >= 0)
        close(outbox->descriptor);
    outbox->descriptor = -1;
}

void rd_session_sent(rd_session *session, size_t bytes)
{
    rd_outbox *outbox = &session->outbox;
    if (bytes != 0 && descriptor_is_due(outbox))
        close_descriptor(outbox);
    while (bytes != 0) {
        const rd_block *due = due_payload(outbox), *next = STAILQ_FIRST(&outbox->payloads);
        size_t part = due    ? due->bytes - outbox->payload_sent
                      : next ? next->after - outbox->frames_sent
                             : bytes;
        part = part < bytes ? part : bytes;
        bytes -= part;
        if (!due) {
            rd_buffer_consume(&outbox->frames, part);
            outbox->frames_sent += part;
        } else if ((outbox->payload_sent += part) == due->bytes) {
            finish_payload(session, due);
        }
    }
    if (rd_buffer_length(&outbox->frames) == 0 && outbox->frames.capacity > KEPT_BYTES)
        rd_buffer_release(&outbox->frames);
}

void rd_outbox_clear(rd_session *session)
{
    while (!STAILQ_EMPTY(&session->outbox.payloads))
        drop_first_payload(session);
    rd_buffer_release(&session->outbox.frames);
    close_descriptor(&session->outbox);
}
