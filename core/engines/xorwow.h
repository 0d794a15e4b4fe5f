/* XORWOW (Marsaglia, 2003), seeded and split into subsequences as cuRAND does. */
#ifndef RD_CORE_ENGINES_XORWOW_H
#define RD_CORE_ENGINES_XORWOW_H

#include "core/engines/serial.h"

#include <randd/sample/inline.h>

#define RD_XORWOW_WORDS 5
#define RD_XORWOW_INCREMENT 362437U
#define RD_XORWOW_STREAM_LOG2 67
#define RD_XORWOW_JUMP_COUNT (RD_XORWOW_STREAM_LOG2 + 64)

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

/* Row b is where the state with only bit b set goes. */
typedef struct rd_xorwow_jump {
    uint32_t rows[32 * RD_XORWOW_WORDS][RD_XORWOW_WORDS];
} rd_xorwow_jump;

extern const rd_serial_engine rd_xorwow_engine;

#endif
