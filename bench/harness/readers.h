/* A side of clients that each read every byte of one long request, on streams of their own. */
#ifndef RD_BENCH_READERS_H
#define RD_BENCH_READERS_H

#include "bench/harness/client.h"
#include "bench/harness/compare.h"

/* What one client reads for one unit, of this side and of the ceilings beside it. */
#define RD_READ_UNIT RD_MIB

typedef struct rd_readers {
    rd_work work;
    unsigned count;
    bool from_first_block; /* for one client: start the clock once its first block is in */
    randd_client **clients;
    rd_reading *readings;
    rd_extent share;
} rd_readers;

rd_side rd_readers_open(rd_readers *readers, const char *address, randd_transport transport,
                        unsigned count, const char *work);
/* One reader, which takes over the client. */
rd_side rd_reader_open(rd_readers *readers, randd_client *client, const char *work);
void rd_readers_close(rd_readers *readers);

#endif
