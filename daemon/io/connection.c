#include "daemon/io/connection.h"

#include "daemon/io/loop.h"
#include "daemon/service/log.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LINGER_MS = 1000,
    DORMANT_AFTER_MS = 100,
    /* Polling is level-triggered, so one that waits in a long queue is taken out of the poll. */
    MOST_PASSED_OVER = 3
};

static uint64_t now_of(const rd_connection *connection)
{
    return uv_now(&connection->loop->uv) | 1;
}

static void queue(rd_connection *connection)
{
    if (connection->queued)
        return;
    connection->queued = true;
    connection->passed_over = 0;
    rd_turns_push(&connection->loop->turns, &connection->turn, connection->tenant);
}

/* ---- Closing ---- */

void rd_connection_free(rd_connection *connection)
{
    if (connection->phase < RD_PHASE_CLOSING)
        rd_channel_close(&connection->channel);
    rd_tenant_leave(connection->tenant);
    free(connection->refusal);
    free(connection);
}

static void on_poll_closed(uv_handle_t *handle)
{
    rd_connection *connection = handle->data;
    connection->phase = RD_PHASE_CLOSED;
    queue(connection);
}

static void set_timed(rd_connection *connection, bool timed)
{
    if (timed && !connection->timed)
        rd_loop_watch_time(connection->loop, connection);
    else if (!timed && connection->timed)
        LIST_REMOVE(connection, timed_entry);
    connection->timed = timed;
}

static void close_connection(rd_connection *connection)
{
    if (connection->phase >= RD_PHASE_CLOSING)
        return;
    connection->phase = RD_PHASE_CLOSING;
    set_timed(connection, false);
    uv_close((uv_handle_t *)&connection->poll, on_poll_closed);
    rd_channel_close(&connection->channel);
    if (connection->session)
        rd_session_close(connection->session);
}

static void start_lingering(rd_connection *connection)
{
    connection->phase = RD_PHASE_LINGERING;
    connection->lingering_since = now_of(connection);
    connection->greeting_since = connection->frame_since = connection->output_since = 0;
    rd_channel_finish(&connection->channel);
    if (connection->session)
        rd_session_close(connection->session);
}

static bool has_lingered_enough(const rd_connection *connection)
{
    if (connection->loop->stage != RD_STAGE_SERVING)
        return !rd_channel_has_undelivered(&connection->channel);
    return now_of(connection) - connection->lingering_since >= LINGER_MS;
}

/* ---- Events ---- */

static void poll_for(rd_connection *connection, int events);

static void on_socket_event(uv_poll_t *poll, int status, int events)
{
    rd_connection *connection = poll->data;
    rd_channel *channel = &connection->channel;
    if (status < 0) {
        close_connection(connection);
        return;
    }
    channel->writable |= (events & UV_WRITABLE) != 0;
    channel->readable |= (events & (channel->read_needs_write ? UV_WRITABLE : UV_READABLE)) != 0;
    if (connection->queued && ++connection->passed_over >= MOST_PASSED_OVER)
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

static void post_job(rd_job *job)
{
    const rd_connection *connection = job->submitter;
    rd_loop_post_job(connection->loop, job);
}

void rd_connection_submit(void *context, rd_job *job)
{
    rd_connection *connection = context;
    job->submitter = connection;
    job->done = post_job;
    rd_dispatch_submit(connection->loop->dispatch, job);
}

void rd_connection_job_done(rd_job *job)
{
    rd_connection *connection = job->submitter;
    rd_session_job_done(connection->session, job);
    queue(connection);
}

void rd_connection_wind_down(rd_connection *connection)
{
    const rd_loop *loop = connection->loop;
    if (loop->stage == RD_STAGE_CLOSING) {
        close_connection(connection);
    } else if (connection->phase == RD_PHASE_TALKING) {
        rd_session_stop(connection->session, loop->drain_ms);
        if (loop->stage == RD_STAGE_CUTTING)
            rd_session_cut_short(connection->session);
    }
    queue(connection);
}

/* ---- Turns ---- */

static void start_talking(rd_connection *connection, const rd_error *refusal)
{
    connection->session = rd_session_new(&connection->loop->host, connection, connection->tenant,
                                         connection->channel.is_unix);
    if (!connection->session) {
        close_connection(connection);
        return;
    }
    connection->phase = RD_PHASE_TALKING;
    if (refusal)
        rd_session_fail(connection->session, refusal);
    else if (connection->loop->stage != RD_STAGE_SERVING)
        rd_connection_wind_down(connection);
}

static void shake_hands(rd_connection *connection)
{
    char name[RD_TENANT_NAME_BYTES];
    rd_error error;
    randd_status status = rd_channel_handshake(&connection->channel, name, &error);
    if (status == RANDD_OK && connection->refusal) {
        start_talking(connection, connection->refusal);
    } else if (status == RANDD_OK) {
        bool moved = rd_tenant_move(&connection->tenant, name, &error) == RANDD_OK;
        start_talking(connection, moved ? NULL : &error);
    } else if (status != RANDD_AGAIN) {
        rd_metrics_count(connection->loop->host.metrics, RD_COUNT_TLS_FAILURES);
        rd_log_client(RD_LOG_INFO, "a TLS handshake failed: %s", error.message);
        start_lingering(connection);
    }
}

/* These two give false once the peer has gone. */
static bool read_some(rd_connection *connection)
{
    uint8_t *buffer = connection->loop->input;
    ssize_t length = rd_channel_read(&connection->channel, buffer, RD_LOOP_INPUT_BYTES);
    if (length > 0 && connection->phase == RD_PHASE_TALKING)
        rd_session_receive(connection->session, buffer, (size_t)length);
    return length >= 0;
}

static bool write_some(rd_connection *connection)
{
    rd_output output;
    if (!connection->channel.writable || !rd_session_output(connection->session, &output))
        return true;
    ssize_t length = rd_channel_write(&connection->channel, &output);
    if (length > 0) {
        connection->output_since = 0;
        rd_session_sent(connection->session, (size_t)length);
        rd_session_advance(connection->session);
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

/* Returns whether it wants input. */
static bool talk(rd_connection *connection)
{
    rd_session *session = connection->session;
    const rd_channel *channel = &connection->channel;
    if (channel->writable)
        rd_session_set_dormant(session, false);
    bool alive =
        !channel->readable || !rd_session_get_state(session).wants_input || read_some(connection);
    if (alive)
        rd_session_advance(session);
    if (!alive || !write_some(connection)) {
        close_connection(connection);
        return false;
    }

    rd_session_state state = rd_session_get_state(session);
    if (state.over) {
        start_lingering(connection);
        return true;
    }
    if (state.frames != connection->frames)
        connection->frame_since = 0;
    connection->frames = state.frames;
    note_wait(connection, &connection->greeting_since, !state.greeted);
    note_wait(connection, &connection->frame_since, state.mid_frame);
    note_wait(connection, &connection->output_since, !channel->writable);
    if (state.has_work || (state.has_output && channel->writable))
        queue(connection);
    return state.wants_input;
}

static rd_outlook outlook_of(const rd_connection *connection)
{
    if (connection->phase != RD_PHASE_TALKING || !connection->channel.writable)
        return RD_EXPECT_NOTHING;
    return rd_session_get_state(connection->session).awaits_gpu_array ? RD_EXPECT_GPU_ARRAY
                                                                      : RD_EXPECT_REQUEST;
}

rd_outlook rd_connection_take_turn(rd_connection *connection)
{
    const rd_channel *channel = &connection->channel;
    bool wants_input = true;
    connection->queued = false;
    if (connection->phase == RD_PHASE_TLS_HANDSHAKE && channel->readable)
        shake_hands(connection);
    if (connection->phase == RD_PHASE_TALKING)
        wants_input = talk(connection);
    if (connection->phase == RD_PHASE_LINGERING &&
        ((channel->readable && !read_some(connection)) || has_lingered_enough(connection)))
        close_connection(connection);

    if (connection->phase < RD_PHASE_CLOSING) {
        if (wants_input && channel->readable)
            queue(connection);
        set_timed(connection, connection->greeting_since || connection->frame_since ||
                                  connection->output_since || connection->lingering_since);
        poll_for(connection, (wants_input && !channel->read_needs_write ? UV_READABLE : 0) |
                                 (channel->writable ? 0 : UV_WRITABLE));
        return outlook_of(connection);
    }
    if (connection->phase == RD_PHASE_CLOSED &&
        (!connection->session || rd_session_try_free(connection->session)))
        rd_loop_forget(connection->loop, connection);
    return RD_EXPECT_NOTHING;
}

void rd_connection_start(rd_connection *connection)
{
    if (uv_poll_init(&connection->loop->uv, &connection->poll, connection->channel.socket) != 0) {
        rd_loop_forget(connection->loop, connection);
        return;
    }
    connection->poll.data = connection;
    connection->greeting_since = now_of(connection);
    connection->channel.readable = connection->channel.writable = true;
    if (!connection->channel.tls)
        start_talking(connection, connection->refusal);
    queue(connection);
}

/* ---- Time limits ---- */

static bool is_overdue(const rd_connection *connection, uint64_t since, uint64_t limit_ms)
{
    return since != 0 && now_of(connection) - since > limit_ms;
}

static void time_out(rd_connection *connection, rd_counter limit, const char *what, const char *key,
                     uint64_t limit_ms)
{
    rd_error error;
    rd_error_set(&error, RANDD_ERR_TIMEOUT, "%s for %" PRIu64 " ms (%s)", what, limit_ms, key);
    rd_metrics_count(connection->loop->host.metrics, limit);
    if (connection->phase == RD_PHASE_TALKING)
        rd_session_fail(connection->session, &error);
    if (connection->phase != RD_PHASE_TALKING || !connection->channel.writable)
        close_connection(connection);
    queue(connection);
}

void rd_connection_check_time(rd_connection *connection, bool pool_is_short)
{
    const rd_limits *limits = &connection->loop->host.limits;
    if (connection->phase == RD_PHASE_LINGERING) {
        if (has_lingered_enough(connection))
            close_connection(connection);
    } else if (is_overdue(connection, connection->greeting_since, limits->handshake_ms)) {
        time_out(connection, RD_LIMIT_HANDSHAKE_TIME, "no Hello came", "handshake-timeout",
                 limits->handshake_ms);
    } else if (is_overdue(connection, connection->frame_since, limits->stall_ms)) {
        time_out(connection, RD_LIMIT_STALL_TIME, "a frame stayed half sent", "stall-timeout",
                 limits->stall_ms);
    } else if (is_overdue(connection, connection->output_since, limits->stall_ms)) {
        time_out(connection, RD_LIMIT_STALL_TIME, "the client read nothing", "stall-timeout",
                 limits->stall_ms);
    } else if (pool_is_short && !connection->channel.writable &&
               is_overdue(connection, connection->output_since, DORMANT_AFTER_MS)) {
        rd_session_set_dormant(connection->session, true);
    }
}
