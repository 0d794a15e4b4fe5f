#include "daemon/io/loop.h"

#include "core/clock.h"

#include <sched.h>
#include <string.h>

enum {
    RUN_NS = 100000 /* then it polls again, so that a small request waits little */
};

/* ---- Connections ---- */

static void on_tick(uv_timer_t *timer);

static void set_timed(rd_loop *loop, rd_connection *connection)
{
    uint64_t period = rd_connection_check_period(connection);
    if (period && !connection->timed)
        LIST_INSERT_HEAD(&loop->timed, connection, timed_entry);
    else if (!period && connection->timed)
        LIST_REMOVE(connection, timed_entry);
    connection->timed = period != 0;
    if (period &&
        (!uv_is_active((uv_handle_t *)&loop->tick) || uv_timer_get_due_in(&loop->tick) > period))
        uv_timer_start(&loop->tick, on_tick, period, 0);
}

static void on_tick(uv_timer_t *timer)
{
    rd_loop *loop = timer->loop->data;
    uint64_t shortfalls = atomic_load(&loop->host.sessions.pool->shortfalls);
    bool pool_is_short = shortfalls != loop->pool_shortfalls;
    loop->pool_shortfalls = shortfalls;
    for (rd_connection *each = LIST_FIRST(&loop->timed), *next; each; each = next) {
        next = LIST_NEXT(each, timed_entry);
        rd_connection_check_time(each, pool_is_short);
        set_timed(loop, each);
    }
}

static void remove_connection(rd_loop *loop, rd_connection *connection)
{
    LIST_REMOVE(connection, entry);
    atomic_fetch_sub(&loop->refused, connection->refusal != NULL);
    rd_connection_free(connection);
    if (atomic_fetch_sub(&loop->load, 1) == 1 && loop->host.stage != RD_STAGE_SERVING)
        uv_async_send(loop->on_empty);
}

static void charge(rd_connection *connection, uint64_t began, uint64_t now)
{
    rd_share_charge(rd_connection_share(connection), now - began);
    if (connection->member.tenant)
        rd_tenant_count_time(connection->member.tenant, false, now - began, now);
}

static void run_ready(uv_check_t *check)
{
    rd_loop *loop = check->loop->data;
    rd_fair_queue *ready = &loop->host.ready;
    if (!ready->first)
        return;
    uint64_t began = rd_nanoseconds(), now = began;
    rd_run_outcome outcome;
    do {
        rd_share *share;
        uint64_t turn_began = now;
        rd_connection *connection = (rd_connection *)rd_fair_queue_pop(ready, now, &share);
        /* The charge comes later, since a TLS client changes its tenant in the handshake. */
        rd_fair_queue_end_turn(ready, share, 0, now);
        outcome = rd_connection_run(connection);
        now = rd_nanoseconds();
        charge(connection, turn_began, now);
        set_timed(loop, connection);
        if (outcome.finished)
            remove_connection(loop, connection);
    } while (ready->first && now - began < RUN_NS);
    rd_busy_poll_note_work(&loop->busy_poll, now, outcome.expectation);
    /* A thread that another tenant has woken would wait out this one's time slice. */
    if (ready->first && rd_tenants_are_sharing(loop->tenants, now))
        sched_yield();
}

static void do_nothing(uv_idle_t *idle)
{
    (void)idle;
}

/* libuv does not sleep while an idle handle is active. */
static void decide_on_sleep(uv_prepare_t *prepare)
{
    rd_loop *loop = prepare->loop->data;
    if (loop->host.ready.first || rd_busy_poll_is_active(&loop->busy_poll, rd_nanoseconds()))
        uv_idle_start(&loop->no_sleep, do_nothing);
    else
        uv_idle_stop(&loop->no_sleep);
}

/* ---- The mailbox ---- */

void rd_loop_wake(rd_loop *loop)
{
    uv_async_send(&loop->wake);
}

void rd_loop_post_connection(rd_loop *loop, rd_connection *connection)
{
    atomic_fetch_add(&loop->load, 1);
    atomic_fetch_add(&loop->refused, connection->refusal != NULL);
    pthread_mutex_lock(&loop->lock);
    rd_fifo_push(&loop->mailbox.arrivals, &connection->item);
    pthread_mutex_unlock(&loop->lock);
    rd_loop_wake(loop);
}

static rd_loop *loop_of(const rd_connection *connection)
{
    return connection->host->uv.data;
}

static void post_job(rd_job *job)
{
    rd_loop *loop = loop_of(job->submitter);
    /* This may be the last job, after which the loop can end: so it is woken under the lock. */
    pthread_mutex_lock(&loop->lock);
    if (!loop->mailbox.jobs.first)
        rd_loop_wake(loop);
    rd_fifo_push(&loop->mailbox.jobs, &job->item);
    pthread_mutex_unlock(&loop->lock);
}

static void submit(void *connection, rd_job *job)
{
    job->submitter = connection;
    job->done = post_job;
    rd_dispatch_submit(loop_of(connection)->dispatch, job);
}

static void share_tls(SSL_CTX **held, SSL_CTX *latest)
{
    if (*held == latest)
        return;
    if (latest)
        SSL_CTX_up_ref(latest);
    SSL_CTX_free(*held);
    *held = latest;
}

void rd_loop_post_state(rd_loop *loop, const rd_loop_state *state)
{
    pthread_mutex_lock(&loop->lock);
    share_tls(&loop->mailbox.state.tls, state->tls);
    loop->mailbox.state = *state;
    pthread_mutex_unlock(&loop->lock);
    rd_loop_wake(loop);
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void take_jobs(rd_fifo *jobs)
{
    uint64_t now = jobs->first ? rd_nanoseconds() : 0;
    for (rd_job *job; (job = (rd_job *)rd_fifo_pop(jobs));) {
        rd_connection *connection = job->submitter;
        uint64_t began = now;
        rd_connection_job_done(connection, job);
        now = rd_nanoseconds();
        charge(connection, began, now);
    }
}

static void apply_state(rd_loop *loop, const rd_loop_state *state)
{
    rd_connection_host *host = &loop->host;
    unsigned dismissals = atomic_load(&loop->tenants->dismissals);
    bool stage_is_new = state->stage != host->stage;
    if (!stage_is_new && state->reloads == host->reloads && dismissals == loop->dismissals)
        return;
    loop->dismissals = dismissals;
    host->reloads = state->reloads;
    host->stage = state->stage;
    host->drain_ms = (uint32_t)state->limits.drain_ms;
    for (rd_connection *each = LIST_FIRST(&loop->connections); each;
         each = LIST_NEXT(each, entry)) {
        rd_connection_check_standing(each);
        if (stage_is_new)
            rd_connection_apply_stage(each);
    }
    if (stage_is_new)
        uv_async_send(loop->on_empty);
}

static void on_wake(uv_async_t *wake)
{
    rd_loop *loop = wake->loop->data;
    pthread_mutex_lock(&loop->lock);
    rd_mailbox mail = loop->mailbox;
    loop->mailbox.jobs = loop->mailbox.arrivals = (rd_fifo){0};
    share_tls(&loop->host.tls, mail.state.tls);
    pthread_mutex_unlock(&loop->lock);

    rd_liveness_answer(loop->liveness, loop->index);
    loop->host.sessions.limits = mail.state.limits;
    take_jobs(&mail.jobs);
    for (rd_connection *arrival; (arrival = (rd_connection *)rd_fifo_pop(&mail.arrivals));) {
        LIST_INSERT_HEAD(&loop->connections, arrival, entry);
        if (!rd_connection_start(arrival, &loop->host))
            remove_connection(loop, arrival);
    }
    apply_state(loop, &mail.state);
    if (mail.quit)
        uv_walk(&loop->host.uv, close_handle, NULL);
}

/* ---- The thread ---- */

static void *run(void *context)
{
    rd_loop *loop = context;
    uv_run(&loop->host.uv, UV_RUN_DEFAULT);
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
    rd_close_uv(&loop->host.uv);
    SSL_CTX_free(loop->host.tls);
    SSL_CTX_free(loop->mailbox.state.tls);
    pthread_mutex_destroy(&loop->lock);
}

randd_status rd_loop_start(rd_loop *loop, const rd_session_host *sessions, rd_error *error)
{
    int failure = uv_loop_init(&loop->host.uv);
    if (failure)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot make a loop: %s", uv_strerror(failure));
    loop->host.uv.data = loop;
    loop->host.sessions = *sessions;
    loop->host.sessions.submit = submit;
    loop->host.sessions.now = rd_nanoseconds;
    loop->host.tenants = loop->tenants;
    loop->host.queue = loop->dispatch->queues + loop->index;
    loop->mailbox.state.limits = sessions->limits;
    pthread_mutex_init(&loop->lock, NULL);
    uv_idle_init(&loop->host.uv, &loop->no_sleep);
    uv_timer_init(&loop->host.uv, &loop->tick);
    uv_check_init(&loop->host.uv, &loop->after_poll);
    uv_check_start(&loop->after_poll, run_ready);
    uv_prepare_init(&loop->host.uv, &loop->before_poll);
    uv_prepare_start(&loop->before_poll, decide_on_sleep);
    failure = -uv_async_init(&loop->host.uv, &loop->wake, on_wake);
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
