/* XORWOW (Marsaglia, 2003), seeded and split into subsequences as cuRAND does. */
#ifndef RD_CORE_ENGINES_XORWOW_H
#define RD_CORE_ENGINES_XORWOW_H

#include "core/inline.h"

#define RD_XORWOW_WORDS 5
#define RD_XORWOW_INCREMENT 362437U

typedef struct rd_xorwow {
    uint32_t shift[RD_XORWOW_WORDS];
    uint32_t weyl;
} rd_xorwow;

RD_INLINE uint32_t rd_xorwow_next(rd_xorwow *state)
{
    uint32_t oldest = state->shift[0] ^ state->shift[0] >> 2;
    uint32_t newest = state->shift[4];
    state->shift[0] = state->shift[1];
    state->shift[1] = state->shift[2];
    state->shift[2] = state->shift[3];
    state->shift[3] = newest;
    state->shift[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
    state->weyl += RD_XORWOW_INCREMENT;
    return state->shift[4] + state->weyl;
}

/* The state whose next output is this word. */
rd_xorwow rd_xorwow_at(uint64_t seed, uint64_t stream, uint64_t word);
/* Moves a state from rd_xorwow_at to the same word of the next stream. */
void rd_xorwow_next_stream(rd_xorwow *state);

#endif
