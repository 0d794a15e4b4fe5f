/* The protocol of one connection. It takes bytes and finished jobs, and gives bytes and new jobs:
 * it has no socket, thread or clock of its own. One thread makes all of a session's calls. */
#ifndef RD_DAEMON_SESSION_H
#define RD_DAEMON_SESSION_H

#include "daemon/session/peer.h"

typedef struct rd_session rd_session;

/* The member may have no tenant if rd_session_fail is the first call. NULL when out of memory. */
rd_session *rd_session_new(const rd_session_host *host, void *connection, const rd_member *member,
                           rd_access access);
/* The peer has gone: drops all work. Submitted jobs must still be reported as done. */
void rd_session_close(rd_session *session);
/* After rd_session_close: frees the session and gives true, unless a job is not yet done. */
bool rd_session_try_free(rd_session *session);

/* ---- Events. None starts blocks. ---- */

/* Call it only while the state has wants_input. */
void rd_session_receive(rd_session *session, const uint8_t *bytes, size_t length);
void rd_session_job_done(rd_session *session, rd_job *job);
/* This many bytes of rd_session_output have gone, and with them its descriptor. */
void rd_session_sent(rd_session *session, size_t bytes);
/* Tells the client, refuses new requests, and ends once those in flight have. */
void rd_session_stop(rd_session *session, uint32_t deadline_ms);
/* After rd_session_stop: ends the requests in flight now. */
void rd_session_abort_requests(rd_session *session);
/* Ends the session, with this error as its last message. */
void rd_session_fail(rd_session *session, const rd_error *error);
/* While the client is not reading, frees the buffers of unsent blocks. Those blocks are made
 * again once this is called with false. */
void rd_session_set_stalled(rd_session *session, bool stalled);

/* Call it, and then rd_session_advance, now and then while the state has needs_timer. */
void rd_session_check_time(rd_session *session);
/* Its tenant's cap may have changed. */
void rd_session_apply_policy(rd_session *session);

/* Does a bounded amount of what has become possible. */
void rd_session_advance(rd_session *session);
/* The part of that which handles no frame. */
void rd_session_start_blocks(rd_session *session);

/* ---- What to do next ---- */

/* False when there is nothing to send yet. Valid until the session's next call. */
bool rd_session_output(const rd_session *session, rd_output *output);

typedef struct rd_session_state {
    bool greeted;
    bool wants_input;
    bool mid_frame;        /* the client owes the rest of a frame */
    bool has_work;         /* for rd_session_advance */
    bool has_output;       /* for rd_session_output */
    bool awaits_gpu_array; /* the next request in turn is being made in GPU memory */
    bool is_decoding;      /* a worker is: that is wasted if the client has gone */
    bool has_requests;
    bool is_idle; /* no requests, and nothing to read or send */
    bool needs_timer;
    size_t reply_bytes; /* the memory that its unsent frames take */
    bool over;          /* nothing more will be sent: close the connection */
    uint64_t frames;    /* received so far */
} rd_session_state;

rd_session_state rd_session_get_state(const rd_session *session);

#endif
