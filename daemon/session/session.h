/* The protocol of one connection. It takes bytes and finished jobs, and gives bytes and new jobs:
 * it has no socket, thread or clock of its own. One thread makes all of a session's calls. */
#ifndef RD_DAEMON_SESSION_H
#define RD_DAEMON_SESSION_H

#include "daemon/backend/job.h"
#include "daemon/backend/offer.h"
#include "daemon/sharing/pool.h"

#include <sys/uio.h>

typedef struct rd_session rd_session;

/* What a session needs of its surroundings. It outlives its sessions. */
typedef struct rd_session_host {
    const rd_offer *offer;
    rd_pool *pool;
    rd_metrics *metrics;
    rd_limits limits; /* a session keeps those that it found */
    /* Has the job done elsewhere, and later passes it to rd_session_job_done. */
    void (*submit)(void *connection, rd_job *job);
    uint64_t (*now)(void); /* nanoseconds */
} rd_session_host;

/* tenant may be NULL if rd_session_fail is the first call. NULL when out of memory. */
rd_session *rd_session_new(const rd_session_host *host, void *connection, rd_tenant *tenant,
                           bool passes_descriptors);
/* The peer has gone: drops all work. Jobs that are out must still come back. */
void rd_session_close(rd_session *session);
/* After rd_session_close: frees the session and gives true, unless a job is still out. */
bool rd_session_try_free(rd_session *session);

/* ---- Events. None starts blocks; rd_session_advance does. ---- */

/* Only while wants_input. */
void rd_session_receive(rd_session *session, const uint8_t *bytes, size_t length);
void rd_session_job_done(rd_session *session, rd_job *job);
/* This many bytes of rd_session_output have gone, and with them its descriptor. */
void rd_session_sent(rd_session *session, size_t bytes);
/* Tells the client, refuses new requests, and ends once those in flight have. */
void rd_session_stop(rd_session *session, uint32_t deadline_ms);
/* After rd_session_stop: ends the requests in flight now. */
void rd_session_cut_short(rd_session *session);
/* Ends the session, with this error as its last message. */
void rd_session_fail(rd_session *session, const rd_error *error);
/* While the client is not reading, lends unsent blocks' buffers to others. They are made again
 * once this is called with false. */
void rd_session_set_dormant(rd_session *session, bool dormant);

/* Does a bounded amount of what has become possible. */
void rd_session_advance(rd_session *session);

/* ---- What to do next ---- */

enum {
    RD_OUTPUT_PARTS = 8
};

typedef struct rd_output {
    struct iovec parts[RD_OUTPUT_PARTS];
    size_t count;
    int descriptor; /* to go with the first byte, or -1 */
} rd_output;

/* False when there is nothing to send yet. Valid until the session's next call. */
bool rd_session_output(const rd_session *session, rd_output *output);

typedef struct rd_session_state {
    bool greeted;
    bool wants_input;
    bool mid_frame;        /* the client owes the rest of a frame */
    bool has_work;         /* for rd_session_advance */
    bool has_output;       /* for rd_session_output */
    bool awaits_gpu_array; /* the next request in turn is being made in GPU memory */
    bool over;             /* all has been said: close the connection */
    uint64_t frames;       /* received so far */
} rd_session_state;

rd_session_state rd_session_get_state(const rd_session *session);

#endif
