#include "proto/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 16384,
    ALIGNMENT = alignof(max_align_t)
};

union rd_arena_chunk {
    union rd_arena_chunk *older;
    max_align_t alignment;
};

void rd_arena_init(rd_arena *arena, void *storage, size_t storage_bytes, size_t heap_limit)
{
    *arena = (rd_arena){.next = storage, .room = storage_bytes, .heap_limit = heap_limit};
}

void rd_arena_release(rd_arena *arena)
{
    while (arena->chunks) {
        union rd_arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        free(chunk);
    }
    rd_arena_init(arena, NULL, 0, arena->heap_limit);
}

static bool grow(rd_arena *arena, size_t needed)
{
    size_t allowed = arena->heap_limit - arena->heap_bytes;
    if (needed > allowed) {
        arena->over_limit = true;
        return false;
    }
    size_t bytes = needed > CHUNK_BYTES ? needed : CHUNK_BYTES;
    if (bytes > allowed)
        bytes = allowed;
    union rd_arena_chunk *chunk = malloc(sizeof *chunk + bytes);
    if (!chunk) {
        arena->out_of_memory = true;
        return false;
    }
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->heap_bytes += bytes;
    arena->next = (unsigned char *)(chunk + 1);
    arena->room = bytes;
    return true;
}

void *rd_arena_alloc(rd_arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / 2 / size) {
        arena->over_limit = true;
        return NULL;
    }
    size_t bytes = count * size;
    size_t padded = bytes == 0 ? ALIGNMENT : (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (padded > arena->room && !grow(arena, padded))
        return NULL;
    void *memory = arena->next;
    arena->next += padded;
    arena->room -= padded;
    return memset(memory, 0, bytes);
}

char *rd_arena_copy_text(rd_arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = rd_arena_alloc(arena, bytes, 1);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

static void *allocate(void *arena, size_t bytes)
{
    return rd_arena_alloc(arena, bytes, 1);
}

static void free_nothing(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

void *rd_arena_unpack(rd_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                      const uint8_t *bytes, size_t length)
{
    ProtobufCAllocator allocator = {allocate, free_nothing, arena};
    return protobuf_c_message_unpack(descriptor, &allocator, length, bytes);
}
