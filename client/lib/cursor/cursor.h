/* What the public calls on a cursor share. */
#ifndef RD_CLIENT_CURSOR_CURSOR_H
#define RD_CLIENT_CURSOR_CURSOR_H

#include "client/lib/cursor/checkpoint.h"
#include "client/lib/cursor/prefetch.h"
#include "client/lib/cursor/single.h"

struct randd_cursor {
    rd_cursor_state state; /* see single.leads */
    unsigned fork_stamp;
    randd_client *client;
    bool owns_client;     /* it was given none, and opens one on local when it needs it */
    rd_error setup_error; /* from the options; every call returns it, until a restore */
    rd_error error;
    rd_checkpoint checkpoint;
    rd_single single;
    rd_prefetch prefetch;
};

/* Begins most public calls. Errors: NO_MEMORY (cursor is NULL), FORKED, or that of the options. */
randd_status rd_cursor_enter(randd_cursor *cursor);

/* Moves past the first count values of a plan from rd_cursor_state_locate. Errors: those of
 * rd_cursor_state_move_past. */
randd_status rd_cursor_move_past(randd_cursor *cursor, const rd_plan *plan,
                                 const randd_reply *reply, uint64_t count);

/* The randd_next_ call for what rd_typed_call_of gave. */
randd_status rd_next(randd_cursor *cursor, const rd_typed_call *call, void *out);

/* A place to come back to. Give its history to rd_history_release afterwards. */
rd_cursor_state rd_cursor_mark(randd_cursor *cursor);
/* Errors, which leave it unchanged: NO_MEMORY, INVALID (cuRAND has changed run twice since). */
randd_status rd_cursor_rewind(randd_cursor *cursor, const rd_cursor_state *mark);

static inline randd_status rd_cursor_require(randd_cursor *cursor, const void *argument,
                                             const char *name)
{
    return argument ? RANDD_OK : rd_fail(&cursor->error, RANDD_ERR_INVALID, "%s is NULL", name);
}

#endif
