/* Values prefetched for the randd_next_ calls, by the code that makes them in bulk.
 *
 * A tile holds one call's values for a range of words. A draw's values depend on its words alone,
 * so a tile serves wherever the cursor lands in that range, even if other calls came between. */
#ifndef RD_CLIENT_CURSOR_PREFETCH_H
#define RD_CLIENT_CURSOR_PREFETCH_H

#include "client/lib/cursor/serial.h"
#include "client/lib/cursor/state.h"
#include "client/lib/cursor/typed.h"
#include "core/cpu/generate.h"

enum {
    RD_PREFETCH_TILES = 8,
    RD_PREFETCH_WORDS = 256 /* in a tile; no typed call makes more bytes than it takes */
};

typedef struct rd_prefetch_tile {
    rd_typed_call call;
    rd_run run;
    uint64_t last_use;
    uint64_t first_word;
    uint32_t draws;     /* how many it holds */
    uint32_t next_fill; /* in words; it grows, so that a call made only once wastes nothing */
} rd_prefetch_tile;

/* Starts zeroed. */
typedef struct rd_prefetch {
    rd_typed_call call;              /* the latest */
    const unsigned char *next, *end; /* its values, from the cursor's position on */
    uint64_t uses;
    bool has_isa;
    rd_isa isa;
    rd_serial serial;
    rd_prefetch_tile tiles[RD_PREFETCH_TILES];
    uint64_t values[RD_PREFETCH_TILES][RD_PREFETCH_WORDS / 2];
} rd_prefetch;

static inline bool rd_prefetch_has(const rd_prefetch *prefetch, const rd_typed_call *call)
{
    return prefetch->next != prefetch->end && rd_same_call(&prefetch->call, call);
}

/* Points next at the call's next value and moves state to it. rd_prefetch_take must follow.
 * Errors, which leave state unchanged: INVALID, UNSUPPORTED. */
randd_status rd_prefetch_start(rd_prefetch *prefetch, rd_cursor_state *state,
                               const rd_typed_call *call, rd_error *error);

static inline const void *rd_prefetch_take(rd_prefetch *prefetch, rd_cursor_state *state,
                                           rd_dtype dtype)
{
    const unsigned char *value = prefetch->next;
    prefetch->next += rd_dtype_bytes(dtype);
    state->position.offset++;
    return value;
}

/* Call when a bulk draw has moved the cursor along its stream. */
static inline void rd_prefetch_stop(rd_prefetch *prefetch)
{
    prefetch->next = prefetch->end;
}

/* Call when the cursor has moved to another stream. */
void rd_prefetch_drop(rd_prefetch *prefetch);

#endif
