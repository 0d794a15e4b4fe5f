/* Values prefetched for the randd_next_ calls, by the vector code that makes them in bulk. That
 * beats single values where calls come in bursts, or recur and are costly.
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
    RD_PREFETCH_WORDS = 256, /* in a tile, which has 4 bytes for each */
    RD_PREFETCH_SEEN_BITS = 5
};

/* What an event saves or costs while values are prefetched, in units of about 3 ns. */
enum {
    RD_CREDIT_REPEAT = 2,   /* a call like the one before */
    RD_CREDIT_COSTLY = 8,   /* a gamma or a Poisson count that recurs */
    RD_CREDIT_CHEAP = -1,   /* any other call that recurs */
    RD_CREDIT_NEW = -16,    /* new arguments, for which the cursor's place must become an rng */
    RD_CREDIT_REFILL = -48, /* a tile that is taken over, or a change of stream */
    RD_CREDIT_NEEDED = 64,
    RD_CREDIT_MAX = 256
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
    rd_typed_call call; /* the latest */
    uint32_t start, next,
        end; /* bytes of values: its first, and those from the cursor's position */
    int32_t credit;
    bool pays;                                 /* for the latest call */
    uint32_t seen[1 << RD_PREFETCH_SEEN_BITS]; /* hashes of recent calls */
    uint64_t uses;
    bool has_isa;
    rd_isa isa;
    rd_prefetch_tile tiles[RD_PREFETCH_TILES];
    uint64_t values[RD_PREFETCH_TILES][RD_PREFETCH_WORDS / 2];
} rd_prefetch;

static inline bool rd_prefetch_has(const rd_prefetch *prefetch, const rd_typed_call *call)
{
    return prefetch->next != prefetch->end && rd_same_call(&prefetch->call, call);
}

static inline void rd_prefetch_earn(rd_prefetch *prefetch, int32_t credit)
{
    credit += prefetch->credit;
    prefetch->credit = credit < 0 ? 0 : credit > RD_CREDIT_MAX ? RD_CREDIT_MAX : credit;
}

/* Call when the cursor moves along its stream other than by rd_prefetch_take. */
static inline void rd_prefetch_stop(rd_prefetch *prefetch)
{
    if (prefetch->end == 0)
        return;
    /* The values after the first were repeats. A u32 counts for half. */
    rd_prefetch_earn(prefetch,
                     RD_CREDIT_REPEAT * ((int32_t)(prefetch->next - prefetch->start) / 8 - 1));
    prefetch->next = prefetch->end = 0;
}

/* Makes this the latest call, and judges whether to prefetch for it. */
static inline bool rd_prefetch_pays(rd_prefetch *prefetch, const rd_typed_call *call)
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t mixed =
        (uint64_t)call->arguments[0].integer * odd + (uint64_t)call->arguments[1].integer;
    uint32_t hash = (uint32_t)((mixed ^ mixed >> 32 ^ (call->distribution + 1U)) * odd >> 32);
    uint32_t *slot = &prefetch->seen[hash >> (32 - RD_PREFETCH_SEEN_BITS)];
    bool recurs = *slot == hash;
    bool repeats = rd_same_call(&prefetch->call, call);
    bool costly = call->distribution == RD_TYPED_GAMMA || call->distribution == RD_TYPED_POISSON;
    rd_prefetch_stop(prefetch);
    rd_prefetch_earn(prefetch, !recurs   ? RD_CREDIT_NEW
                               : costly  ? RD_CREDIT_COSTLY
                               : repeats ? RD_CREDIT_REPEAT
                                         : RD_CREDIT_CHEAP);
    *slot = hash;
    prefetch->call = *call;
    return prefetch->pays = recurs && prefetch->credit >= RD_CREDIT_NEEDED;
}

/* Points next at the latest call's next value and moves state to it. rd_prefetch_take must follow.
 * Errors, which leave state unchanged: INVALID, UNSUPPORTED. */
randd_status rd_prefetch_start(rd_prefetch *prefetch, rd_cursor_state *state, rd_serial *serial,
                               rd_error *error);

static inline void rd_prefetch_take(rd_prefetch *prefetch, rd_cursor_state *state, void *out,
                                    uint32_t bytes)
{
    memcpy(out, (const unsigned char *)prefetch->values + prefetch->next, bytes);
    prefetch->next += bytes;
    state->position.offset++;
}

/* Call when the cursor has moved to another stream. */
void rd_prefetch_drop(rd_prefetch *prefetch);

#endif
