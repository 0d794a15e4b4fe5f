#include "daemon/session/inbox.h"

#include "proto/frame.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_HELLO_BYTES = 64 << 10 /* less than the first bytes of TLS would mean as a length */
};

typedef struct {
    rd_job job;
    rd_decoder decoder;
} decode_job;

void rd_inbox_lend(rd_inbox *inbox, const uint8_t *bytes, size_t length)
{
    inbox->lent = bytes;
    inbox->lent_bytes = length;
}

/* Memory follows the bytes received, never the length that a header claims. */
randd_status rd_inbox_keep(rd_inbox *inbox, rd_error *error)
{
    size_t length = inbox->lent_bytes, needed = rd_buffer_length(&inbox->held) + length;
    inbox->lent_bytes = 0;
    if (needed > inbox->charge) {
        if (rd_tenant_charge(inbox->origin->tenant, RD_BUDGET_HOST, needed - inbox->charge,
                             "a frame", error) != RANDD_OK)
            return error->status;
        inbox->charge = needed;
    }
    if (!rd_buffer_append(&inbox->held, inbox->lent, length))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    return RANDD_OK;
}

static void release_held(rd_inbox *inbox)
{
    rd_buffer_release(&inbox->held);
    rd_tenant_refund(inbox->origin->tenant, RD_BUDGET_HOST, inbox->charge);
    inbox->charge = 0;
}

void rd_inbox_clear(rd_inbox *inbox)
{
    release_held(inbox);
    inbox->lent_bytes = 0;
}

static const uint8_t *first_frame(const rd_inbox *inbox)
{
    return rd_buffer_length(&inbox->held) ? rd_buffer_data(&inbox->held) : inbox->lent;
}

static bool is_oversized(const rd_inbox *inbox, uint32_t body)
{
    return body > inbox->origin->max_frame_bytes || (inbox->frames == 0 && body > MAX_HELLO_BYTES);
}

/* An oversized frame counts as soon as its header is there. */
bool rd_inbox_has_frame(const rd_inbox *inbox)
{
    size_t held = rd_buffer_length(&inbox->held), length = held ? held : inbox->lent_bytes;
    if (length < RD_FRAME_HEADER_BYTES)
        return false;
    uint32_t body = rd_frame_length(first_frame(inbox));
    return is_oversized(inbox, body) || body <= length - RD_FRAME_HEADER_BYTES;
}

static void drop_frame(rd_inbox *inbox)
{
    size_t bytes = RD_FRAME_HEADER_BYTES + (size_t)rd_frame_length(first_frame(inbox));
    size_t held = rd_buffer_length(&inbox->held);
    if (held == 0)
        rd_inbox_lend(inbox, inbox->lent + bytes, inbox->lent_bytes - bytes);
    else if (held == bytes)
        release_held(inbox);
    else
        rd_buffer_consume(&inbox->held, bytes);
    inbox->frames++;
}

static const char *explain_bad_hello(const uint8_t *header)
{
    static const char methods[][RD_FRAME_HEADER_BYTES + 1] = {"GET ", "POST", "HEAD", "PUT ",
                                                              "PRI ", "OPTI", "CONN"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (memcmp(header, methods[i], RD_FRAME_HEADER_BYTES) == 0)
            return "this port speaks randd's protocol, not HTTP";
    if (memcmp(header, "\x16\x03", 2) == 0)
        return "this port speaks randd's protocol without TLS";
    return "the first frame is too long to be a Hello";
}

static randd_status refuse_oversized(const rd_inbox *inbox, const uint8_t *header, rd_error *error)
{
    if (inbox->frames == 0)
        return rd_fail(error, RANDD_ERR_PROTOCOL, "%s", explain_bad_hello(header));
    rd_metrics_count(RD_LIMIT_FRAME_SIZE);
    return rd_fail(error, RANDD_ERR_LIMIT,
                   "a frame of %" PRIu32 " bytes is over the limit of %" PRIu64 " (max-frame-size)",
                   rd_frame_length(header), inbox->origin->max_frame_bytes);
}

randd_status rd_inbox_take(rd_inbox *inbox, rd_message *message, rd_error *error)
{
    const uint8_t *frame = first_frame(inbox);
    uint32_t body = rd_frame_length(frame);
    if (is_oversized(inbox, body))
        return refuse_oversized(inbox, frame, error);
    randd_status status =
        rd_decode(frame + RD_FRAME_HEADER_BYTES, body, inbox->origin, message, error);
    if (status != RANDD_AGAIN)
        drop_frame(inbox);
    return status;
}

static randd_status decode_slowly(rd_job *job, rd_error *error)
{
    return rd_decoder_step(&((decode_job *)job)->decoder, error);
}

rd_job *rd_inbox_new_job(rd_inbox *inbox)
{
    const uint8_t *frame = first_frame(inbox);
    decode_job *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (decode_job){.job.run = decode_slowly,
                         .decoder = {.bytes = frame + RD_FRAME_HEADER_BYTES,
                                     .length = rd_frame_length(frame),
                                     .origin = inbox->origin}};
    inbox->decoder = &self->decoder;
    return &self->job;
}

void rd_inbox_cancel_job(rd_inbox *inbox)
{
    if (inbox->decoder)
        atomic_store(&inbox->decoder->cancelled, true);
}

randd_status rd_inbox_job_done(rd_inbox *inbox, rd_job *job, rd_message *message, rd_error *error)
{
    *message = inbox->decoder->message;
    *error = job->error;
    inbox->decoder = NULL;
    free(job);
    drop_frame(inbox);
    return error->status;
}
