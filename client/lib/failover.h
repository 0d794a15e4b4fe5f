/* Which server a subrequest tries next, when it waits and when it gives up. docs/c-library.md has
 * the rules. This is pure policy: it does no I/O and reads no clock.
 *
 * Daemons are numbered in the order of the client's list, and a set has a bit for each. */
#ifndef RD_CLIENT_FAILOVER_H
#define RD_CLIENT_FAILOVER_H

#include "core/clock.h"

#include <randd.h>
#include <stdbool.h>

enum {
    RD_MAX_DAEMONS = 64
};

/* How a subrequest's time with one source ended. */
typedef enum rd_outcome {
    RD_NO_OUTCOME,
    RD_DONE,
    RD_FAILED,    /* no other server would do better */
    RD_LOST,      /* the daemon had greeted, and has died, stopped or fallen silent */
    RD_UNREACHED, /* the connection failed before the greeting */
    RD_EXCLUDED,  /* the daemon works, but cannot serve this request */
    RD_READY,     /* the source would serve it, so a worker may now fetch it */
    RD_RETURNED   /* by a worker that could not serve it */
} rd_outcome;

/* The outcome of a request that a daemon ended with this error. */
rd_outcome rd_failover_judge_request(randd_status status);
/* The outcome of the requests on a connection that failed with this error. */
rd_outcome rd_failover_judge_connection(randd_status status, bool greeted);
/* Whether a daemon that gave this error refused the client, and was not just absent. */
bool rd_failover_is_rejection(randd_status status);

/* What a client has learnt about its daemons. It starts zeroed, except for timeout_ms. */
typedef struct rd_failover {
    uint32_t timeout_ms;
    size_t preferred;        /* the daemon that served last */
    rd_time searching_until; /* a daemon was lost, so new requests too wait for one */
    rd_time backing_off_until[RD_MAX_DAEMONS]; /* it was slow to fail, so others come first */
} rd_failover;

void rd_failover_on_greeting(rd_failover *failover, size_t daemon);
void rd_failover_on_start(rd_failover *failover, size_t daemon);
void rd_failover_on_loss(rd_failover *failover, rd_time now);
void rd_failover_on_unreached(rd_failover *failover, size_t daemon, randd_status status,
                              rd_time dialled, rd_time now);

/* The servers that could serve a request. */
typedef struct rd_candidates {
    uint64_t daemons;
    bool local;
    bool small;   /* local is quicker than any daemon */
    bool invalid; /* the library's own catalogue finds the request plainly wrong */
} rd_candidates;

/* Whether rd_search_next would give RD_USE_LOCAL, whatever the time. */
static inline bool rd_candidates_prefer_local(const rd_candidates *candidates)
{
    return candidates->local && (candidates->small || !candidates->daemons);
}

/* One subrequest's search for a daemon, in passes over the list. */
typedef struct rd_search {
    size_t daemon;     /* the one that was chosen, or the next to consider */
    uint64_t tried;    /* in this pass */
    uint64_t excluded; /* from all passes */
    uint64_t denied;   /* the daemons that have denied the client, which waiting would not change */
    bool lost;         /* it has lost a daemon, and had no value since */
    bool rejected;     /* a daemon has refused the client, which rules out local */
    rd_time deadline;  /* passes repeat until then */
    rd_time retry_at;
} rd_search;

typedef enum rd_decision {
    RD_USE_DAEMON, /* search->daemon */
    RD_USE_LOCAL,
    RD_FALL_BACK, /* to local, because no daemon answered */
    RD_RETRY,     /* at search->retry_at */
    RD_GIVE_UP
} rd_decision;

/* Starts afresh from this daemon, and keeps only the exclusions. */
void rd_search_begin(rd_search *search, const rd_failover *failover, size_t first);
rd_decision rd_search_next(rd_search *search, const rd_failover *failover,
                           const rd_candidates *candidates, rd_time now);
/* The chosen daemon has given values. */
void rd_search_on_values(rd_search *search);
/* Leaves the chosen daemon, as LOST, UNREACHED or EXCLUDED. True if that counts as a failover. */
bool rd_search_leave(rd_search *search, rd_outcome outcome, randd_status status);

#endif
