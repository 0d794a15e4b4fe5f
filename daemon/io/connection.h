/* Joins one socket to its session.
 *
 * The acceptor makes a connection and hands it to a loop, whose thread alone touches it from then
 * on. Socket events and finished jobs only put it in the ready queue; all reading and writing
 * happens in rd_connection_run. Closing drops the socket at once, but the connection is freed only
 * when libuv has released it, it is in no queue, and its last job is done. */
#ifndef RD_DAEMON_IO_CONNECTION_H
#define RD_DAEMON_IO_CONNECTION_H

#include "daemon/io/buffers.h"
#include "daemon/io/busy_poll.h"

#include <sys/queue.h>
#include <uv.h>

typedef enum rd_stage {
    RD_STAGE_SERVING,
    RD_STAGE_DRAINING, /* requests in flight may finish */
    RD_STAGE_ABORTING, /* they are ended, and clients are told so */
    RD_STAGE_CLOSING
} rd_stage;

/* What the connections of one loop share. */
typedef struct rd_connection_host {
    rd_session_host sessions;
    rd_stage stage;
    uint32_t drain_ms;
    uv_loop_t uv;
    rd_tenants *tenants;
    SSL_CTX *tls;        /* the latest */
    unsigned reloads;    /* so far */
    rd_fair_queue ready; /* connections to run */
    size_t queue;        /* which of a tenant's shares is for that */
    rd_share refused;    /* of the connections that have no tenant */
    uint8_t input[64 << 10];
} rd_connection_host;

typedef enum rd_phase {
    RD_PHASE_TLS_HANDSHAKE,
    RD_PHASE_SESSION,
    RD_PHASE_LINGERING, /* all is written; closing with input unread would reset the connection */
    RD_PHASE_CLOSING,
    RD_PHASE_CLOSED
} rd_phase;

typedef struct rd_connection {
    rd_item item; /* first, so that a queue item casts to its connection */
    LIST_ENTRY(rd_connection) entry, timed_entry; /* the loop's, as is timed */

    /* Set by the acceptor. */
    rd_channel channel;
    rd_buffers buffers;
    rd_member member;
    rd_error *refusal; /* instead of a tenant */
    bool is_operator;
    unsigned reloads; /* that it has been checked against */

    rd_connection_host *host;
    uv_poll_t poll;
    rd_session *session;
    rd_phase phase;
    bool queued, timed, session_needs_timer;
    int polled_events;
    unsigned passed_over; /* events since it was queued */
    /* When each wait began, in the loop's milliseconds; 0: not waiting. */
    uint64_t hello_since, frame_since, output_since, lingering_since, dismissed_since;
    uint64_t frames; /* received when frame_since was set */
} rd_connection;

typedef struct rd_run_outcome {
    rd_expectation expectation;
    bool finished; /* free it */
} rd_run_outcome;

/* False if its socket cannot be polled. */
bool rd_connection_start(rd_connection *connection, rd_connection_host *host);
/* Does a bounded amount of work, for a connection that was popped from the ready queue. */
rd_run_outcome rd_connection_run(rd_connection *connection);
void rd_connection_job_done(rd_connection *connection, rd_job *job);
/* The milliseconds between the calls of rd_connection_check_time that it needs, or 0 for none. */
uint64_t rd_connection_check_period(const rd_connection *connection);
void rd_connection_check_time(rd_connection *connection, bool pool_is_short);
/* Queues it if there has been a reload, or its tenant has dismissed it. */
void rd_connection_check_standing(rd_connection *connection);
/* Its tenant's, in the ready queue. */
rd_share *rd_connection_share(rd_connection *connection);
/* Acts on its host's stage. */
void rd_connection_apply_stage(rd_connection *connection);
/* For one that has not started, or has closed. */
void rd_connection_free(rd_connection *connection);

#endif
