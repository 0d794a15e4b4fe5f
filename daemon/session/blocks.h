/* One block of a request: its buffer or slot, the job that fills it, and its way to the client. */
#ifndef RD_DAEMON_SESSION_BLOCKS_H
#define RD_DAEMON_SESSION_BLOCKS_H

#include "daemon/session/mappings.h"

typedef struct rd_block {
    rd_job job;
    rd_payload payload; /* its data is NULL unless the block is ready */
    STAILQ_ENTRY(rd_block) entry;
    void *owner;
    rd_mapping *mapping; /* NULL: on the socket */
    rd_route route;
    rd_chunk *chunk;  /* that it is being copied from */
    rd_ticket ticket; /* of the span that it ends, if any */
    uint64_t submitted_at;
    unsigned slot;
    bool in_place, pooled, filling, announced, discarded;
} rd_block;

typedef struct rd_block_order {
    void *owner;
    rd_route route;
    rd_mapping *mapping;
    bool in_place; /* at its position's place in the slot */
    rd_fill_job fill;
    rd_chunk *chunk; /* NULL, or a ready one that holds the values */
    size_t gpu;      /* the chunk's */
} rd_block_order;

static inline rd_block *rd_block_of(rd_payload *payload)
{
    return (rd_block *)(void *)((char *)payload - offsetof(rd_block, payload));
}

/* The most values that one block should hold, in a request for count of them. */
uint64_t rd_block_choose_size(const rd_peer *peer, const rd_plan *plan, uint64_t count,
                              const rd_mapping *mapping, bool on_gpu);

/* Finds a buffer, or a slot of the mapping, which must have one free, and submits the fill. It may
 * take fewer values than fill asks for. NULL on error: LIMIT, NO_MEMORY. */
rd_block *rd_block_start(rd_peer *peer, const rd_block_order *order, rd_error *error);
/* Gives OK if the block is ready or is being made again, and otherwise why it cannot be made. */
randd_status rd_block_job_done(rd_peer *peer, rd_block *block, rd_error *error);
/* Sends a ready block's Block message, and queues its payload or gives the client its slot. */
void rd_block_announce(rd_peer *peer, rd_block *block, uint64_t id);
/* Counts a payload that the outbox has finished. */
void rd_block_sent(const rd_peer *peer, const rd_block *block);
/* Frees a block that is in no list. False if its job is pending: call again once it is done. */
bool rd_block_discard(rd_peer *peer, rd_block *block);

/* Frees the buffers of the blocks in the outbox, and later makes those blocks again. */
void rd_blocks_reclaim(rd_peer *peer);
void rd_blocks_refill(rd_peer *peer);

#endif
