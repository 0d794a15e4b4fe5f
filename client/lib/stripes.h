/* How a large request is cut into stripes, which daemon and thread makes each, and when a late one
 * moves. docs/c-library.md has the rules. Like failover, this is pure policy.
 *
 * A lane is a daemon and a thread that fetch stripes, two at a time. */
#ifndef RD_CLIENT_STRIPES_H
#define RD_CLIENT_STRIPES_H

#include "client/lib/failover.h"

enum {
    RD_MAX_THREADS = 256
};

/* What a client has learnt from its striped requests: a daemon that was late or absent gets no new
 * stripes for a time, which grows until it next finishes one. It starts zeroed. */
typedef struct rd_penalties {
    rd_time until[RD_MAX_DAEMONS], length[RD_MAX_DAEMONS];
} rd_penalties;

/* A request, and what it may be spread over. */
typedef struct rd_spread {
    uint64_t total;       /* values */
    size_t value_cost;    /* as rd_plan_cost: sizes in bytes are measured in this */
    size_t request_bytes; /* sent again with every stripe */
    bool in_order;        /* a read */
    bool needs_rings;     /* shared memory is forced */
    bool uploads;         /* so one daemon too is worth several stripes at once */
    uint64_t daemons;     /* those to stripe over; 0: whichever serves */
    size_t threads;       /* 0: only the caller's */
} rd_spread;

typedef struct rd_stripes {
    rd_spread spread;
    rd_penalties *penalties;
    uint64_t length;     /* values in a stripe */
    uint64_t unassigned; /* the first position of the next one */
    size_t window;       /* how many may be in flight or unread */
    size_t next_lane;
    uint8_t load[RD_MAX_THREADS]; /* stripes in flight, by lane */
    rd_time pace[RD_MAX_DAEMONS]; /* what a stripe takes; 0: unknown */
    uint64_t absent;              /* the daemons that could not be reached */
    rd_time gamble_ms;            /* before a stripe moves to a daemon that has not done well */
} rd_stripes;

typedef struct rd_stripe {
    uint64_t first, end;
    size_t lane;
} rd_stripe;

/* False if the request is better left whole. It may drop the spread's daemons or threads. */
bool rd_stripes_init(rd_stripes *stripes, rd_spread spread, rd_penalties *penalties);
/* False if none is left, or no lane has room. */
bool rd_stripes_take(rd_stripes *stripes, rd_time now, rd_stripe *stripe);
/* A stripe of this lane has all arrived. */
void rd_stripes_release(rd_stripes *stripes, size_t lane);

/* The rest are for a spread that has daemons. */

/* The daemon that a lane should ask first. */
size_t rd_stripes_daemon(const rd_stripes *stripes, size_t lane, rd_time now);
/* The daemon gave this many values of a stripe in that time. */
void rd_stripes_on_values(rd_stripes *stripes, size_t daemon, uint64_t values, rd_time elapsed);
void rd_stripes_on_unreached(rd_stripes *stripes, size_t daemon, rd_time now);

/* When a stripe on some daemon is late, and who would take it. */
typedef struct rd_deadline {
    rd_time patience; /* from the stripe's start; RD_NEVER if no daemon would do better */
    uint64_t takers;
    bool is_gamble;
} rd_deadline;

/* busy is the set of daemons that have one of the stripes. */
rd_deadline rd_stripes_deadline(const rd_stripes *stripes, size_t daemon, uint64_t busy,
                                rd_time now);
/* The daemon has missed this deadline, and its stripes move. */
void rd_stripes_on_late(rd_stripes *stripes, size_t daemon, const rd_deadline *missed, rd_time now);
/* Shares out a set of daemons, which may not be empty, among the lanes. */
size_t rd_stripes_share(uint64_t daemons, size_t lane);

#endif
