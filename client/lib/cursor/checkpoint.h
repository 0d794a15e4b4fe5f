/* A cursor's state as text, in the format that docs/cursors.md specifies. */
#ifndef RD_CLIENT_CURSOR_CHECKPOINT_H
#define RD_CLIENT_CURSOR_CHECKPOINT_H

#include "client/lib/cursor/state.h"

#define RD_CHECKPOINT_BYTES 384

void rd_checkpoint_write(const rd_cursor_state *state, char text[RD_CHECKPOINT_BYTES]);
/* Errors: INVALID (damaged), UNSUPPORTED (from a later release), NO_MEMORY. */
randd_status rd_checkpoint_read(const char *text, rd_cursor_state *state, rd_error *error);

#endif
