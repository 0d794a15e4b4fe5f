/* The handle behind the cursor calls. */
#ifndef RD_CLIENT_CURSOR_CURSOR_H
#define RD_CLIENT_CURSOR_CURSOR_H

#include "client/lib/cursor/ahead.h"

enum {
    RD_CHECKPOINT_BYTES = 384
};

struct randd_cursor {
    rd_cursor_place place;
    unsigned fork_stamp;
    randd_client *client;
    bool owns_client;     /* it was given none, and opens one on local when it needs it */
    rd_error setup_error; /* of the options: every use gives it, until a restore */
    rd_error error;
    char checkpoint[RD_CHECKPOINT_BYTES];
    rd_ahead ahead;
};

/* Begins most public calls. Errors: NO_MEMORY (cursor is NULL), FORKED, or the set-up's. */
randd_status rd_cursor_enter(randd_cursor *cursor);
/* Puts the cursor at a checked place of the caller's choice, which also makes it this process's. */
void rd_cursor_jump(randd_cursor *cursor, const rd_cursor_place *place);

/* Errors: INVALID, which names what is NULL. */
static inline randd_status rd_cursor_require(randd_cursor *cursor, const void *argument,
                                             const char *name)
{
    return argument ? RANDD_OK : rd_fail(&cursor->error, RANDD_ERR_INVALID, "%s is NULL", name);
}

#endif
