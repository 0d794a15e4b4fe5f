#include "daemon/sharing/turns.h"

static void append_owner(rd_turns *turns, rd_turn *head, rd_turn *last)
{
    head->last = last;
    head->next_owner = NULL;
    if (turns->first)
        turns->last_owner->next_owner = head;
    else
        turns->first = head;
    turns->last_owner = head;
}

void rd_turns_push(rd_turns *turns, rd_turn *item, const void *owner)
{
    item->owner = owner;
    item->next = NULL;
    for (rd_turn *head = turns->first; head; head = head->next_owner)
        if (head->owner == owner) {
            head->last->next = item;
            head->last = item;
            return;
        }
    append_owner(turns, item, item);
}

rd_turn *rd_turns_pop(rd_turns *turns)
{
    rd_turn *item = turns->first;
    if (!item)
        return NULL;
    turns->first = item->next_owner;
    if (item->next)
        append_owner(turns, item->next, item->last);
    return item;
}
