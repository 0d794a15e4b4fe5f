/* Joins one socket to its session.
 *
 * The acceptor makes a connection and hands it to a loop, whose thread alone touches it from then
 * on. Socket events and finished jobs only queue it for a turn; all reading and writing happens in
 * turns. Closing drops the socket at once, but the connection is freed only when libuv has let go
 * of it, it is in no queue, and its last job has come back. */
#ifndef RD_DAEMON_IO_CONNECTION_H
#define RD_DAEMON_IO_CONNECTION_H

#include "daemon/io/channel.h"
#include "daemon/io/vigil.h"

#include <sys/queue.h>
#include <uv.h>

typedef enum rd_phase {
    RD_PHASE_TLS_HANDSHAKE,
    RD_PHASE_TALKING,
    RD_PHASE_LINGERING, /* all is written; closing with input unread would reset the connection */
    RD_PHASE_CLOSING,
    RD_PHASE_CLOSED
} rd_phase;

typedef struct rd_connection {
    rd_turn turn; /* first, so that a turn is its connection */
    struct rd_loop *loop;
    LIST_ENTRY(rd_connection) entry, timed_entry;
    uv_poll_t poll;
    rd_channel channel;
    rd_tenant *tenant;
    rd_error *refusal; /* instead of a tenant */
    rd_session *session;

    rd_phase phase;
    bool queued, timed;
    int polled_events;
    unsigned passed_over; /* events since it was queued */
    /* When each wait began, in the loop's milliseconds; 0: not waiting. */
    uint64_t greeting_since, frame_since, output_since, lingering_since;
    uint64_t frames; /* received when frame_since was set */
} rd_connection;

/* These run on the connection's loop. */
void rd_connection_start(rd_connection *connection);
rd_outlook rd_connection_take_turn(rd_connection *connection);
/* Takes a job that this connection submitted. */
void rd_connection_job_done(rd_job *job);
void rd_connection_check_time(rd_connection *connection, bool pool_is_short);
/* Acts on its loop's stage. */
void rd_connection_wind_down(rd_connection *connection);

/* For rd_session_host. */
void rd_connection_submit(void *context, rd_job *job);

/* For one that has not started, or has closed. */
void rd_connection_free(rd_connection *connection);

#endif
