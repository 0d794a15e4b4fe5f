/* One thread with a libuv loop, which serves some of the connections. Tenants take turns in it.
 * Other threads reach it through its mailbox alone. */
#ifndef RD_DAEMON_IO_LOOP_H
#define RD_DAEMON_IO_LOOP_H

#include "daemon/backend/dispatch.h"
#include "daemon/io/connection.h"
#include "daemon/service/service.h"

enum {
    RD_LOOP_INPUT_BYTES = 64 << 10
};

typedef enum rd_stage {
    RD_STAGE_SERVING,
    RD_STAGE_DRAINING, /* requests in flight may finish */
    RD_STAGE_CUTTING,  /* they are ended, and clients are told so */
    RD_STAGE_CLOSING
} rd_stage;

typedef LIST_HEAD(rd_connections, rd_connection) rd_connections;

typedef struct rd_mailbox {
    rd_job *jobs; /* the latest first */
    rd_connections arrivals;
    rd_limits limits;
    rd_stage stage;
    uint32_t drain_ms;
    bool quit;
} rd_mailbox;

typedef struct rd_loop {
    /* Set before rd_loop_start. */
    unsigned index;
    rd_session_host host;
    rd_dispatch *dispatch;
    rd_service *service;
    uv_async_t *on_empty; /* sent when the last connection goes after a stop */

    atomic_uint load, refused; /* connections in all, and those only there to hear a refusal */
    pthread_t thread;
    pthread_mutex_t lock;
    rd_mailbox mailbox;
    uv_async_t wake;

    /* The loop's own. */
    uv_loop_t uv;
    uv_check_t after_poll;
    uv_prepare_t before_poll;
    uv_idle_t no_sleep;
    uv_timer_t tick;
    rd_turns turns;
    rd_vigil vigil;
    rd_connections connections, timed;
    rd_stage stage;
    uint32_t drain_ms;
    uint64_t pool_shortfalls;
    uint8_t input[RD_LOOP_INPUT_BYTES];
} rd_loop;

/* Errors: SYSTEM. */
randd_status rd_loop_start(rd_loop *loop, rd_error *error);
/* Once its load is 0. */
void rd_loop_join(rd_loop *loop);

/* From any thread. */
void rd_loop_post_connection(rd_loop *loop, rd_connection *connection);
void rd_loop_post_job(rd_loop *loop, rd_job *job);
void rd_loop_post_limits(rd_loop *loop, const rd_limits *limits);
void rd_loop_post_stage(rd_loop *loop, rd_stage stage, uint32_t drain_ms);
void rd_loop_wake(rd_loop *loop);

/* For its connections. */
void rd_loop_watch_time(rd_loop *loop, rd_connection *connection);
void rd_loop_forget(rd_loop *loop, rd_connection *connection);

/* Closes a libuv loop that is not running, with all its handles. */
void rd_close_uv(uv_loop_t *uv);

#endif
