/* Zeroed memory up to a limit, freed all at once. A peer's message is unpacked into one, so that
 * what it costs is bounded and no field is ever left uninitialised. */
#ifndef RD_PROTO_ARENA_H
#define RD_PROTO_ARENA_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

typedef struct rd_arena {
    unsigned char *next;
    size_t room;       /* bytes free at next */
    size_t heap_bytes; /* taken from malloc so far */
    size_t heap_limit;
    union rd_arena_chunk *chunks;
    bool over_limit;    /* an allocation failed at heap_limit */
    bool out_of_memory; /* an allocation failed in malloc */
} rd_arena;

/* storage, which may be NULL, is used before the heap. It must be aligned like max_align_t. */
void rd_arena_init(rd_arena *arena, void *storage, size_t storage_bytes, size_t heap_limit);
/* Frees all that was allocated. Safe on a zeroed arena, and twice. */
void rd_arena_release(rd_arena *arena);

/* These give NULL past the limit or when out of memory. */
void *rd_arena_alloc(rd_arena *arena, size_t count, size_t size);
char *rd_arena_copy_text(rd_arena *arena, const char *text);
/* Also NULL for a malformed message. The result refers to the arena alone, not to bytes. */
void *rd_arena_unpack(rd_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                      const uint8_t *bytes, size_t length);

#endif
