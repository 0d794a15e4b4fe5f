/* Turns a cursor's run and position into those of a randd_rng, and back. */
#ifndef RD_CLIENT_CURSOR_RNG_H
#define RD_CLIENT_CURSOR_RNG_H

#include "client/lib/cursor/state.h"

#include <randd/sample/rng.h>

/* After a run that is only for bulk calls, the rng stands where the next run
 * begins. source is NULL for Philox. Errors: UNSUPPORTED (no rng can hold the run), INVALID (the
 * position is past the stream's last whole quad). */
randd_status rd_rng_of_state(const rd_cursor_state *state, const rd_quad_source *source,
                             randd_rng *rng, rd_error *error);

/* Sets the run and the position. False, with state unchanged, if no calls lead to such an rng. */
bool rd_state_follow_rng(rd_cursor_state *state, const randd_rng *rng);

#endif
