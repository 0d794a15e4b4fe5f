#include "client/lib/reactor.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    MAX_STEPS_WITHOUT_WAITING = 16 /* in a call that must not block, while bytes keep coming */
};

void rd_reactor_init(rd_reactor *reactor, rd_transfers *transfers)
{
    *reactor = (rd_reactor){
        transfers, {.daemons = &transfers->sources.daemons}, .epoll_fd = -1, .timer_fd = -1};
}

void rd_reactor_reset(rd_reactor *reactor)
{
    if (reactor->epoll_fd >= 0)
        close(reactor->epoll_fd);
    if (reactor->timer_fd >= 0)
        close(reactor->timer_fd);
    rd_buffer_release(&reactor->poller.polled);
    rd_reactor_init(reactor, reactor->transfers);
}

static rd_server_connection *first(const rd_reactor *reactor)
{
    return LIST_FIRST(&reactor->transfers->sources.daemons.connections);
}

/* When there is next something to do that no descriptor will announce. */
static rd_time wake_time(rd_reactor *reactor, rd_time now)
{
    return rd_sooner(rd_transfers_wake_time(reactor->transfers, now),
                     rd_poller_wake_time(&reactor->poller, now));
}

static void set_timer(rd_reactor *reactor)
{
    const rd_time long_ago = 1;
    rd_time now = rd_now();
    rd_time wake = wake_time(reactor, now);
    if (reactor->transfers->sources.run_queue.progress != reactor->reported || wake <= now)
        wake = long_ago;
    /* A timer that will fire too early does no harm, and moving it costs a system call. */
    if (wake == reactor->timer_time ||
        (wake != RD_NEVER && wake > reactor->timer_time && reactor->timer_time > now))
        return;
    struct itimerspec setting = {0};
    if (wake != RD_NEVER)
        setting.it_value = (struct timespec){wake / 1000, wake % 1000 * 1000000};
    timerfd_settime(reactor->timer_fd, TFD_TIMER_ABSTIME, &setting, NULL);
    reactor->timer_time = wake;
}

void rd_reactor_run_pending(rd_reactor *reactor)
{
    rd_transfers_run_pending(reactor->transfers);
    for (bool changed = first(reactor) != NULL; changed;) {
        changed = rd_daemons_service(&reactor->transfers->sources.daemons, reactor->epoll_fd);
        changed |= rd_transfers_run_pending(reactor->transfers);
    }
    if (reactor->timer_fd >= 0)
        set_timer(reactor);
}

/* Counts the connections that have work, and sets busy to one of them. */
static size_t count_busy(const rd_reactor *reactor, rd_server_connection **busy)
{
    size_t count = 0;
    for (rd_server_connection *each = first(reactor); each; each = LIST_NEXT(each, entry))
        if (each->wire.replies.call_count > 0 || !TAILQ_EMPTY(&each->waiting)) {
            *busy = each;
            count++;
        }
    return count;
}

static bool poll_connections(rd_reactor *reactor, rd_time wait_ms)
{
    const rd_pool *pool = &reactor->transfers->sources.pool;
    return rd_poller_gather(&reactor->poller, pool->task_count > 0 ? pool->mailbox.event_fd : -1) &&
           rd_poller_wait(&reactor->poller, wait_ms) && rd_poller_dispatch(&reactor->poller);
}

/* Waits until limit at most. Returns whether bytes came. */
static bool step(rd_reactor *reactor, rd_time limit)
{
    rd_server_connection *busy = NULL;
    size_t busy_count = count_busy(reactor, &busy);
    if (rd_transfers_produce(reactor->transfers)) {
        if (busy || (reactor->epoll_fd >= 0 && first(reactor))) {
            wake_time(reactor, rd_now());
            poll_connections(reactor, 0);
        }
        return false;
    }
    rd_time now = rd_now();
    rd_time wake = rd_sooner(wake_time(reactor, now), limit);
    /* With one connection to wait for, a blocking recv saves the poll. */
    if (busy_count == 1 && reactor->transfers->sources.pool.task_count == 0 &&
        rd_wire_can_block(&busy->wire) && wake - now > RD_RECEIVE_WAIT_MS) {
        if (rd_server_connection_receive(busy, true) || rd_wire_failed(&busy->wire))
            return true;
        now = rd_now();
    }
    return poll_connections(reactor, wake - now);
}

bool rd_reactor_wait(rd_reactor *reactor, randd_transfer *transfer, int timeout_ms)
{
    /* The clock is read in whole milliseconds, so one more keeps a wait from ending early. */
    rd_time limit = timeout_ms < 0 ? RD_NEVER : timeout_ms == 0 ? 0 : rd_now() + timeout_ms + 1;
    bool received = true;
    for (unsigned steps = 0;; steps++) {
        rd_reactor_run_pending(reactor);
        /* Only after a step, because a stripe is not late if its values are waiting to be read. */
        if (steps > 0 && rd_transfers_move_late(reactor->transfers))
            rd_reactor_run_pending(reactor);
        if (transfer && rd_transfer_is_ready(transfer))
            return true;
        bool over = timeout_ms == 0 ? !received || steps == MAX_STEPS_WITHOUT_WAITING
                                    : timeout_ms > 0 && steps > 0 && rd_now() >= limit;
        if (over)
            return false;
        received = step(reactor, limit);
    }
}

void rd_reactor_process(rd_reactor *reactor)
{
    rd_reactor_wait(reactor, NULL, 0);
    reactor->reported = reactor->transfers->sources.run_queue.progress;
    rd_reactor_run_pending(reactor);
}

static bool watch(const rd_reactor *reactor, int fd)
{
    struct epoll_event event = {.events = EPOLLIN};
    return fd >= 0 && epoll_ctl(reactor->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

int rd_reactor_poll_fd(rd_reactor *reactor, rd_error *error)
{
    if (reactor->epoll_fd >= 0)
        return reactor->epoll_fd;
    rd_sources *sources = &reactor->transfers->sources;
    reactor->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (reactor->epoll_fd >= 0)
        reactor->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (!watch(reactor, reactor->timer_fd) || (sources->daemons.options->threads > 1 &&
                                               !watch(reactor, rd_pool_event_fd(&sources->pool)))) {
        rd_error_set(error, RANDD_ERR_SYSTEM, "cannot make a descriptor to poll: %s",
                     strerror(errno));
        rd_reactor_reset(reactor);
        return -1;
    }
    reactor->timer_time = RD_NEVER;
    /* Any transfer that is already open may have news. */
    reactor->reported =
        reactor->transfers->sources.run_queue.progress - !LIST_EMPTY(&reactor->transfers->open);
    rd_reactor_run_pending(reactor);
    return reactor->epoll_fd;
}
