/* Values made ahead for a randd_next_ call that keeps being repeated, by the vector code that makes
 * them in bulk. */
#ifndef RD_CLIENT_CURSOR_PREFETCH_H
#define RD_CLIENT_CURSOR_PREFETCH_H

#include "client/lib/cursor/serial.h"
#include "client/lib/cursor/state.h"
#include "client/lib/cursor/typed.h"
#include "core/cpu/generate.h"

enum {
    RD_PREFETCH_WORDS = 256,
    RD_PREFETCH_AFTER = 32 /* repeats, which cost about as much singly as one fill */
};

/* Starts zeroed. */
typedef struct rd_prefetch {
    rd_typed_call call; /* the latest */
    uint32_t repeats;   /* of it, up to RD_PREFETCH_AFTER */
    uint32_t next, end; /* the bytes of its values, from the cursor's position on */
    bool has_isa;
    rd_isa isa;
    double values[RD_PREFETCH_WORDS / 4 * 3]; /* a direction has the most bytes for its words */
} rd_prefetch;

/* Call when the cursor has moved other than by rd_prefetch_take. */
static inline void rd_prefetch_stop(rd_prefetch *prefetch)
{
    prefetch->repeats = prefetch->next = prefetch->end = 0;
}

/* Makes this the latest call. True if it has been repeated often enough to prefetch. */
static inline bool rd_prefetch_pays(rd_prefetch *prefetch, const rd_typed_call *call)
{
    if (!rd_same_call(&prefetch->call, call)) {
        prefetch->call = *call;
        rd_prefetch_stop(prefetch);
    } else if (prefetch->repeats < RD_PREFETCH_AFTER) {
        prefetch->repeats++;
    }
    return prefetch->repeats == RD_PREFETCH_AFTER;
}

static inline bool rd_prefetch_has(const rd_prefetch *prefetch, const rd_typed_call *call)
{
    return prefetch->next != prefetch->end && rd_same_call(&prefetch->call, call);
}

/* Makes the latest call's next values, or with few only those of one draw, and moves state to the
 * first. rd_prefetch_take must follow. Errors, which leave state unchanged: INVALID, UNSUPPORTED.
 */
randd_status rd_prefetch_fill(rd_prefetch *prefetch, bool few, rd_cursor_state *state,
                              rd_serial *serial, rd_error *error);

static inline void rd_prefetch_take(rd_prefetch *prefetch, rd_cursor_state *state, void *out,
                                    uint32_t bytes)
{
    memcpy(out, (const unsigned char *)prefetch->values + prefetch->next, bytes);
    prefetch->next += bytes;
    state->position.offset++;
}

#endif
