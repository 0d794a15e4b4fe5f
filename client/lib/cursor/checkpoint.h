/* A cursor's state as text, in the format that docs/cursors.md specifies. */
#ifndef RD_CLIENT_CURSOR_CHECKPOINT_H
#define RD_CLIENT_CURSOR_CHECKPOINT_H

#include "client/lib/cursor/state.h"

#define RD_CHECKPOINT_BYTES 384

/* Starts zeroed. */
typedef struct rd_checkpoint {
    char brief[RD_CHECKPOINT_BYTES];
    char *with_history; /* if this is not NULL it is the text, and the owner frees it */
} rd_checkpoint;

/* Errors: those of rd_history_write. */
randd_status rd_checkpoint_write(const rd_cursor_state *state, rd_checkpoint *checkpoint,
                                 rd_error *error);
/* Errors: INVALID (damaged), UNSUPPORTED (from a later release), LIMIT, NO_MEMORY. */
randd_status rd_checkpoint_read(const char *text, rd_cursor_state *state, rd_error *error);

#endif
