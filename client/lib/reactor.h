/* All waiting: in the blocking calls, and through the descriptor that the caller polls. Transfers
 * move only inside these calls, except that workers finish the stripes that they were given. */
#ifndef RD_CLIENT_REACTOR_H
#define RD_CLIENT_REACTOR_H

#include "client/lib/transfer.h"

typedef struct rd_reactor {
    rd_transfers *transfers;
    rd_poller poller;
    int epoll_fd, timer_fd; /* -1 until rd_reactor_poll_fd */
    rd_time timer_time;
    uint64_t reported; /* the run queue's progress at the last rd_reactor_process */
} rd_reactor;

void rd_reactor_init(rd_reactor *reactor, rd_transfers *transfers);
/* Leaves it as rd_reactor_init does. It only closes descriptors, so a forked child may call it. */
void rd_reactor_reset(rd_reactor *reactor);

/* Does all that follows from a change of state and needs no input. */
void rd_reactor_run_pending(rd_reactor *reactor);
/* Works for all transfers until this one is ready, or for timeout_ms. Returns whether it is. */
bool rd_reactor_wait(rd_reactor *reactor, randd_transfer *transfer, int timeout_ms);
/* As randd_process and randd_poll_fd. Errors: SYSTEM. */
void rd_reactor_process(rd_reactor *reactor);
int rd_reactor_poll_fd(rd_reactor *reactor, rd_error *error);

#endif
