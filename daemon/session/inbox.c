/* Cuts a client's bytes into frames, and holds back those that cannot be answered yet. */
#include "daemon/session/parts.h"
#include "proto/frame.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_PER_CALL = 128,
    /* Below what the first bytes of TLS would mean as a length. */
    MOST_HELLO_BYTES = 64 << 10,
    /* With this many bytes of replies unsent, no further frame is handled. */
    UNSENT_BYTES = 64 << 10
};

typedef struct {
    rd_errand errand;
    const uint8_t *bytes; /* in the inbox, which is paused */
    size_t length;
    rd_tenant *tenant;
    rd_message message;
} slow_frame;

static uint64_t frame_limit(const rd_session *session)
{
    return session->greeted || session->max_frame_bytes < MOST_HELLO_BYTES
               ? session->max_frame_bytes
               : MOST_HELLO_BYTES;
}

/* An oversized frame is known by its header. */
static bool starts_with_frame(const rd_session *session, const uint8_t *bytes, size_t length)
{
    if (length < RD_FRAME_HEADER_BYTES)
        return false;
    uint32_t announced = rd_frame_length(bytes);
    return announced > frame_limit(session) || announced <= length - RD_FRAME_HEADER_BYTES;
}

bool rd_inbox_has_frame(const rd_session *session)
{
    const rd_buffer *held = &session->inbox.bytes;
    return starts_with_frame(session, rd_buffer_data(held), rd_buffer_length(held));
}

bool rd_inbox_may_handle(const rd_session *session)
{
    return !session->failed && !session->broken && !session->inbox.paused &&
           session->outbox.descriptor < 0 &&
           rd_buffer_length(&session->outbox.frames) < UNSENT_BYTES;
}

void rd_inbox_clear(rd_session *session)
{
    rd_buffer_release(&session->inbox.bytes);
    rd_tenant_refund(session->tenant, RD_BUDGET_HOST, session->inbox.charge);
    session->inbox.charge = 0;
}

static void consume(rd_session *session, size_t bytes)
{
    rd_buffer_consume(&session->inbox.bytes, bytes);
    if (rd_buffer_length(&session->inbox.bytes) == 0)
        rd_inbox_clear(session);
}

static void fail_for_memory(rd_session *session)
{
    rd_session_fail(session, &(rd_error){RANDD_ERR_NO_MEMORY, "the daemon is out of memory"});
}

/* Memory follows the bytes received, never the length that a header claims. */
static void hold(rd_session *session, const uint8_t *bytes, size_t length)
{
    rd_inbox *inbox = &session->inbox;
    size_t needed = rd_buffer_length(&inbox->bytes) + length;
    rd_error error;
    if (needed > inbox->charge) {
        if (rd_tenant_charge(session->tenant, RD_BUDGET_HOST, needed - inbox->charge, "a frame",
                             &error) != RANDD_OK) {
            rd_session_fail(session, &error);
            return;
        }
        inbox->charge = needed;
    }
    if (!rd_buffer_append(&inbox->bytes, bytes, length))
        fail_for_memory(session);
}

static const char *explain_stranger(const uint8_t *header)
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

static void refuse_oversized(rd_session *session, const uint8_t *header)
{
    if (!session->greeted) {
        rd_session_protocol_error(session, explain_stranger(header));
        return;
    }
    rd_error error;
    rd_error_set(&error, RANDD_ERR_LIMIT,
                 "a frame of %" PRIu32 " bytes is over the limit of %" PRIu64 " (max-frame-size)",
                 rd_frame_length(header), session->max_frame_bytes);
    rd_metrics_count(session->host->metrics, RD_LIMIT_FRAME_SIZE);
    rd_session_fail(session, &error);
}

/* Handles the quick frames at the front. Returns their bytes, and sets slow if it stopped at a
 * frame that a worker must decode. */
static size_t handle_quick_frames(rd_session *session, const uint8_t *bytes, size_t length,
                                  bool *slow)
{
    size_t used = 0;
    *slow = false;
    for (int i = 0; i < FRAMES_PER_CALL && rd_inbox_may_handle(session) &&
                    starts_with_frame(session, bytes + used, length - used);
         i++) {
        size_t body = rd_frame_length(bytes + used);
        if (body > frame_limit(session)) {
            refuse_oversized(session, bytes + used);
            break;
        }
        rd_message message;
        rd_error error;
        randd_status status = rd_decode(bytes + used + RD_FRAME_HEADER_BYTES, body, session->tenant,
                                        false, &message, &error);
        *slow = status == RANDD_AGAIN;
        if (*slow)
            break;
        used += RD_FRAME_HEADER_BYTES + body;
        session->inbox.frames++;
        if (status == RANDD_OK)
            rd_session_handle(session, &message);
        else
            rd_session_fail(session, &error);
    }
    return used;
}

static randd_status decode_slowly(rd_job *job, rd_error *error)
{
    slow_frame *frame = (slow_frame *)job;
    return rd_decode(frame->bytes, frame->length, frame->tenant, true, &frame->message, error);
}

static void on_decoded(rd_session *session, rd_errand *errand)
{
    slow_frame *frame = (slow_frame *)errand;
    consume(session, RD_FRAME_HEADER_BYTES + frame->length);
    session->inbox.frames++;
    session->inbox.paused = false;
    if (errand->job.error.status == RANDD_OK)
        rd_session_handle(session, &frame->message);
    else
        rd_session_fail(session, &errand->job.error);
    free(frame);
}

static void send_away_first_frame(rd_session *session)
{
    slow_frame *frame = calloc(1, sizeof *frame);
    if (!frame) {
        fail_for_memory(session);
        return;
    }
    const uint8_t *header = rd_buffer_data(&session->inbox.bytes);
    frame->errand.job.chore = decode_slowly;
    frame->errand.on_return = on_decoded;
    frame->bytes = header + RD_FRAME_HEADER_BYTES;
    frame->length = rd_frame_length(header);
    frame->tenant = session->tenant;
    session->inbox.paused = true;
    rd_session_send_errand(session, &frame->errand);
}

void rd_inbox_handle_frames(rd_session *session)
{
    const rd_buffer *held = &session->inbox.bytes;
    if (!rd_inbox_has_frame(session) || !rd_inbox_may_handle(session))
        return;
    bool slow;
    consume(session,
            handle_quick_frames(session, rd_buffer_data(held), rd_buffer_length(held), &slow));
    if (slow)
        send_away_first_frame(session);
}

void rd_session_receive(rd_session *session, const uint8_t *bytes, size_t length)
{
    /* Whole frames are handled where they lie, so the usual request allocates nothing. */
    size_t used = 0;
    bool slow;
    if (rd_buffer_length(&session->inbox.bytes) == 0)
        used = handle_quick_frames(session, bytes, length, &slow);
    if (used < length && !session->failed)
        hold(session, bytes + used, length - used);
}
