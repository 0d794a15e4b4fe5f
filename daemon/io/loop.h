/* One thread with a libuv loop, which serves some of the connections. Tenants take turns in it.
 * Other threads reach it only through its mailbox. */
#ifndef RD_DAEMON_IO_LOOP_H
#define RD_DAEMON_IO_LOOP_H

#include "daemon/io/connection.h"
#include "daemon/service/liveness.h"
#include "daemon/workers/dispatch.h"

typedef struct rd_loop_state {
    rd_limits limits;
    rd_stage stage;
    SSL_CTX *tls;
    unsigned reloads;
} rd_loop_state;

typedef struct rd_mailbox {
    rd_fifo jobs, arrivals;
    rd_loop_state state; /* it holds a reference to tls */
    bool quit;
} rd_mailbox;

typedef struct rd_loop {
    /* Set before rd_loop_start. */
    unsigned index;
    rd_dispatch *dispatch;
    rd_tenants *tenants;
    rd_liveness *liveness;
    uv_async_t *on_empty; /* sent when the last connection goes after a stop */

    atomic_uint load, refused; /* connections in all, and those that await a refusal */
    pthread_t thread;
    pthread_mutex_t lock;
    rd_mailbox mailbox;
    uv_async_t wake;

    /* The loop's own. */
    rd_connection_host host;
    uv_check_t after_poll;
    uv_prepare_t before_poll;
    uv_idle_t no_sleep;
    uv_timer_t tick;
    rd_busy_poll busy_poll;
    LIST_HEAD(, rd_connection) connections, timed;
    uint64_t pool_shortfalls;
    unsigned dismissals;
} rd_loop;

/* The loop supplies the two functions of sessions. Errors: SYSTEM. */
randd_status rd_loop_start(rd_loop *loop, const rd_session_host *sessions, rd_error *error);
/* Once its load is 0. */
void rd_loop_join(rd_loop *loop);

/* From any thread. */
void rd_loop_post_connection(rd_loop *loop, rd_connection *connection);
void rd_loop_post_state(rd_loop *loop, const rd_loop_state *state);
void rd_loop_wake(rd_loop *loop);

/* Closes a libuv loop that is not running, with all its handles. */
void rd_close_uv(uv_loop_t *uv);

#endif
