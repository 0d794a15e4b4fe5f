/* The blocks of a read, from their arrival until the caller has released them. */
#ifndef RD_CLIENT_SINKS_READER_H
#define RD_CLIENT_SINKS_READER_H

#include "client/lib/wire/mapping.h"

/* The blocks of one subrequest, in order. It starts zeroed. */
typedef struct rd_block_queue {
    struct rd_held_block *first, *last; /* whole, and not yet lent */
    struct rd_held_block *arriving;
} rd_block_queue;

/* It starts zeroed. Whatever it has lent stays readable until it is closed. */
typedef struct rd_reader {
    uint64_t position; /* of the next value to lend */
    struct rd_held_block *lent, *spares;
} rd_reader;

/* Its queues must have been cleared, and the lent block released. */
void rd_reader_close(rd_reader *reader);

/* Makes this the queue's arriving block. Returns where its bytes go, or NULL when out of memory.
 * With a ring, they are already in this held slot, which it takes over. */
void *rd_reader_reserve(rd_reader *reader, rd_block_queue *queue, randd_block block,
                        rd_mapping *ring, uint32_t slot);
/* Cuts the arriving block, if there is one, down to its first count values. */
void rd_block_queue_shorten(rd_block_queue *queue, size_t count);
/* Queues the arriving block, which is now whole. False if there is none. */
bool rd_block_queue_commit(rd_block_queue *queue);
void rd_reader_drop_arriving(rd_reader *reader, rd_block_queue *queue);
void rd_reader_clear(rd_reader *reader, rd_block_queue *queue);

/* Whether the queue's first block is the next to lend. */
bool rd_reader_can_lend(const rd_reader *reader, const rd_block_queue *queue);
const randd_block *rd_reader_lend(rd_reader *reader, rd_block_queue *queue);
/* Does nothing if no block is lent. */
void rd_reader_release_lent(rd_reader *reader);

#endif
