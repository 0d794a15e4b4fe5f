/* A session's life: the handshake, each kind of message, and the ways that it ends. */
#include "daemon/service/log.h"
#include "daemon/session/parts.h"
#include "proto/frame.h"

#include <inttypes.h>
#include <stdlib.h>

static const rd_error stopping_error = {RANDD_ERR_STOPPING, "the daemon is stopping"};

rd_session *rd_session_new(const rd_session_host *host, void *connection, rd_tenant *tenant,
                           bool passes_descriptors)
{
    rd_session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (rd_session){.host = host,
                            .connection = connection,
                            .tenant = tenant,
                            .max_frame_bytes = host->limits.frame_bytes,
                            .max_requests = host->limits.requests,
                            .passes_descriptors = passes_descriptors,
                            .outbox.descriptor = -1};
    TAILQ_INIT(&session->requests);
    STAILQ_INIT(&session->outbox.payloads);
    return session;
}

static void drop_work(rd_session *session)
{
    session->failed = true;
    while (!TAILQ_EMPTY(&session->requests))
        rd_request_cancel(session, TAILQ_FIRST(&session->requests));
    while (!LIST_EMPTY(&session->mappings))
        rd_mapping_end(session, LIST_FIRST(&session->mappings));
}

void rd_session_close(rd_session *session)
{
    session->broken = true;
    drop_work(session);
    rd_outbox_clear(session);
}

bool rd_session_try_free(rd_session *session)
{
    if (session->errands != 0)
        return false;
    rd_inbox_clear(session);
    free(session);
    return true;
}

void rd_session_fail(rd_session *session, const rd_error *error)
{
    if (session->failed)
        return;
    rd_log_client(RD_LOG_INFO, "closing a connection: %s", error->message);
    if (error->status == RANDD_ERR_PROTOCOL)
        rd_metrics_count(session->host->metrics, RD_COUNT_PROTOCOL_ERRORS);
    rd_reply_fatal(session, error);
    drop_work(session);
}

void rd_session_protocol_error(rd_session *session, const char *what)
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
        rd_reply_stopping(session);
    /* No drain is long enough for these. */
    for (rd_request *request = TAILQ_FIRST(&session->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, entry);
        if (request->order.plan.endless)
            rd_request_end(session, request, &stopping_error);
    }
}

void rd_session_cut_short(rd_session *session)
{
    while (!TAILQ_EMPTY(&session->requests))
        rd_request_end(session, TAILQ_FIRST(&session->requests), &stopping_error);
}

void rd_session_set_dormant(rd_session *session, bool dormant)
{
    session->dormant = dormant;
    if (dormant)
        rd_blocks_shed(session);
}

randd_status rd_session_admits(const rd_session *session, size_t in_use, const char *kind,
                               rd_error *error)
{
    if (session->stopping) {
        *error = stopping_error;
        return error->status;
    }
    if (in_use < session->max_requests)
        return RANDD_OK;
    rd_metrics_count(session->host->metrics, RD_LIMIT_REQUESTS);
    return rd_fail(error, RANDD_ERR_LIMIT,
                   "this connection already has %" PRIu64 " %s (max-requests)",
                   session->max_requests, kind);
}

void rd_session_send_errand(rd_session *session, rd_errand *errand)
{
    errand->job.tenant = session->tenant;
    session->errands++;
    session->host->submit(session->connection, &errand->job);
}

void rd_session_job_done(rd_session *session, rd_job *job)
{
    rd_errand *errand = (rd_errand *)job;
    session->errands--;
    errand->on_return(session, errand);
}

static void greet(rd_session *session, uint64_t version)
{
    if (session->greeted) {
        rd_session_protocol_error(session, "a second Hello");
    } else if (version < RD_PROTOCOL_VERSION) {
        rd_session_protocol_error(session, "the Hello has no protocol_version; the first is 1");
    } else {
        session->greeted = true;
        rd_reply_welcome(session);
        if (session->stopping)
            rd_reply_stopping(session);
    }
}

static void steer_request(rd_session *session, const rd_message *message)
{
    rd_request *request = rd_request_find(session, message->id);
    if (!request)
        return;
    if (message->kind == RANDD__CLIENT_MESSAGE__KIND_CANCEL)
        rd_request_cancel(session, request);
    else if (__builtin_add_overflow(request->allowed_bytes, message->number,
                                    &request->allowed_bytes))
        request->allowed_bytes = UINT64_MAX;
}

void rd_session_handle(rd_session *session, rd_message *message)
{
    if (!session->greeted && message->kind != RANDD__CLIENT_MESSAGE__KIND_HELLO)
        rd_session_protocol_error(session, "the first message must be a Hello");
    /* Even now, since its table must be freed. */
    if (message->kind == RANDD__CLIENT_MESSAGE__KIND_REQUEST)
        rd_request_begin(session, message);
    if (session->failed)
        return;
    switch (message->kind) {
    case RANDD__CLIENT_MESSAGE__KIND_HELLO:
        greet(session, message->number);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_CANCEL:
    case RANDD__CLIENT_MESSAGE__KIND_CREDIT:
        steer_request(session, message);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_DESCRIBE:
        rd_reply_catalogue(session, message->id);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_MAP:
        rd_mapping_begin(session, message);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_RELEASE:
        rd_mapping_take_back(session, message->id, message->number);
        break;
    case RANDD__CLIENT_MESSAGE__KIND_UNMAP:
        rd_mapping_end(session, rd_mapping_find(session, message->id));
        break;
    default:
        break;
    }
}

void rd_session_advance(rd_session *session)
{
    rd_inbox_handle_frames(session);
    if (!session->dormant && !session->broken)
        rd_blocks_start(session);
}

rd_session_state rd_session_get_state(const rd_session *session)
{
    bool has_frame = rd_inbox_has_frame(session);
    bool wants_input = !session->failed && !session->inbox.paused && !has_frame;
    bool drained = session->stopping && session->greeted && session->request_count == 0 &&
                   !session->inbox.paused && !has_frame;
    const rd_request *first = TAILQ_FIRST(&session->requests);
    return (rd_session_state){
        .greeted = session->greeted,
        .wants_input = wants_input,
        .mid_frame = wants_input && rd_buffer_length(&session->inbox.bytes) != 0,
        .has_work = has_frame && rd_inbox_may_handle(session),
        .has_output = !session->broken && rd_outbox_can_send(&session->outbox),
        .awaits_gpu_array = first && first->mapping && first->mapping->region.device &&
                            !STAILQ_EMPTY(&first->blocks),
        .over = session->broken ||
                ((session->failed || drained) && rd_outbox_is_empty(&session->outbox)),
        .frames = session->inbox.frames,
    };
}
