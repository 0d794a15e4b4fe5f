/* Every call that needs a server is a transfer. Its values come by one route, or in stripes by
 * several. It never waits for them: the reactor does. */
#ifndef RD_CLIENT_TRANSFER_H
#define RD_CLIENT_TRANSFER_H

#include "client/lib/split.h"

/* A client's transfers, and their sources. */
typedef struct rd_transfers {
    randd_client *client; /* only for the public calls that are given a transfer */
    rd_sources sources;
    rd_penalties penalties;
    LIST_HEAD(, randd_transfer) open;
    LIST_HEAD(, rd_split) splits;
    randd_transfer *spare; /* so that one request after another allocates nothing */
} rd_transfers;

struct randd_transfer {
    LIST_ENTRY(randd_transfer) entry;
    rd_transfers *transfers;
    randd_status status; /* AGAIN until it ends */
    rd_routing routing;

    rd_split *split; /* NULL unless it comes in stripes */
    rd_route *routes, only_route;
    size_t route_count;
    rd_job job;
    rd_error error, local_refusal;
};

void rd_transfers_init(rd_transfers *transfers, randd_client *client, const randd_options *options,
                       rd_tls *tls, rd_servers *servers);
void rd_transfers_release(rd_transfers *transfers);
void rd_transfers_fail_all(rd_transfers *transfers, const rd_error *error);
/* Acts on the outcomes of subrequests, and finds sources for those that are due. Returns whether
 * there were any. */
bool rd_transfers_run_pending(rd_transfers *transfers);
/* Takes late stripes from their daemons. Returns whether there were any. */
bool rd_transfers_move_late(rd_transfers *transfers);
/* When there is next a search to resume, a stripe that is late or values to produce. */
rd_time rd_transfers_wake_time(const rd_transfers *transfers, rd_time now);
/* Gives one fill that is made on this thread its turn. False if there is none. */
bool rd_transfers_produce(rd_transfers *transfers);

/* Copies the request, which CONNECT and ASK lack. Errors: those of rd_job_init. */
randd_status rd_transfer_open(rd_transfers *transfers, const rd_target *target,
                              const randd_request *request, randd_transfer **transfer,
                              rd_error *error);
void rd_transfer_start(randd_transfer *transfer);
void rd_transfer_close(randd_transfer *transfer);
/* Whether it has ended, or is a read with a block to lend. It may produce that block. */
bool rd_transfer_is_ready(randd_transfer *transfer);
/* A read's next block, or NULL. The one before must have been released. */
const randd_block *rd_transfer_lend(randd_transfer *transfer);

#endif
