/* Accepts connections on the main loop, and shares them out among the others. */
#ifndef RD_DAEMON_IO_ACCEPTOR_H
#define RD_DAEMON_IO_ACCEPTOR_H

#include "daemon/io/listener.h"
#include "daemon/io/loop.h"

enum {
    /* Connections past the limit that may be open at once, to be told why they are refused. */
    RD_MAX_REFUSED = 128
};

typedef struct rd_acceptor {
    /* Set before rd_acceptor_start. */
    const rd_listeners *listeners;
    rd_loop *loops;
    unsigned loop_count;
    rd_tenants *tenants;
    SSL_CTX *tls; /* this and reloads may change at any time */
    unsigned reloads;
    int buffer_bytes; /* 0: the acceptor chooses */

    size_t poll_count;
    uv_poll_t polls[RD_MAX_LISTENERS];
    uv_timer_t pause;
    unsigned next_loop;
} rd_acceptor;

/* Its handles are closed with the rest of uv's. Errors: SYSTEM. */
randd_status rd_acceptor_start(rd_acceptor *acceptor, uv_loop_t *uv, rd_error *error);
/* The listeners may be closed after this. */
void rd_acceptor_stop(rd_acceptor *acceptor);

#endif
