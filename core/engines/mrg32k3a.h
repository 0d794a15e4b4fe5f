/* MRG32k3a (L'Ecuyer, 1999), seeded, split into subsequences and scaled to words as cuRAND does. */
#ifndef RD_CORE_ENGINES_MRG32K3A_H
#define RD_CORE_ENGINES_MRG32K3A_H

#include "core/engines/serial.h"

#include <randd/sample/inline.h>

#define RD_MRG_M1 UINT64_C(4294967087)
#define RD_MRG_M2 UINT64_C(4294944443)
#define RD_MRG_A12 UINT64_C(1403580)
#define RD_MRG_A13 UINT64_C(810728) /* subtracted, as is A23 */
#define RD_MRG_A21 UINT64_C(527612)
#define RD_MRG_A23 UINT64_C(1370589)
#define RD_MRG_SCALE 1.000000048662 /* from an output to a word */

#define RD_MRG_STREAM_LOG2 76
#define RD_MRG_STREAM_BITS 51 /* cuRAND's later subsequences are constant */
#define RD_MRG_JUMP_COUNT (RD_MRG_STREAM_LOG2 + RD_MRG_STREAM_BITS)

/* The last three terms of each component, oldest first. */
typedef struct rd_mrg {
    uint32_t first[3], second[3];
} rd_mrg;

typedef struct rd_mrg_jump {
    uint32_t first[3][3], second[3][3];
} rd_mrg_jump;

/* Needs the default rounding mode. */
RD_INLINE uint32_t rd_mrg_next(rd_mrg *state)
{
    uint64_t first =
        (RD_MRG_A12 * state->first[1] + RD_MRG_A13 * (RD_MRG_M1 - state->first[0])) % RD_MRG_M1;
    uint64_t second =
        (RD_MRG_A21 * state->second[2] + RD_MRG_A23 * (RD_MRG_M2 - state->second[0])) % RD_MRG_M2;
    rd_mrg next = {{state->first[1], state->first[2], (uint32_t)first},
                   {state->second[1], state->second[2], (uint32_t)second}};
    *state = next;
    int64_t combined = (int64_t)(first - second + (first <= second ? RD_MRG_M1 : 0));
    int64_t scaled = (int64_t)((double)combined * RD_MRG_SCALE);
    /* The largest output scales to 2^32, which the GPU's conversion saturates. */
    return scaled > UINT32_MAX ? UINT32_MAX : (uint32_t)scaled;
}

extern const rd_serial_engine rd_mrg_engine;

/* Whether the seed makes a component zero for ever. */
bool rd_mrg_seed_is_dead(uint64_t seed);

#endif
