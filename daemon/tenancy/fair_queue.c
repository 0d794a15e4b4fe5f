#include "daemon/tenancy/fair_queue.h"

static void append_owner(rd_fair_queue *queue, rd_fair_item *head, rd_fair_item *last)
{
    head->last = last;
    head->next_owner = NULL;
    if (queue->first)
        queue->last_owner->next_owner = head;
    else
        queue->first = head;
    queue->last_owner = head;
}

void rd_fair_queue_push(rd_fair_queue *queue, rd_fair_item *item, const void *owner)
{
    item->owner = owner;
    item->next = NULL;
    for (rd_fair_item *head = queue->first; head; head = head->next_owner)
        if (head->owner == owner) {
            head->last->next = item;
            head->last = item;
            return;
        }
    append_owner(queue, item, item);
}

rd_fair_item *rd_fair_queue_pop(rd_fair_queue *queue)
{
    rd_fair_item *item = queue->first;
    if (!item)
        return NULL;
    queue->first = item->next_owner;
    if (item->next)
        append_owner(queue, item->next, item->last);
    return item;
}
