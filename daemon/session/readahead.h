/* Makes a long request ahead of its reader, in chunks of GPU memory from which its blocks are
 * copied.
 *
 * A GPU that another process is using runs our kernels only every 2 ms or so, and each time costs
 * that process. Its copy engine works all the while. So one launch makes many chunks, and the next
 * starts while there are still enough to last until its turn. */
#ifndef RD_DAEMON_SESSION_READAHEAD_H
#define RD_DAEMON_SESSION_READAHEAD_H

#include "daemon/session/peer.h"

typedef struct rd_readahead {
    rd_job launch;
    rd_peer *peer;
    rd_fill_job rest; /* the request, from the end of the last chunk */
    size_t gpu;
    rd_staging *staging; /* NULL unless it is active, which is while it has a chunk */
    rd_chunks chunks;    /* of consecutive positions */
    unsigned count;      /* of chunks */
    unsigned window;     /* how many it aims to have after a launch */
    unsigned round;      /* the staging's, when it last looked */
    bool launching;
    uint64_t launch_bytes;
    unsigned used; /* chunks finished since paced_at */
    uint64_t paced_at, moved_at;
} rd_readahead;

void rd_readahead_init(rd_readahead *ahead, rd_peer *peer);
/* Starts to make rest on this GPU, if there is staging memory for it. It must not be active. */
void rd_readahead_start(rd_readahead *ahead, size_t gpu, const rd_fill_job *rest);
/* Launches more, if it is time to. */
void rd_readahead_top_up(rd_readahead *ahead);
void rd_readahead_launch_done(rd_readahead *ahead);

/* The first chunk, or NULL. Blocks may be copied from it once it is ready. */
static inline rd_chunk *rd_readahead_front(const rd_readahead *ahead)
{
    return TAILQ_FIRST(&ahead->chunks);
}

/* The first chunk's last block has started. */
void rd_readahead_pop(rd_readahead *ahead);
/* Gives back every chunk. It does nothing during a launch, which is writing to some. */
void rd_readahead_stop(rd_readahead *ahead);

/* Whether a reader that takes this long for these bytes is worth the memory. */
bool rd_readahead_suits(const rd_staging *staging, uint64_t bytes, uint64_t nanoseconds);
/* Whether its reader no longer is. */
bool rd_readahead_is_stalled(const rd_readahead *ahead);

#endif
