/* What the parts of a session share: who the client is, and where replies and jobs go. */
#ifndef RD_DAEMON_SESSION_PEER_H
#define RD_DAEMON_SESSION_PEER_H

#include "daemon/session/outbox.h"
#include "daemon/tenancy/loans.h"
#include "daemon/tenancy/pool.h"
#include "daemon/tenancy/tenants.h"
#include "daemon/workers/capabilities.h"
#include "daemon/workers/job.h"

/* What a session needs of its surroundings. It outlives its sessions. */
typedef struct rd_session_host {
    const rd_capabilities *caps;
    rd_pool *pool;
    rd_loans *loans;
    rd_limits limits; /* a session keeps those that it found */
    /* Has the job done elsewhere, and later passes it to rd_session_job_done. */
    void (*submit)(void *connection, rd_job *job);
    uint64_t (*now)(void); /* nanoseconds */
} rd_session_host;

typedef struct rd_access {
    bool passes_descriptors, is_operator;
} rd_access;

typedef struct rd_peer {
    const rd_session_host *host;
    void *connection;
    const rd_member *member;
    rd_tenant *tenant;
    uint32_t max_frame_bytes, max_requests;
    rd_access access;
    uint64_t paused_until; /* by its tenant's cap; 0: it may start a block */
    unsigned jobs;         /* submitted and not yet done */
    unsigned readaheads;   /* that are active */
    rd_outbox outbox;
} rd_peer;

static inline const char *rd_peer_name(const rd_peer *peer)
{
    return peer->tenant->identity.name;
}

static inline void rd_peer_submit(rd_peer *peer, rd_job *job)
{
    job->tenant = peer->tenant;
    peer->jobs++;
    peer->host->submit(peer->connection, job);
}

#endif
