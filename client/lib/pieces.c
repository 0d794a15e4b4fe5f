#include "client/lib/pieces.h"

#include <stdlib.h>

void rd_piece_pool_init(rd_piece_pool *pool)
{
    *pool = (rd_piece_pool){0};
    STAILQ_INIT(&pool->spare);
}

void rd_piece_pool_release(rd_piece_pool *pool)
{
    for (rd_piece *piece = STAILQ_FIRST(&pool->spare), *next; piece; piece = next) {
        next = STAILQ_NEXT(piece, entry);
        free(piece);
    }
    for (size_t i = 0; i < pool->pinned_count; i++) {
        pool->pinned[i]->pins--;
        rd_wire_mapping_collect(pool->pinned[i]);
    }
    free(pool->pinned);
}

/* Few sizes, so that the spares stay bounded whatever sizes a server picks. */
static size_t capacity_for(size_t bytes)
{
    size_t capacity = bytes > 0 ? 64 : 0;
    while (capacity < bytes)
        capacity *= 2;
    return capacity;
}

static rd_piece *find_or_make(rd_piece_pool *pool, size_t bytes)
{
    rd_piece *piece = STAILQ_FIRST(&pool->spare);
    while (piece && piece->capacity < bytes)
        piece = STAILQ_NEXT(piece, entry);
    if (piece) {
        STAILQ_REMOVE(&pool->spare, piece, rd_piece, entry);
        return piece;
    }
    size_t capacity = capacity_for(bytes);
    piece = malloc(sizeof *piece + capacity);
    if (piece)
        *piece = (rd_piece){.capacity = capacity};
    return piece;
}

rd_piece *rd_piece_pool_take(rd_piece_pool *pool, randd_block block)
{
    rd_piece *piece = find_or_make(pool, block.bytes);
    if (piece) {
        piece->block = block;
        piece->block.data = piece->memory;
    }
    return piece;
}

static bool pin(rd_piece_pool *pool, rd_wire_mapping *mapping)
{
    for (size_t i = pool->pinned_count; i-- > 0;)
        if (pool->pinned[i] == mapping)
            return true;
    rd_wire_mapping **pinned =
        realloc(pool->pinned, (pool->pinned_count + 1) * sizeof(rd_wire_mapping *));
    if (!pinned)
        return false;
    pinned[pool->pinned_count++] = mapping;
    pool->pinned = pinned;
    mapping->pins++;
    return true;
}

rd_piece *rd_piece_pool_wrap(rd_piece_pool *pool, randd_block block, rd_wire_mapping *mapping,
                             uint32_t slot)
{
    rd_piece *piece = pin(pool, mapping) ? find_or_make(pool, 0) : NULL;
    if (piece) {
        piece->block = block;
        piece->mapping = mapping;
        piece->slot = slot;
        mapping->users++;
    }
    return piece;
}

void rd_piece_pool_give_back(rd_piece_pool *pool, rd_piece *piece)
{
    if (!piece)
        return;
    if (piece->mapping) {
        rd_wire_mapping_release_slot(piece->mapping, piece->slot);
        rd_wire_mapping_drop_user(piece->mapping);
        piece->mapping = NULL;
    }
    /* At the head: the latest is still in the cache. */
    STAILQ_INSERT_HEAD(&pool->spare, piece, entry);
}
