/* A round-robin queue: each owner gets one item out before any gets a second, however many it
 * has queued. It allocates nothing and has no lock. A zeroed one is empty. */
#ifndef RD_DAEMON_TENANCY_FAIR_QUEUE_H
#define RD_DAEMON_TENANCY_FAIR_QUEUE_H

#include <stddef.h>

typedef struct rd_fair_item {
    const void *owner;         /* only compared */
    struct rd_fair_item *next; /* of the same owner */
    /* These two are set only in an owner's first item. */
    struct rd_fair_item *last, *next_owner;
} rd_fair_item;

typedef struct rd_fair_queue {
    rd_fair_item *first, *last_owner;
} rd_fair_queue;

void rd_fair_queue_push(rd_fair_queue *queue, rd_fair_item *item, const void *owner);
/* NULL when empty. */
rd_fair_item *rd_fair_queue_pop(rd_fair_queue *queue);

#endif
