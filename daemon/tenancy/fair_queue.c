#include "daemon/tenancy/fair_queue.h"

#include "core/clock.h"

#include <sys/param.h>

enum {
    CREDIT_MS = 20, /* that a tenant saves up while it is away, so that a short burst goes first */
    RECENT_MS = 100
};

void rd_fair_queue_push(rd_fair_queue *queue, rd_share *share, unsigned weight, rd_item *item,
                        bool at_front)
{
    share->weight = weight;
    if (!share->waiting.first) {
        uint64_t credit = CREDIT_MS * RD_MILLISECOND / MAX(weight, 1);
        share->used = MAX(share->used, queue->clock - MIN(credit, queue->clock));
        share->next = queue->first;
        queue->first = share;
    }
    if (at_front)
        rd_fifo_push_front(&share->waiting, item);
    else
        rd_fifo_push(&share->waiting, item);
}

bool rd_fair_queue_is_ahead(const rd_fair_queue *queue, const rd_share *share, uint64_t now)
{
    unsigned other = queue->latest[0].share == share;
    return share->weight != 0 && queue->latest[other].share &&
           now < queue->latest[other].at + RECENT_MS * RD_MILLISECOND &&
           share->used > queue->latest[other].used;
}

static bool may_run(const rd_fair_queue *queue, const rd_share *share, uint64_t now)
{
    if (queue->max_running && share->running >= queue->max_running)
        return false;
    return !queue->max_running_ahead || share->running < queue->max_running_ahead ||
           !rd_fair_queue_is_ahead(queue, share, now);
}

/* Turns that are running count too, or the first in line would take every worker. */
static uint64_t expected_use(const rd_share *share)
{
    return share->used + share->running * share->last_turn;
}

static void note_use(rd_fair_queue *queue, const rd_share *share, uint64_t now)
{
    if (share->weight == 0)
        return;
    if (queue->latest[0].share != share)
        queue->latest[1] = queue->latest[0];
    queue->latest[0].share = share;
    queue->latest[0].at = now;
    queue->latest[0].used = share->used;
}

uint64_t rd_fair_queue_next_turn(const rd_fair_queue *queue, uint64_t now)
{
    uint64_t soonest = UINT64_MAX;
    for (const rd_share *share = queue->first; share && soonest > now; share = share->next)
        if (may_run(queue, share, now))
            soonest = MIN(soonest, share->rests_until);
    return soonest;
}

rd_item *rd_fair_queue_pop(rd_fair_queue *queue, uint64_t now, rd_share **share)
{
    rd_share **best = NULL;
    for (rd_share **link = &queue->first; *link; link = &(*link)->next)
        if ((!best || expected_use(*link) <= expected_use(*best)) && (*link)->rests_until <= now &&
            may_run(queue, *link, now))
            best = link;
    if (!best)
        return NULL;
    rd_share *chosen = *share = *best;
    rd_item *item = rd_fifo_pop(&chosen->waiting);
    if (!chosen->waiting.first)
        *best = chosen->next;
    chosen->running++;
    queue->clock = MAX(queue->clock, chosen->used);
    note_use(queue, chosen, now);
    return item;
}

void rd_share_charge(rd_share *share, uint64_t taken)
{
    share->last_turn = taken / MAX(share->weight, 1) + 1;
    share->used += share->last_turn;
}

void rd_fair_queue_end_turn(rd_fair_queue *queue, rd_share *share, uint64_t taken, uint64_t now)
{
    share->running--;
    rd_share_charge(share, taken);
    note_use(queue, share, now);
}

rd_fifo rd_fair_queue_drain(rd_fair_queue *queue)
{
    rd_fifo all = {0};
    for (; queue->first; queue->first = queue->first->next)
        for (rd_item *item; (item = rd_fifo_pop(&queue->first->waiting));)
            rd_fifo_push(&all, item);
    return all;
}
