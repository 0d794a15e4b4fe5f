/* A first-in, first-out list whose links are in its items. A zeroed one is empty. */
#ifndef RD_DAEMON_TENANCY_FIFO_H
#define RD_DAEMON_TENANCY_FIFO_H

#include <stddef.h>

typedef struct rd_item {
    struct rd_item *next;
} rd_item;

typedef struct rd_fifo {
    rd_item *first, *last;
} rd_fifo;

static inline void rd_fifo_push(rd_fifo *fifo, rd_item *item)
{
    item->next = NULL;
    *(fifo->first ? &fifo->last->next : &fifo->first) = item;
    fifo->last = item;
}

static inline void rd_fifo_push_front(rd_fifo *fifo, rd_item *item)
{
    item->next = fifo->first;
    fifo->last = fifo->first ? fifo->last : item;
    fifo->first = item;
}

/* NULL when empty. */
static inline rd_item *rd_fifo_pop(rd_fifo *fifo)
{
    rd_item *item = fifo->first;
    if (item)
        fifo->first = item->next;
    return item;
}

#endif
