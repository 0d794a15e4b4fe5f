/* A session's life: the handshake, each kind of message, and the ways that it ends. */
#include "daemon/session/session.h"

#include "core/clock.h"
#include "daemon/service/log.h"
#include "daemon/session/blocks.h"
#include "daemon/session/inbox.h"
#include "daemon/session/pacing.h"
#include "daemon/session/replies.h"
#include "daemon/session/report.h"
#include "daemon/session/requests.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* One call handles frames until it reaches either of these. */
    FRAMES_PER_CALL = 128,
    CALL_US = 100
};

struct rd_session {
    rd_peer peer;
    rd_origin origin;
    rd_inbox inbox;
    rd_mappings mappings;
    rd_requests requests;
    const rd_job *awaited; /* no frame is handled until this job is done */
    bool greeted, stopping, stalled;
    uint32_t deadline_ms;
};

static const rd_error stopping_error = {RANDD_ERR_STOPPING, "the daemon is stopping"};
static const rd_error cancelled_error = {RANDD_ERR_CANCELLED, "cancelled"};

rd_session *rd_session_new(const rd_session_host *host, void *connection, const rd_member *member,
                           rd_access access)
{
    rd_tenant *tenant = member->tenant;
    rd_session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (rd_session){.peer = {.host = host,
                                     .connection = connection,
                                     .member = member,
                                     .tenant = tenant,
                                     .max_frame_bytes = (uint32_t)host->limits.frame_bytes,
                                     .max_requests = (uint32_t)host->limits.requests,
                                     .access = access},
                            .origin = {tenant, host->limits.frame_bytes, .isa = host->caps->isa},
                            .inbox.origin = &session->origin,
                            .mappings.origin = &session->origin};
    rd_outbox_init(&session->peer.outbox, host->now);
    rd_requests_init(&session->requests, &session->peer, &session->mappings);
    return session;
}

/* ---- Ending ---- */

static bool has_failed(const rd_session *session)
{
    return session->peer.outbox.state != RD_OUTBOX_OPEN;
}

static void drop_work(rd_session *session)
{
    rd_inbox_cancel_job(&session->inbox);
    rd_requests_end(&session->requests, (rd_request_filter){0}, &cancelled_error);
    /* A worker may be copying from a mapping. This is called again when it is done. */
    if (session->inbox.decoder)
        return;
    for (rd_mapping *mapping; (mapping = LIST_FIRST(&session->mappings.list));)
        rd_mappings_remove(&session->mappings, &session->peer, mapping);
}

void rd_session_close(rd_session *session)
{
    rd_outbox *outbox = &session->peer.outbox;
    rd_outbox_shut(outbox, RD_OUTBOX_BROKEN);
    drop_work(session);
    for (rd_payload *payload; (payload = rd_outbox_pop(outbox));)
        rd_requests_payload_done(&session->requests, payload, false);
    rd_tenant_refund(session->peer.tenant, RD_BUDGET_DESCRIPTORS, outbox->descriptor >= 0);
    rd_outbox_release(outbox);
}

bool rd_session_try_free(rd_session *session)
{
    if (session->peer.jobs != 0)
        return false;
    rd_inbox_clear(&session->inbox);
    free(session);
    return true;
}

void rd_session_fail(rd_session *session, const rd_error *error)
{
    if (has_failed(session))
        return;
    if (session->peer.tenant)
        rd_log_client(RD_LOG_INFO, "closing a connection of %s: %s", rd_peer_name(&session->peer),
                      error->message);
    if (error->status == RANDD_ERR_PROTOCOL)
        rd_metrics_count(RD_COUNT_PROTOCOL_ERRORS);
    rd_reply_fatal(&session->peer, error);
    drop_work(session);
}

static void protocol_error(rd_session *session, const char *what)
{
    rd_error error;
    rd_error_set(&error, RANDD_ERR_PROTOCOL, "%s", what);
    rd_session_fail(session, &error);
}

void rd_session_stop(rd_session *session, uint32_t deadline_ms)
{
    if (session->stopping)
        return;
    session->stopping = true;
    session->deadline_ms = deadline_ms;
    if (session->greeted)
        rd_reply_stopping(&session->peer, deadline_ms);
    rd_requests_end(&session->requests, (rd_request_filter){.only_endless = true}, &stopping_error);
}

void rd_session_abort_requests(rd_session *session)
{
    rd_requests_end(&session->requests, (rd_request_filter){0}, &stopping_error);
}

/* ---- Messages ---- */

/* Whether there may be one more of a kind of thing. If not, it sets refusal. */
static bool admits(const rd_session *session, size_t in_use, const char *kind, rd_error *refusal)
{
    const rd_peer *peer = &session->peer;
    if (session->stopping) {
        *refusal = stopping_error;
    } else if (in_use >= peer->max_requests) {
        rd_metrics_count(RD_LIMIT_REQUESTS);
        rd_error_set(refusal, RANDD_ERR_LIMIT,
                     "this connection already has %" PRIu32 " %s (max-requests)",
                     peer->max_requests, kind);
    }
    return refusal->status == RANDD_OK;
}

static void on_hello(rd_session *session, uint64_t version)
{
    if (session->greeted) {
        protocol_error(session, "a second Hello");
    } else if (version < RD_PROTOCOL_VERSION) {
        protocol_error(session, "the Hello has no protocol_version; the first is 1");
    } else {
        session->greeted = true;
        rd_reply_welcome(&session->peer);
        if (session->stopping)
            rd_reply_stopping(&session->peer, session->deadline_ms);
    }
}

static void on_request(rd_session *session, rd_message *message)
{
    rd_requests *requests = &session->requests;
    rd_error *refusal = &message->refusal;
    if (rd_requests_find(requests, message->id))
        protocol_error(session, "a Request has the id of one in flight");
    if (refusal->status == RANDD_OK &&
        (has_failed(session) || !admits(session, requests->count, "requests in flight", refusal) ||
         rd_requests_add(requests, message->id, &message->spec, refusal) != RANDD_OK))
        rd_request_spec_release(&message->spec, session->peer.tenant);
    if (refusal->status != RANDD_OK) {
        rd_log_client(RD_LOG_DEBUG, "refused a request of %s: %s", rd_peer_name(&session->peer),
                      refusal->message);
        rd_reply_end(&session->peer, message->id, refusal);
    }
}

static void on_cancel_or_credit(rd_session *session, const rd_message *message)
{
    rd_request *request = rd_requests_find(&session->requests, message->id);
    if (request && message->kind == RANDD__CLIENT_MESSAGE__KIND_CANCEL)
        rd_request_end(&session->requests, request, &cancelled_error);
    else if (request)
        rd_request_add_credit(request, message->number);
}

/* Later frames wait, so that a request finds the mapping, and one descriptor at most is queued. */
static void on_map(rd_session *session, rd_message *message)
{
    rd_error *refusal = &message->refusal;
    if (rd_mappings_find(&session->mappings, message->id) ||
        rd_requests_find(&session->requests, message->id)) {
        protocol_error(session, "a Map has the id of a mapping or a request in flight");
        return;
    }
    if (refusal->status == RANDD_OK &&
        admits(session, session->mappings.count, "mappings", refusal))
        session->awaited = rd_mapping_open(&session->peer, message->id, &message->map, refusal);
    if (!session->awaited)
        rd_reply_end(&session->peer, message->id, refusal);
}

/* If it can close now, later frames wait, so that a Map that follows finds the memory free. */
static void on_unmap(rd_session *session, uint64_t id)
{
    rd_mapping *mapping = rd_mappings_find(&session->mappings, id);
    if (!mapping)
        return;
    rd_requests_end(&session->requests, (rd_request_filter){.only_mapping = mapping},
                    &cancelled_error);
    session->awaited = rd_mappings_remove(&session->mappings, &session->peer, mapping);
}

static void on_disconnect(rd_session *session, rd_message *message)
{
    rd_error *refusal = &message->refusal;
    if (rd_requests_find(&session->requests, message->id))
        protocol_error(session, "a Disconnect has the id of a request in flight");
    else if (refusal->status != RANDD_OK ||
             rd_disconnect(&session->peer, message->id, message->tenant, refusal) != RANDD_OK)
        rd_reply_end(&session->peer, message->id, refusal);
}

static void handle(rd_session *session, rd_message *message)
{
    if (!session->greeted && message->kind != RANDD__CLIENT_MESSAGE__KIND_HELLO)
        protocol_error(session, "the first message must be a Hello");
    /* Even after a failure, a Request's spec must be freed. */
    if (message->kind == RANDD__CLIENT_MESSAGE__KIND_REQUEST)
        on_request(session, message);
    if (has_failed(session))
        return;
    switch (message->kind) {
    case RANDD__CLIENT_MESSAGE__KIND_HELLO:
        on_hello(session, message->number);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_CANCEL:
    case RANDD__CLIENT_MESSAGE__KIND_CREDIT:
        on_cancel_or_credit(session, message);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_DESCRIBE:
        rd_reply_catalogue(&session->peer, message->id);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_MAP:
        on_map(session, message);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_RELEASE:
        if (!rd_mappings_release(&session->mappings, message->id, message->number))
            protocol_error(session, "a Release of a slot that the client does not hold");
        break;
    case RANDD__CLIENT_MESSAGE__KIND_UNMAP:
        on_unmap(session, message->id);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_INSPECT:
        rd_report(&session->peer, message->id);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_DISCONNECT:
        on_disconnect(session, message);
        break;
    default:
        break;
    }
}

static bool can_handle_frame(const rd_session *session)
{
    return !session->awaited && rd_outbox_has_room(&session->peer.outbox) &&
           rd_inbox_has_frame(&session->inbox);
}

/* Gives true if it stopped at a frame that a worker must decode. */
static bool handle_quick_frames(rd_session *session)
{
    const rd_session_host *host = session->peer.host;
    uint64_t until = can_handle_frame(session) ? host->now() + CALL_US * RD_MICROSECOND : 0;
    for (int i = 0;
         i < FRAMES_PER_CALL && can_handle_frame(session) && (i == 0 || host->now() < until); i++) {
        rd_message message;
        rd_error error;
        randd_status status = rd_inbox_take(&session->inbox, &message, &error);
        if (status == RANDD_AGAIN)
            return true;
        if (status == RANDD_OK)
            handle(session, &message);
        else
            rd_session_fail(session, &error);
    }
    return false;
}

static void decode_on_worker(rd_session *session)
{
    rd_job *job = rd_inbox_new_job(&session->inbox);
    session->awaited = job;
    if (job)
        rd_peer_submit(&session->peer, job);
    else
        rd_session_fail(session, &(rd_error){RANDD_ERR_NO_MEMORY, "the daemon is out of memory"});
}

static void on_decoded(rd_session *session, rd_job *job)
{
    rd_message message;
    rd_error error;
    if (rd_inbox_job_done(&session->inbox, job, &message, &error) == RANDD_OK)
        handle(session, &message);
    else
        rd_session_fail(session, &error);
    if (has_failed(session))
        drop_work(session);
}

/* ---- Events ---- */

void rd_session_receive(rd_session *session, const uint8_t *bytes, size_t length)
{
    rd_error error;
    rd_inbox_lend(&session->inbox, bytes, length);
    handle_quick_frames(session);
    if (has_failed(session))
        rd_inbox_clear(&session->inbox);
    else if (rd_inbox_keep(&session->inbox, &error) != RANDD_OK)
        rd_session_fail(session, &error);
}

void rd_session_job_done(rd_session *session, rd_job *job)
{
    session->peer.jobs--;
    if (job == session->awaited)
        session->awaited = NULL;
    rd_error error;
    if (job->route == RD_ROUTE_MAPPER) {
        rd_mappings_job_done(&session->mappings, &session->peer, job);
    } else if (!job->run) {
        if (rd_requests_job_done(&session->requests, job, &error) != RANDD_OK)
            rd_session_fail(session, &error);
    } else {
        on_decoded(session, job);
    }
}

void rd_session_sent(rd_session *session, size_t bytes)
{
    rd_outbox *outbox = &session->peer.outbox;
    int descriptor = outbox->descriptor;
    for (rd_payload *payload; (payload = rd_outbox_consume(outbox, &bytes));)
        rd_requests_payload_done(&session->requests, payload, true);
    rd_tenant_refund(session->peer.tenant, RD_BUDGET_DESCRIPTORS, outbox->descriptor != descriptor);
}

void rd_session_set_stalled(rd_session *session, bool stalled)
{
    session->stalled = stalled;
    if (stalled)
        rd_blocks_reclaim(&session->peer);
}

void rd_session_check_time(rd_session *session)
{
    rd_requests_check_time(&session->requests);
}

void rd_session_apply_policy(rd_session *session)
{
    rd_peer_reconsider_pause(&session->peer);
}

void rd_session_advance(rd_session *session)
{
    if (handle_quick_frames(session))
        decode_on_worker(session);
    rd_session_start_blocks(session);
}

void rd_session_start_blocks(rd_session *session)
{
    if (!session->stalled && session->peer.outbox.state != RD_OUTBOX_BROKEN)
        rd_requests_start_blocks(&session->requests);
}

bool rd_session_output(const rd_session *session, rd_output *output)
{
    return rd_outbox_output(&session->peer.outbox, output);
}

rd_session_state rd_session_get_state(const rd_session *session)
{
    const rd_outbox *outbox = &session->peer.outbox;
    bool caught_up = !session->awaited && !rd_inbox_has_frame(&session->inbox);
    bool wants_input = caught_up && !has_failed(session);
    bool drained =
        caught_up && session->stopping && session->greeted && session->requests.count == 0;
    return (rd_session_state){
        .greeted = session->greeted,
        .wants_input = wants_input,
        .mid_frame = wants_input && rd_buffer_length(&session->inbox.held) != 0,
        .has_work = !caught_up && can_handle_frame(session),
        .has_output = rd_outbox_can_send(outbox),
        .awaits_gpu_array = rd_requests_await_gpu_array(&session->requests),
        .is_decoding = session->inbox.decoder != NULL,
        .has_requests = session->requests.count != 0,
        .is_idle = caught_up && session->requests.count == 0 && rd_outbox_is_empty(outbox),
        .needs_timer = session->peer.readaheads != 0 ||
                       (session->peer.paused_until && session->requests.count != 0),
        .reply_bytes = outbox->frames.capacity,
        .over = outbox->state == RD_OUTBOX_BROKEN ||
                ((has_failed(session) || drained) && rd_outbox_is_empty(outbox)),
        .frames = session->inbox.frames,
    };
}
