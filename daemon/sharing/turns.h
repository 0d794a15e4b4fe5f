/* A queue in which owners take turns: each gets one item out before any gets a second, however many
 * it has queued. It allocates nothing and has no lock. A zeroed one is empty. */
#ifndef RD_DAEMON_SHARING_TURNS_H
#define RD_DAEMON_SHARING_TURNS_H

#include <stddef.h>

typedef struct rd_turn {
    const void *owner;    /* only compared */
    struct rd_turn *next; /* of the same owner */
    /* In an owner's first item only. */
    struct rd_turn *last, *next_owner;
} rd_turn;

typedef struct rd_turns {
    rd_turn *first, *last_owner;
} rd_turns;

void rd_turns_push(rd_turns *turns, rd_turn *item, const void *owner);
/* NULL when empty. */
rd_turn *rd_turns_pop(rd_turns *turns);

#endif
