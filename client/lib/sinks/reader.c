#include "client/lib/sinks/reader.h"

#include <stdalign.h>
#include <stdlib.h>

typedef struct rd_held_block {
    struct rd_held_block *next;
    randd_block block;
    rd_mapping *ring; /* whose slot has the values, pinned even by a spare; NULL: memory has them */
    uint32_t slot;
    size_t capacity;
    alignas(max_align_t) unsigned char memory[];
} held_block;

static held_block *pop(held_block **list)
{
    held_block *first = *list;
    *list = first->next;
    first->next = NULL;
    return first;
}

void rd_reader_close(rd_reader *reader)
{
    while (reader->spares) {
        if (reader->spares->ring)
            rd_mapping_unref(reader->spares->ring, RD_MAPPING_PINNED);
        free(pop(&reader->spares));
    }
}

static held_block *find_or_make(rd_reader *reader, rd_mapping *ring, size_t bytes)
{
    for (held_block **spare = &reader->spares; *spare; spare = &(*spare)->next)
        if ((*spare)->ring == ring && (*spare)->capacity >= bytes)
            return pop(spare);
    /* Few sizes, so that the spares stay bounded whatever sizes a server picks. */
    size_t capacity = bytes > 0 ? 64 : 0;
    while (capacity < bytes)
        capacity *= 2;
    held_block *made = malloc(sizeof *made + capacity);
    if (!made)
        return NULL;
    *made = (held_block){.ring = ring, .capacity = capacity};
    if (ring)
        rd_mapping_ref(ring, RD_MAPPING_PINNED);
    return made;
}

void *rd_reader_reserve(rd_reader *reader, rd_block_queue *queue, randd_block block,
                        rd_mapping *ring, uint32_t slot)
{
    held_block *held = queue->arriving = find_or_make(reader, ring, ring ? 0 : block.bytes);
    if (!held)
        return NULL;
    held->block = block;
    held->slot = slot;
    if (ring)
        rd_mapping_ref(ring, RD_MAPPING_BUSY);
    else
        held->block.data = held->memory;
    return held->memory;
}

void rd_block_queue_shorten(rd_block_queue *queue, size_t count)
{
    if (!queue->arriving)
        return;
    randd_block *block = &queue->arriving->block;
    block->bytes = block->bytes / block->count * count;
    block->count = count;
}

bool rd_block_queue_commit(rd_block_queue *queue)
{
    if (!queue->arriving)
        return false;
    *(queue->first ? &queue->last->next : &queue->first) = queue->arriving;
    queue->last = pop(&queue->arriving);
    return true;
}

/* Makes a spare of the list's first block, if it has one. */
static void recycle(rd_reader *reader, held_block **list)
{
    if (!*list)
        return;
    held_block *held = pop(list);
    if (held->ring) {
        rd_mapping_release_slot(held->ring, held->slot);
        rd_mapping_unref(held->ring, RD_MAPPING_BUSY);
    }
    /* At the head: the latest is still in the cache. */
    held->next = reader->spares;
    reader->spares = held;
}

void rd_reader_drop_arriving(rd_reader *reader, rd_block_queue *queue)
{
    recycle(reader, &queue->arriving);
}

void rd_reader_clear(rd_reader *reader, rd_block_queue *queue)
{
    while (queue->first)
        recycle(reader, &queue->first);
}

bool rd_reader_can_lend(const rd_reader *reader, const rd_block_queue *queue)
{
    return queue->first && queue->first->block.position == reader->position;
}

const randd_block *rd_reader_lend(rd_reader *reader, rd_block_queue *queue)
{
    reader->lent = pop(&queue->first);
    reader->position += reader->lent->block.count;
    return &reader->lent->block;
}

void rd_reader_release_lent(rd_reader *reader)
{
    recycle(reader, &reader->lent);
}
