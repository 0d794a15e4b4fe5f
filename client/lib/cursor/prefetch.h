/* Values made ahead of the randd_next_ calls, by the code that makes them in bulk.
 *
 * A tile holds one call's values for a range of words. A draw's values depend on its words alone,
 * so a tile serves wherever the cursor lands in that range, even if other calls came between. */
#ifndef RD_CLIENT_CURSOR_AHEAD_H
#define RD_CLIENT_CURSOR_AHEAD_H

#include "client/lib/cursor/place.h"
#include "client/lib/cursor/serial.h"
#include "client/lib/cursor/typed.h"

enum {
    RD_AHEAD_TILES = 8,
    RD_AHEAD_WORDS = 256 /* in a tile; no typed call makes more bytes than it takes */
};

typedef struct rd_ahead_tile {
    rd_typed_call call;
    rd_run run;
    uint64_t last_use;
    uint64_t first_word;
    uint32_t draws;     /* that it holds */
    uint32_t next_fill; /* in words; it grows, so that a call made only once wastes nothing */
} rd_ahead_tile;

/* Starts zeroed. */
typedef struct rd_ahead {
    rd_typed_call call;              /* the latest */
    const unsigned char *next, *end; /* its values that follow the cursor's place */
    uint64_t uses;
    bool has_isa;
    rd_isa isa;
    rd_serial serial;
    rd_ahead_tile tiles[RD_AHEAD_TILES];
    uint64_t values[RD_AHEAD_TILES][RD_AHEAD_WORDS / 2];
} rd_ahead;

static inline bool rd_ahead_has(const rd_ahead *ahead, const rd_typed_call *call)
{
    return ahead->next != ahead->end && rd_same_call(&ahead->call, call);
}

/* Points next at the call's next value and moves place to it; the caller must then take it.
 * Errors, which leave place unchanged: INVALID, UNSUPPORTED. */
randd_status rd_ahead_start(rd_ahead *ahead, rd_cursor_place *place, const rd_typed_call *call,
                            rd_error *error);

/* For when something else has moved the place along its stream. */
static inline void rd_ahead_stop(rd_ahead *ahead)
{
    ahead->next = ahead->end;
}

/* For when it has moved to another stream. */
void rd_ahead_drop(rd_ahead *ahead);

#endif
