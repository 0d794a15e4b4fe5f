#include "bench/harness/readers.h"

#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#include <stdlib.h>

static void read_share(void *self, unsigned index)
{
    rd_readers *readers = self;
    randd_request request = rd_work_request(&readers->work, readers->share);
    request.stream = index * readers->share.streams;
    uint64_t at = index * rd_work_bytes(&readers->work, readers->share);
    readers->readings[index] = rd_read(readers->clients[index], &request, at);
}

static rd_trial run_readers(void *self, uint64_t units, unsigned variant)
{
    (void)variant;
    rd_readers *readers = self;
    readers->share = rd_work_extent(&readers->work, units * RD_READ_UNIT);
    rd_extent extent = {readers->count * readers->share.streams, readers->share.count};
    uint64_t bytes = rd_work_bytes(&readers->work, extent);

    double seconds = rd_run_together(readers->count, read_share, readers);
    const rd_reading *first = &readers->readings[0];
    rd_trial trial = readers->from_first_block
                         ? rd_throughput(bytes - first->first_block_bytes,
                                         rd_seconds_now() - first->first_block_time)
                         : rd_throughput(bytes, seconds);
    for (unsigned i = 0; i < readers->count; i++)
        rd_checksum_merge(&trial.checksum, readers->readings[i].checksum);
    trial.work = &readers->work;
    trial.extent = extent;
    trial.note = first->route;
    return trial;
}

static rd_side open_side(rd_readers *readers, unsigned count, const char *work)
{
    *readers = (rd_readers){.count = count,
                            .clients = rd_allocate(count * sizeof(randd_client *)),
                            .readings = rd_allocate(count * sizeof(rd_reading))};
    rd_work_parse(&readers->work, work);
    return (rd_side){.run = run_readers, .self = readers};
}

rd_side rd_readers_open(rd_readers *readers, const char *address, randd_transport transport,
                        unsigned count, const char *work)
{
    rd_side side = open_side(readers, count, work);
    for (unsigned i = 0; i < count; i++)
        readers->clients[i] = rd_connect(address, transport);
    return side;
}

rd_side rd_reader_open(rd_readers *readers, randd_client *client, const char *work)
{
    rd_side side = open_side(readers, 1, work);
    readers->clients[0] = client;
    return side;
}

void rd_readers_close(rd_readers *readers)
{
    for (unsigned i = 0; i < readers->count; i++)
        randd_close(readers->clients[i]);
    free(readers->clients);
    free(readers->readings);
}
