/* The connections of one heavy tenant, which speak the raw protocol from a few threads. */
#ifndef RD_BENCH_CROWD_H
#define RD_BENCH_CROWD_H

#include "bench/harness/daemon.h"
#include "proto/frame.h"

typedef struct rd_crowd rd_crowd;

/* One connection. The crowd opens it again whenever either side has closed it, unless it is deaf.
 */
typedef struct rd_crowd_member {
    int socket;
    uint64_t last_id;
    int descriptor; /* that came with the reply in hand, or -1; the crowd closes it */
    bool settled;   /* it has taken all that it can */
    bool deaf;      /* it reads no more */
    bool leaving;
    rd_buffer kept; /* struct iovec: mapped memory, which outlives the connection */
} rd_crowd_member;

/* A metric that is at least this high only if the crowd has taken something. */
typedef struct rd_gauge {
    const char *name;
    double min;
} rd_gauge;

typedef struct rd_neighbour {
    const char *name, *deed;
    unsigned connections;
    /* Called for each reply, from the Welcome on. An End is a success or a limit. */
    void (*react)(rd_crowd_member *member, const Randd__ServerMessage *reply);
    const rd_gauge *gauge; /* NULL: only replies show that it loads the daemon */
    bool on_unix;          /* as another user; otherwise on TCP, from another address */
    bool hoards;           /* it has all that it can get only once the daemon falls still */
    bool needs_curand, needs_gpu;
} rd_neighbour;

/* The reason why this process cannot be that neighbour, or NULL. */
const char *rd_crowd_missing(const rd_neighbour *neighbour);

/* Returns once it has taken all that it can. A message that the daemon finds wrong fails the row.
 */
rd_crowd *rd_crowd_start(const rd_neighbour *neighbour, const rd_daemon *daemon);
/* Kills the daemon too, which may have minutes of the crowd's work left. */
void rd_crowd_stop(rd_crowd *crowd, rd_daemon *daemon);

/* How many replies have brought it something. */
uint64_t rd_crowd_served(const rd_crowd *crowd);
/* Fails the row unless it is a second tenant, and has been served since or shows in its gauge. */
void rd_crowd_require_load(const rd_crowd *crowd, uint64_t served_before);
/* What it has met so far, for a row's remarks. The caller frees it. */
char *rd_crowd_summary(const rd_crowd *crowd);

#endif
