/* Makes the value of a randd_next_ call with the functions of <randd/sample.h>. */
#ifndef RD_CLIENT_CURSOR_SINGLE_H
#define RD_CLIENT_CURSOR_SINGLE_H

#include "client/lib/cursor/rng.h"
#include "client/lib/cursor/serial.h"
#include "client/lib/cursor/typed.h"

/* Starts zeroed. */
typedef struct rd_single {
    bool leads; /* the rng has the cursor's run and position, and its state is out of date */
    randd_rng rng;
    const rd_engine *engine;
    rd_serial serial;
} rd_single;

/* Lets the rng lead from this state. False if it cannot: on sobol or a curand-* engine, in a run
 * that is only for bulk calls, or so far along the stream that the end, where a cursor goes a few
 * words further, could be reached. */
bool rd_single_lead(rd_single *single, const rd_cursor_state *state);
/* Brings state up to date, and lets it lead again. */
void rd_single_settle(rd_single *single, rd_cursor_state *state);

/* For an rng that leads, in the default floating-point mode. A refusal gives false, and neither
 * writes nor moves. */
typedef bool rd_single_sampler(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                               void *out);
rd_single_sampler rd_single_u32, rd_single_u64, rd_single_uniform, rd_single_normal,
    rd_single_exponential, rd_single_gamma, rd_single_integer, rd_single_poisson, rd_single_sphere;

#endif
