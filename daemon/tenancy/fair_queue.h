/* A queue that is fair in time: the next turn goes to the tenant whose turns have so far taken the
 * least, over its weight. It allocates nothing and has no lock. Times are in nanoseconds. */
#ifndef RD_DAEMON_TENANCY_FAIR_QUEUE_H
#define RD_DAEMON_TENANCY_FAIR_QUEUE_H

#include "daemon/tenancy/fifo.h"

#include <stdbool.h>
#include <stdint.h>

/* One tenant's place in one queue. It starts zeroed, and must outlive its items and turns. */
typedef struct rd_share {
    _Alignas(64) rd_fifo waiting; /* the queues of different threads lie side by side */
    struct rd_share *next;        /* of those that have items waiting */
    uint64_t used, last_turn;     /* weighted */
    uint64_t rests_until;         /* it gets no turn before then */
    unsigned running;             /* turns */
    unsigned weight;              /* 0: the daemon's own work, which makes way for no one */
} rd_share;

/* It starts zeroed, except for the first two fields. */
typedef struct rd_fair_queue {
    /* The turns that one share may have at once, and while it is ahead. 0: any number. */
    unsigned max_running, max_running_ahead;

    rd_share *first;
    uint64_t clock; /* the most that a share had used when it got a turn */
    struct {
        const rd_share *share; /* only compared: it may have gone */
        uint64_t at, used;
    } latest[2];
} rd_fair_queue;

void rd_fair_queue_push(rd_fair_queue *queue, rd_share *share, unsigned weight, rd_item *item,
                        bool at_front);
/* The time from which an item may have a turn, or UINT64_MAX if none may until a turn ends. */
uint64_t rd_fair_queue_next_turn(const rd_fair_queue *queue, uint64_t now);
/* Starts a turn, which *share is to be charged for. NULL if no item may have one yet. */
rd_item *rd_fair_queue_pop(rd_fair_queue *queue, uint64_t now, rd_share **share);
void rd_fair_queue_end_turn(rd_fair_queue *queue, rd_share *share, uint64_t taken, uint64_t now);
/* Adds time that was taken out of turn. */
void rd_share_charge(rd_share *share, uint64_t taken);

/* Whether another tenant has just been using the queue, and has had less of it. */
bool rd_fair_queue_is_ahead(const rd_fair_queue *queue, const rd_share *share, uint64_t now);
/* Removes every item. */
rd_fifo rd_fair_queue_drain(rd_fair_queue *queue);

#endif
