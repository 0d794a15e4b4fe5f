/* A server's text, as the library hands it to a caller. */
#ifndef RD_CLIENT_SINKS_PRINTABLE_H
#define RD_CLIENT_SINKS_PRINTABLE_H

#include "core/error.h"
#include "proto/arena.h"

/* Leaves any failure in the arena's flags. */
static inline const char *rd_printable_copy(rd_arena *arena, const char *sent)
{
    char *copy = rd_arena_copy_text(arena, sent);
    if (copy)
        rd_make_printable(copy);
    return copy;
}

#endif
