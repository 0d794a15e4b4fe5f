#include "daemon/io/connection.h"

#include "core/clock.h"
#include "daemon/io/tls.h"
#include "daemon/service/log.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    CHECK_MS = 50,
    BUFFER_CHECK_MS = 1000,
    LINGER_MS = 1000,
    FAREWELL_MS = 500, /* for a dismissed client to read why */
    STALLED_AFTER_MS = 100,
    /* Polling is level-triggered, so a connection that waits in a long queue is not polled. */
    MAX_PASSED_OVER = 3
};

/* Never 0, which means "not waiting". */
static uint64_t now_of(const rd_connection *connection)
{
    return uv_now(&connection->host->uv) | 1;
}

rd_share *rd_connection_share(rd_connection *connection)
{
    rd_tenant *tenant = connection->member.tenant;
    return tenant ? &tenant->shares[connection->host->queue] : &connection->host->refused;
}

static void queue(rd_connection *connection)
{
    if (connection->queued)
        return;
    connection->queued = true;
    connection->passed_over = 0;
    const rd_tenant *tenant = connection->member.tenant;
    rd_fair_queue_push(&connection->host->ready, rd_connection_share(connection),
                       tenant ? atomic_load(&tenant->weight) : 1, &connection->item, false);
}

/* ---- Closing ---- */

void rd_connection_free(rd_connection *connection)
{
    if (connection->phase < RD_PHASE_CLOSING)
        rd_channel_close(&connection->channel);
    rd_tenant_leave(&connection->member);
    free(connection->refusal);
    free(connection);
}

static void on_poll_closed(uv_handle_t *handle)
{
    rd_connection *connection = handle->data;
    connection->phase = RD_PHASE_CLOSED;
    queue(connection);
}

static void close_connection(rd_connection *connection)
{
    if (connection->phase >= RD_PHASE_CLOSING)
        return;
    connection->phase = RD_PHASE_CLOSING;
    uv_close((uv_handle_t *)&connection->poll, on_poll_closed);
    rd_buffers_release(&connection->buffers, &connection->channel, connection->member.tenant,
                       &connection->host->sessions);
    rd_channel_close(&connection->channel);
    if (connection->session)
        rd_session_close(connection->session);
}

static void start_lingering(rd_connection *connection)
{
    connection->phase = RD_PHASE_LINGERING;
    connection->lingering_since = now_of(connection);
    connection->hello_since = connection->frame_since = connection->output_since = 0;
    rd_channel_finish(&connection->channel);
    if (connection->session)
        rd_session_close(connection->session);
}

static bool has_lingered_enough(const rd_connection *connection)
{
    if (connection->host->stage != RD_STAGE_SERVING)
        return !rd_channel_has_undelivered(&connection->channel);
    return now_of(connection) - connection->lingering_since >= LINGER_MS;
}

/* ---- Events ---- */

static void poll_for(rd_connection *connection, int events);

static void on_socket_event(uv_poll_t *poll, int status, int events)
{
    rd_connection *connection = poll->data;
    rd_channel *channel = &connection->channel;
    if (status < 0 || events & UV_DISCONNECT) {
        close_connection(connection);
        return;
    }
    channel->writable |= (events & UV_WRITABLE) != 0;
    channel->readable |= (events & (channel->read_needs_write ? UV_WRITABLE : UV_READABLE)) != 0;
    if (connection->queued && ++connection->passed_over >= MAX_PASSED_OVER)
        poll_for(connection, 0);
    queue(connection);
}

static void poll_for(rd_connection *connection, int events)
{
    if (events == connection->polled_events)
        return;
    connection->polled_events = events;
    if (uv_poll_start(&connection->poll, events, on_socket_event) != 0)
        close_connection(connection);
}

void rd_connection_job_done(rd_connection *connection, rd_job *job)
{
    rd_session_job_done(connection->session, job);
    queue(connection);
}

void rd_connection_apply_stage(rd_connection *connection)
{
    const rd_connection_host *host = connection->host;
    if (host->stage == RD_STAGE_CLOSING) {
        close_connection(connection);
    } else if (connection->phase == RD_PHASE_SESSION) {
        rd_session_stop(connection->session, host->drain_ms);
        if (host->stage == RD_STAGE_ABORTING)
            rd_session_abort_requests(connection->session);
    }
    queue(connection);
}

/* ---- Reloads and dismissals ---- */

static void dismiss(rd_connection *connection, const rd_error *why)
{
    if (connection->dismissed_since == 0)
        connection->dismissed_since = now_of(connection);
    if (connection->phase == RD_PHASE_SESSION)
        rd_session_fail(connection->session, why);
    else if (connection->phase == RD_PHASE_TLS_HANDSHAKE)
        close_connection(connection);
}

/* Its tenant answers for the rest of the policy, but knows nothing of a TLS client's address. */
static randd_status check_tls_client(const rd_connection *connection, rd_error *error)
{
    const rd_channel *channel = &connection->channel;
    struct sockaddr_storage peer = {0};
    socklen_t length = sizeof peer;
    rd_identity address;
    if (getpeername(channel->socket, (struct sockaddr *)&peer, &length) != 0)
        return RANDD_OK; /* it has gone */
    rd_identity_of_address(&address, RD_TENANT_ADDRESS, &peer);
    if (rd_tenants_check_denied(connection->host->tenants, &address, error) != RANDD_OK)
        return error->status;
    return rd_tls_check_again(channel->tls, connection->host->tls, error);
}

static void apply_standing(rd_connection *connection, rd_dismissal dismissal)
{
    if (dismissal != RD_NOT_DISMISSED)
        dismiss(connection, rd_dismissal_error(dismissal));
    if (connection->reloads == connection->host->reloads || connection->phase != RD_PHASE_SESSION ||
        !connection->member.tenant)
        return;
    connection->reloads = connection->host->reloads;
    rd_session_apply_policy(connection->session);
    rd_error error;
    if (connection->channel.tls && check_tls_client(connection, &error) != RANDD_OK)
        dismiss(connection, &error);
}

void rd_connection_check_standing(rd_connection *connection)
{
    if (connection->reloads != connection->host->reloads ||
        atomic_load(&connection->member.dismissal) != RD_NOT_DISMISSED)
        queue(connection);
}

/* ---- Running ---- */

static void start_session(rd_connection *connection, const rd_error *refusal)
{
    rd_access access = {connection->channel.is_unix, connection->is_operator};
    connection->session =
        rd_session_new(&connection->host->sessions, connection, &connection->member, access);
    if (!connection->session) {
        close_connection(connection);
        return;
    }
    connection->phase = RD_PHASE_SESSION;
    if (refusal)
        rd_session_fail(connection->session, refusal);
    else if (connection->host->stage != RD_STAGE_SERVING)
        rd_connection_apply_stage(connection);
}

static void continue_handshake(rd_connection *connection)
{
    rd_member *member = &connection->member;
    rd_identity identity;
    rd_error error;
    randd_status status = rd_channel_handshake(&connection->channel, &identity, &error);
    if (status == RANDD_OK && connection->refusal) {
        start_session(connection, connection->refusal);
    } else if (status == RANDD_OK) {
        bool moved =
            rd_tenant_join(connection->host->tenants, &identity, member, &error) == RANDD_OK;
        start_session(connection, moved ? NULL : &error);
    } else if (status != RANDD_AGAIN) {
        rd_metrics_count(RD_COUNT_TLS_FAILURES);
        rd_log_client(RD_LOG_INFO, "a TLS handshake failed: %s (from %s)", error.message,
                      member->tenant ? member->tenant->identity.name : "a refused client");
        start_lingering(connection);
    }
}

/* These two give false once the peer has gone. */
static bool read_some(rd_connection *connection)
{
    uint8_t *buffer = connection->host->input;
    ssize_t length = rd_channel_read(&connection->channel, buffer, sizeof connection->host->input);
    if (length > 0 && connection->phase == RD_PHASE_SESSION) {
        connection->buffers.received += (size_t)length;
        rd_session_receive(connection->session, buffer, (size_t)length);
    }
    return length >= 0;
}

static bool write_some(rd_connection *connection)
{
    rd_output output;
    if (!connection->channel.writable || !rd_session_output(connection->session, &output))
        return true;
    ssize_t length = rd_channel_write(&connection->channel, &output);
    if (length >= 0 &&
        rd_buffers_grow(&connection->buffers, &connection->channel, connection->member.tenant,
                        (size_t)length, now_of(connection)))
        connection->channel.writable = true;
    if (length > 0) {
        connection->output_since = 0;
        rd_session_sent(connection->session, (size_t)length);
        rd_session_start_blocks(connection->session);
    }
    return length >= 0;
}

static void note_wait(const rd_connection *connection, uint64_t *since, bool waiting)
{
    if (!waiting)
        *since = 0;
    else if (*since == 0)
        *since = now_of(connection);
}

static void publish_idle(rd_connection *connection, bool is_idle)
{
    atomic_store_explicit(&connection->member.idle_since,
                          is_idle ? now_of(connection) * RD_MILLISECOND : UINT64_MAX,
                          memory_order_relaxed);
}

/* Returns the events of input that it wants. */
static int service_session(rd_connection *connection)
{
    rd_session *session = connection->session;
    const rd_channel *channel = &connection->channel;
    if (channel->writable)
        rd_session_set_stalled(session, false);
    bool alive =
        !channel->readable || !rd_session_get_state(session).wants_input || read_some(connection);
    if (alive)
        rd_session_advance(session);
    /* Before the write: once a client has seen its request start, it must not pass for idle. */
    if (rd_session_get_state(session).has_requests)
        publish_idle(connection, false);
    if (!alive || !write_some(connection)) {
        close_connection(connection);
        return 0;
    }

    rd_session_state state = rd_session_get_state(session);
    connection->session_needs_timer = state.needs_timer;
    publish_idle(connection, state.is_idle);
    if (!state.has_output)
        rd_buffers_refund_backlog(&connection->buffers, connection->member.tenant);
    if (state.over) {
        start_lingering(connection);
        return UV_READABLE;
    }
    if (state.frames != connection->frames)
        connection->frame_since = 0;
    connection->frames = state.frames;
    note_wait(connection, &connection->hello_since, !state.greeted);
    note_wait(connection, &connection->frame_since, state.mid_frame);
    note_wait(connection, &connection->output_since, !channel->writable);
    if (state.has_work || (state.has_output && channel->writable))
        queue(connection);
    return state.wants_input ? UV_READABLE : state.is_decoding ? UV_DISCONNECT : 0;
}

static rd_expectation expectation_of(const rd_connection *connection)
{
    if (connection->phase != RD_PHASE_SESSION || !connection->channel.writable)
        return RD_EXPECT_NOTHING;
    return rd_session_get_state(connection->session).awaits_gpu_array ? RD_EXPECT_GPU_ARRAY
                                                                      : RD_EXPECT_REQUEST;
}

rd_run_outcome rd_connection_run(rd_connection *connection)
{
    const rd_channel *channel = &connection->channel;
    int input = UV_READABLE;
    connection->queued = false;
    if (connection->phase == RD_PHASE_TLS_HANDSHAKE && channel->readable)
        continue_handshake(connection);
    /* Read once, so that none is closed before it has been told why. A later one queues it. */
    rd_dismissal dismissal = atomic_load(&connection->member.dismissal);
    apply_standing(connection, dismissal);
    if (connection->phase == RD_PHASE_SESSION)
        input = service_session(connection);
    if (dismissal == RD_RECLAIMED)
        close_connection(connection);
    if (connection->phase == RD_PHASE_LINGERING &&
        ((channel->readable && !read_some(connection)) || has_lingered_enough(connection)))
        close_connection(connection);

    if (connection->phase >= RD_PHASE_CLOSING)
        return (rd_run_outcome){
            .finished = connection->phase == RD_PHASE_CLOSED &&
                        (!connection->session || rd_session_try_free(connection->session))};
    if (input == UV_READABLE && channel->readable)
        queue(connection);
    poll_for(connection,
             (channel->read_needs_write ? 0 : input) | (channel->writable ? 0 : UV_WRITABLE));
    return (rd_run_outcome){.expectation = expectation_of(connection)};
}

bool rd_connection_start(rd_connection *connection, rd_connection_host *host)
{
    connection->host = host;
    if (uv_poll_init(&host->uv, &connection->poll, connection->channel.socket) != 0)
        return false;
    connection->poll.data = connection;
    connection->hello_since = now_of(connection);
    connection->channel.readable = connection->channel.writable = true;
    if (!connection->channel.tls)
        start_session(connection, connection->refusal);
    queue(connection);
    return true;
}

/* ---- Time limits ---- */

uint64_t rd_connection_check_period(const rd_connection *connection)
{
    if (connection->phase >= RD_PHASE_CLOSING)
        return 0;
    if (connection->hello_since || connection->frame_since || connection->output_since ||
        connection->lingering_since || connection->dismissed_since ||
        connection->session_needs_timer)
        return CHECK_MS;
    return connection->buffers.large ? BUFFER_CHECK_MS : 0;
}

static bool is_overdue(const rd_connection *connection, uint64_t since, uint64_t limit_ms)
{
    return since != 0 && now_of(connection) - since > limit_ms;
}

static void time_out(rd_connection *connection, rd_counter limit, const char *what, const char *key,
                     uint64_t limit_ms)
{
    rd_error error;
    rd_error_set(&error, RANDD_ERR_TIMEOUT, "%s for %" PRIu64 " ms (%s)", what, limit_ms, key);
    rd_metrics_count(limit);
    if (connection->phase == RD_PHASE_SESSION)
        rd_session_fail(connection->session, &error);
    if (connection->phase != RD_PHASE_SESSION || !connection->channel.writable)
        close_connection(connection);
    queue(connection);
}

static void hold_stalled(rd_connection *connection, bool pool_is_short)
{
    rd_error error;
    if (pool_is_short)
        rd_session_set_stalled(connection->session, true);
    if (rd_buffers_charge_backlog(
            &connection->buffers, &connection->channel, connection->member.tenant,
            rd_session_get_state(connection->session).reply_bytes, &error) != RANDD_OK) {
        rd_session_fail(connection->session, &error);
        close_connection(connection);
    }
}

void rd_connection_check_time(rd_connection *connection, bool pool_is_short)
{
    const rd_limits *limits = &connection->host->sessions.limits;
    if (connection->phase >= RD_PHASE_CLOSING)
        return;
    rd_buffers_shrink(&connection->buffers, &connection->channel, connection->member.tenant,
                      now_of(connection));
    if (connection->session_needs_timer) {
        rd_session_check_time(connection->session);
        queue(connection);
    }
    if (is_overdue(connection, connection->dismissed_since, FAREWELL_MS)) {
        close_connection(connection);
    } else if (connection->phase == RD_PHASE_LINGERING) {
        if (has_lingered_enough(connection))
            close_connection(connection);
    } else if (is_overdue(connection, connection->hello_since, limits->handshake_ms)) {
        time_out(connection, RD_LIMIT_HANDSHAKE_TIME, "no Hello came", "handshake-timeout",
                 limits->handshake_ms);
    } else if (is_overdue(connection, connection->frame_since, limits->stall_ms)) {
        time_out(connection, RD_LIMIT_STALL_TIME, "a frame stayed half sent", "stall-timeout",
                 limits->stall_ms);
    } else if (is_overdue(connection, connection->output_since, limits->stall_ms)) {
        time_out(connection, RD_LIMIT_STALL_TIME, "the client read nothing", "stall-timeout",
                 limits->stall_ms);
    } else if (!connection->channel.writable &&
               is_overdue(connection, connection->output_since, STALLED_AFTER_MS)) {
        hold_stalled(connection, pool_is_short);
    }
}
