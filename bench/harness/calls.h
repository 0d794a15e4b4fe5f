/* A side that makes one call after another, each of which fills the same buffer. */
#ifndef RD_BENCH_CALLS_H
#define RD_BENCH_CALLS_H

#include "bench/harness/compare.h"

typedef struct rd_calls rd_calls;

struct rd_calls {
    /* Makes call number index, whose bytes follow those of the earlier calls. */
    void (*call)(rd_calls *calls, uint64_t index, unsigned variant);
    void *self;
    rd_work *work; /* NULL for a peer */
    size_t bytes;  /* whole values */
    rd_statistic statistic;
    const char *note;
    double max_seconds; /* not 0: a repeat ends early once it has taken this long */
    double pause;       /* seconds before each call, not timed */
    void *buffer;       /* made by rd_calls_side, unless it is borrowed */
    bool borrowed;
};

/* Only the calls are timed. */
rd_side rd_calls_side(rd_calls *calls);
void rd_calls_close(rd_calls *calls);

#endif
