/* The handle behind the cursor calls. */
#ifndef RD_CLIENT_CURSOR_CURSOR_H
#define RD_CLIENT_CURSOR_CURSOR_H

#include "client/lib/cursor/place.h"
#include "client/lib/cursor/serial.h"

#include <stdalign.h>

enum {
    RD_CHECKPOINT_BYTES = 384,
    RD_AHEAD_VALUES = 256
};

/* The values that follow the place, made ahead for one of the randd_next_ calls. */
typedef struct rd_ahead {
    int call;             /* which of them; 0: none */
    uint32_t next, end;   /* among values */
    int64_t arguments[2]; /* the bits of that call's */
    alignas(uint64_t) unsigned char values[RD_AHEAD_VALUES * sizeof(uint64_t)];
} rd_ahead;

struct randd_cursor {
    rd_place place;
    unsigned fork_stamp;
    rd_ahead ahead;
    rd_serial serial;
    rd_isa isa;
    randd_client *client;
    bool owns_client;     /* it was given none, and opens one on local when it needs it */
    rd_error setup_error; /* of the options: every use gives it, until a restore */
    rd_error error;
    char checkpoint[RD_CHECKPOINT_BYTES];
};

/* Begins most public calls. Errors: NO_MEMORY (cursor is NULL), FORKED, or the set-up's. */
randd_status rd_cursor_enter(randd_cursor *cursor);
/* Puts the cursor at a checked place of the caller's choice, which also makes it this process's. */
void rd_cursor_jump(randd_cursor *cursor, const rd_place *place);
/* Errors: INVALID, which names what is NULL. */
randd_status rd_cursor_require(randd_cursor *cursor, const void *argument, const char *name);

#endif
