/* A side of one client that walks a stream with randd_fill. */
#ifndef RD_BENCH_FILLER_H
#define RD_BENCH_FILLER_H

#include "bench/harness/calls.h"

typedef struct rd_filler {
    rd_calls calls;
    rd_work work;
    randd_client *client;
} rd_filler;

/* Of normal f32. Takes over the client. With a lender, it fills that one's buffer. */
rd_side rd_filler_open(rd_filler *filler, randd_client *client, uint64_t bytes,
                       const rd_filler *lender);
/* The same for any work, with as many whole values as fit in bytes. */
rd_side rd_filler_open_work(rd_filler *filler, randd_client *client, const char *work,
                            uint64_t bytes);
void rd_filler_close(rd_filler *filler);

/* Its call, for a row that wraps it in another. */
void rd_filler_call(rd_calls *calls, uint64_t index, unsigned variant);

#endif
