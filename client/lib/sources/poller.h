/* One wait for all of a thread's connections: gather, wait, and then dispatch. */
#ifndef RD_CLIENT_SOURCES_POLLER_H
#define RD_CLIENT_SOURCES_POLLER_H

#include "client/lib/sources/daemon.h"

/* It starts zeroed, except for daemons. The owner releases polled. */
typedef struct rd_poller {
    rd_daemons *daemons;
    rd_buffer polled; /* of struct pollfd: the connections in order, and then any event_fd */
} rd_poller;

/* When a connection next has something to do that its socket will not announce. It also starts the
 * silence timeout of each one that has come to be owed an answer. */
rd_time rd_poller_wake_time(rd_poller *poller, rd_time now);
/* event_fd may be -1. False when out of memory, which fails a connection if there is one. */
bool rd_poller_gather(rd_poller *poller, int event_fd);
/* Touches nothing but the list that was gathered. False if it was interrupted. */
bool rd_poller_wait(rd_poller *poller, rd_time wait_ms);
/* Receives on the connections that are ready. Returns whether bytes came. */
bool rd_poller_dispatch(rd_poller *poller);

#endif
