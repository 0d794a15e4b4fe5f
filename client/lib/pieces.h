/* The blocks of a read, from their arrival until the caller has done with them. */
#ifndef RD_CLIENT_PIECES_H
#define RD_CLIENT_PIECES_H

#include "client/lib/wire/connection.h"

typedef struct rd_piece {
    STAILQ_ENTRY(rd_piece) entry;
    randd_block block;
    rd_wire_mapping *mapping; /* whose slot has the values; NULL: memory has them */
    uint32_t slot;
    size_t capacity;
    alignas(max_align_t) unsigned char memory[];
} rd_piece;

typedef STAILQ_HEAD(rd_piece_queue, rd_piece) rd_piece_queue;

/* One read's pieces. Whatever it has lent stays readable until the pool is released. */
typedef struct rd_piece_pool {
    rd_piece_queue spare;
    rd_wire_mapping **pinned;
    size_t pinned_count;
} rd_piece_pool;

void rd_piece_pool_init(rd_piece_pool *pool);
/* Every piece must have been given back. */
void rd_piece_pool_release(rd_piece_pool *pool);

/* These two return NULL when out of memory. The second takes over a held slot. */
rd_piece *rd_piece_pool_take(rd_piece_pool *pool, randd_block block);
rd_piece *rd_piece_pool_wrap(rd_piece_pool *pool, randd_block block, rd_wire_mapping *mapping,
                             uint32_t slot);
/* Accepts NULL. */
void rd_piece_pool_give_back(rd_piece_pool *pool, rd_piece *piece);

#endif
