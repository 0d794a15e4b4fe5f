#include "daemon/io/loop.h"

#include "daemon/backend/clock.h"

#include <string.h>

enum {
    TICK_MS = 50,
    TURNS_NS = 100000 /* then it looks for news, so that a small request waits little */
};

/* ---- Turns ---- */

static void do_nothing(uv_idle_t *idle)
{
    (void)idle;
}

static void take_turns(uv_check_t *check)
{
    rd_loop *loop = check->loop->data;
    if (!loop->turns.first)
        return;
    uint64_t began = rd_nanoseconds(), now;
    rd_outlook outlook;
    do {
        outlook = rd_connection_take_turn((rd_connection *)rd_turns_pop(&loop->turns));
        now = rd_nanoseconds();
    } while (loop->turns.first && now - began < TURNS_NS);
    rd_vigil_note_work(&loop->vigil, now, outlook);
}

/* libuv does not sleep while an idle handle is active. */
static void decide_on_sleep(uv_prepare_t *prepare)
{
    rd_loop *loop = prepare->loop->data;
    if (loop->turns.first || rd_vigil_goes_on(&loop->vigil, rd_nanoseconds()))
        uv_idle_start(&loop->no_sleep, do_nothing);
    else
        uv_idle_stop(&loop->no_sleep);
}

/* ---- Time ---- */

static void on_tick(uv_timer_t *timer)
{
    rd_loop *loop = timer->loop->data;
    uint64_t shortfalls = atomic_load(&loop->host.pool->shortfalls);
    bool pool_is_short = shortfalls != loop->pool_shortfalls;
    loop->pool_shortfalls = shortfalls;
    if (LIST_EMPTY(&loop->timed))
        uv_timer_stop(timer);
    for (rd_connection *connection = LIST_FIRST(&loop->timed), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, timed_entry);
        rd_connection_check_time(connection, pool_is_short);
    }
}

void rd_loop_watch_time(rd_loop *loop, rd_connection *connection)
{
    LIST_INSERT_HEAD(&loop->timed, connection, timed_entry);
    if (!uv_is_active((uv_handle_t *)&loop->tick))
        uv_timer_start(&loop->tick, on_tick, TICK_MS, TICK_MS);
}

/* ---- The mailbox ---- */

void rd_loop_wake(rd_loop *loop)
{
    uv_async_send(&loop->wake);
}

void rd_loop_post_connection(rd_loop *loop, rd_connection *connection)
{
    connection->loop = loop;
    atomic_fetch_add(&loop->load, 1);
    atomic_fetch_add(&loop->refused, connection->refusal != NULL);
    pthread_mutex_lock(&loop->lock);
    LIST_INSERT_HEAD(&loop->mailbox.arrivals, connection, entry);
    pthread_mutex_unlock(&loop->lock);
    rd_loop_wake(loop);
}

void rd_loop_post_job(rd_loop *loop, rd_job *job)
{
    /* This may be the last job, after which the loop can end: so it is woken under the lock. */
    pthread_mutex_lock(&loop->lock);
    job->next = loop->mailbox.jobs;
    loop->mailbox.jobs = job;
    if (!job->next)
        rd_loop_wake(loop);
    pthread_mutex_unlock(&loop->lock);
}

void rd_loop_post_limits(rd_loop *loop, const rd_limits *limits)
{
    pthread_mutex_lock(&loop->lock);
    loop->mailbox.limits = *limits;
    pthread_mutex_unlock(&loop->lock);
    rd_loop_wake(loop);
}

void rd_loop_post_stage(rd_loop *loop, rd_stage stage, uint32_t drain_ms)
{
    pthread_mutex_lock(&loop->lock);
    loop->mailbox.stage = stage;
    loop->mailbox.drain_ms = drain_ms;
    pthread_mutex_unlock(&loop->lock);
    rd_loop_wake(loop);
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void on_wake(uv_async_t *wake)
{
    rd_loop *loop = wake->loop->data;
    rd_mailbox *mailbox = &loop->mailbox;
    rd_connections arrivals = {NULL};
    pthread_mutex_lock(&loop->lock);
    for (rd_connection *connection; (connection = LIST_FIRST(&mailbox->arrivals));) {
        LIST_REMOVE(connection, entry);
        LIST_INSERT_HEAD(&arrivals, connection, entry);
    }
    rd_mailbox mail = *mailbox;
    mailbox->jobs = NULL;
    pthread_mutex_unlock(&loop->lock);

    rd_service_answer(loop->service, loop->index);
    loop->host.limits = mail.limits;
    for (rd_job *job = mail.jobs, *next; job; job = next) {
        next = job->next;
        rd_connection_job_done(job);
    }
    for (rd_connection *connection; (connection = LIST_FIRST(&arrivals));) {
        LIST_REMOVE(connection, entry);
        LIST_INSERT_HEAD(&loop->connections, connection, entry);
        rd_connection_start(connection);
    }
    if (mail.stage != loop->stage) {
        loop->stage = mail.stage;
        loop->drain_ms = mail.drain_ms;
        for (rd_connection *connection = LIST_FIRST(&loop->connections); connection;
             connection = LIST_NEXT(connection, entry))
            rd_connection_wind_down(connection);
        uv_async_send(loop->on_empty);
    }
    if (mail.quit)
        uv_walk(&loop->uv, close_handle, NULL);
}

void rd_loop_forget(rd_loop *loop, rd_connection *connection)
{
    LIST_REMOVE(connection, entry);
    atomic_fetch_sub(&loop->refused, connection->refusal != NULL);
    rd_connection_free(connection);
    if (atomic_fetch_sub(&loop->load, 1) == 1 && loop->stage != RD_STAGE_SERVING)
        uv_async_send(loop->on_empty);
}

/* ---- The thread ---- */

static void *run(void *context)
{
    rd_loop *loop = context;
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    return NULL;
}

void rd_close_uv(uv_loop_t *uv)
{
    uv_walk(uv, close_handle, NULL);
    uv_run(uv, UV_RUN_DEFAULT);
    uv_loop_close(uv);
}

static void release(rd_loop *loop)
{
    rd_close_uv(&loop->uv);
    pthread_mutex_destroy(&loop->lock);
}

randd_status rd_loop_start(rd_loop *loop, rd_error *error)
{
    int failure = uv_loop_init(&loop->uv);
    if (failure)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot make a loop: %s", uv_strerror(failure));
    loop->uv.data = loop;
    loop->host.submit = rd_connection_submit;
    loop->host.now = rd_nanoseconds;
    loop->mailbox.limits = loop->host.limits;
    pthread_mutex_init(&loop->lock, NULL);
    uv_idle_init(&loop->uv, &loop->no_sleep);
    uv_timer_init(&loop->uv, &loop->tick);
    uv_check_init(&loop->uv, &loop->after_poll);
    uv_check_start(&loop->after_poll, take_turns);
    uv_prepare_init(&loop->uv, &loop->before_poll);
    uv_prepare_start(&loop->before_poll, decide_on_sleep);
    failure = -uv_async_init(&loop->uv, &loop->wake, on_wake);
    if (!failure)
        failure = pthread_create(&loop->thread, NULL, run, loop);
    if (failure) {
        release(loop);
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start a loop: %s", strerror(failure));
    }
    pthread_setname_np(loop->thread, "randd-loop");
    return RANDD_OK;
}

void rd_loop_join(rd_loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    loop->mailbox.quit = true;
    rd_loop_wake(loop);
    pthread_mutex_unlock(&loop->lock);
    pthread_join(loop->thread, NULL);
    release(loop);
}
