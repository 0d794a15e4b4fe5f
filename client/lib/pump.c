/* All waiting: in the blocking calls, and through the descriptor that the caller polls. */
#include "client/lib/client.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    STEPS_WITHOUT_WAITING = 16 /* in a call that must not block, while bytes keep coming */
};

/* When there is next something to do that no socket will announce. */
static rd_time wake_time(randd_client *client, rd_time now)
{
    rd_time wake = TAILQ_EMPTY(&client->local_fills) ? RD_NEVER : now;
    for (const rd_leg *leg = TAILQ_FIRST(&client->unrouted); leg; leg = TAILQ_NEXT(leg, entry))
        wake = rd_sooner(wake, leg->search.pause_until);
    for (rd_link *link = LIST_FIRST(&client->links); link; link = LIST_NEXT(link, entry)) {
        rd_time due = rd_wire_connection_wake_time(&link->connection, now);
        wake = rd_sooner(wake, due);
    }
    return wake;
}

static void set_timer(randd_client *client)
{
    const rd_time long_ago = 1;
    rd_time now = rd_now();
    rd_time wake = wake_time(client, now);
    if (client->news || wake <= now)
        wake = long_ago;
    /* A timer that is yet to ring early does no harm, and moving it costs a system call. */
    if (wake == client->timer_time ||
        (wake != RD_NEVER && wake > client->timer_time && client->timer_time > now))
        return;
    struct itimerspec setting = {0};
    if (wake != RD_NEVER)
        setting.it_value = (struct timespec){wake / 1000, wake % 1000 * 1000000};
    timerfd_settime(client->timer_fd, TFD_TIMER_ABSTIME, &setting, NULL);
    client->timer_time = wake;
}

static bool route_due_legs(randd_client *client)
{
    if (TAILQ_EMPTY(&client->unrouted))
        return false;
    /* Routing one leg can take any other out of its queue, hence a queue of those yet to look at.
     */
    rd_leg_queue pending = TAILQ_HEAD_INITIALIZER(pending);
    while (!TAILQ_EMPTY(&client->unrouted))
        rd_leg_enqueue(TAILQ_FIRST(&client->unrouted), &pending);
    rd_time now = rd_now();
    bool routed = false;
    while (!TAILQ_EMPTY(&pending)) {
        rd_leg *leg = TAILQ_FIRST(&pending);
        rd_leg_enqueue(leg, &client->unrouted);
        if (leg->search.pause_until <= now) {
            rd_route_leg(leg, now);
            routed = true;
        }
    }
    return routed;
}

void rd_settle(randd_client *client)
{
    route_due_legs(client);
    bool closed;
    do {
        closed = false;
        for (rd_link *link = LIST_FIRST(&client->links), *next; link; link = next) {
            next = LIST_NEXT(link, entry);
            closed |= !rd_link_tend(client, link);
        }
    } while (route_due_legs(client) || closed);
    if (client->timer_fd >= 0)
        set_timer(client);
}

static bool is_busy(const rd_link *link)
{
    return link->connection.replies.call_count > 0 || !TAILQ_EMPTY(&link->waiting);
}

/* The link on which one blocking recv can stand in for poll and recv, if there is one. */
static rd_link *only_busy_link(const randd_client *client)
{
    rd_link *only = NULL;
    for (rd_link *link = LIST_FIRST(&client->links); link; link = LIST_NEXT(link, entry)) {
        if (!is_busy(link))
            continue;
        if (only)
            return NULL;
        only = link;
    }
    bool plain = only && only->connection.welcome && !only->connection.channel.session.ssl;
    return plain && rd_buffer_length(&only->connection.output) == 0 ? only : NULL;
}

static bool make_room_to_poll(randd_client *client, size_t count)
{
    if (count <= client->polled_capacity)
        return true;
    struct pollfd *polled = realloc(client->polled, count * sizeof *polled);
    if (polled) {
        client->polled = polled;
        client->polled_capacity = count;
    }
    return polled != NULL;
}

static bool poll_links(randd_client *client, rd_time wait_ms)
{
    size_t count = 0;
    for (rd_link *link = LIST_FIRST(&client->links); link; link = LIST_NEXT(link, entry)) {
        rd_wire_connection *connection = &link->connection;
        if (!make_room_to_poll(client, count + 1)) {
            rd_error_set(&connection->error, RANDD_ERR_NO_MEMORY, "out of memory");
            return false;
        }
        client->polled[count++] = (struct pollfd){
            .fd = connection->channel.fd, .events = rd_wire_connection_poll_events(connection)};
    }
    if ((count > 0 || wait_ms > 0) &&
        poll(client->polled, count, (int)rd_sooner(wait_ms, INT_MAX)) < 0)
        return false;

    /* Receiving neither opens nor closes a link, so the list still matches. */
    bool received = false;
    rd_time now = rd_now();
    const struct pollfd *result = client->polled;
    for (rd_link *link = LIST_FIRST(&client->links); link;
         link = LIST_NEXT(link, entry), result++) {
        if (result->revents || rd_wire_connection_needs_no_poll(&link->connection))
            received |= rd_link_receive(client, link, false);
        if (!result->revents)
            rd_wire_connection_expire(&link->connection, now);
    }
    return received;
}

/* Waits until limit at most. Returns whether bytes came. */
static bool step(randd_client *client, rd_time limit)
{
    if (!TAILQ_EMPTY(&client->local_fills)) {
        rd_local_step(TAILQ_FIRST(&client->local_fills));
        for (rd_link *link = LIST_FIRST(&client->links); link; link = LIST_NEXT(link, entry))
            if (is_busy(link) || client->epoll_fd >= 0) {
                wake_time(client, rd_now());
                poll_links(client, 0);
                break;
            }
        return false;
    }
    rd_time now = rd_now();
    rd_time wake = rd_sooner(wake_time(client, now), limit);
    rd_link *only = only_busy_link(client);
    if (only && wake - now > RD_RECEIVE_WAIT_MS) {
        if (rd_link_receive(client, only, true) || rd_wire_connection_failed(&only->connection))
            return true;
        now = rd_now();
    }
    return poll_links(client, wake > now ? wake - now : 0);
}

static bool pump(randd_client *client, randd_transfer *transfer, bool (*ready)(randd_transfer *),
                 int timeout_ms)
{
    /* The clock is read in whole milliseconds, so one more keeps a wait from ending early. */
    rd_time limit = timeout_ms < 0 ? RD_NEVER : timeout_ms == 0 ? 0 : rd_now() + timeout_ms + 1;
    bool busy = true;
    for (unsigned steps = 0;; steps++) {
        rd_settle(client);
        if (ready && ready(transfer))
            return true;
        bool over = timeout_ms == 0 ? !busy || steps == STEPS_WITHOUT_WAITING
                                    : timeout_ms > 0 && steps > 0 && rd_now() >= limit;
        if (over)
            return false;
        busy = step(client, limit);
    }
}

bool rd_pump(randd_transfer *transfer, bool (*ready)(randd_transfer *), int timeout_ms)
{
    return pump(transfer->client, transfer, ready, timeout_ms);
}

randd_status randd_process(randd_client *client)
{
    randd_status status = rd_client_enter(client);
    if (status != RANDD_OK)
        return status;
    pump(client, NULL, NULL, 0);
    client->news = false;
    rd_settle(client);
    return RANDD_OK;
}

void rd_pump_close(randd_client *client)
{
    if (client->epoll_fd >= 0)
        close(client->epoll_fd);
    if (client->timer_fd >= 0)
        close(client->timer_fd);
    client->epoll_fd = client->timer_fd = -1;
}

int randd_poll_fd(randd_client *client)
{
    if (rd_client_enter(client) != RANDD_OK)
        return -1;
    if (client->epoll_fd >= 0)
        return client->epoll_fd;
    struct epoll_event event = {.events = EPOLLIN};
    client->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (client->epoll_fd >= 0)
        client->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (client->timer_fd < 0 ||
        epoll_ctl(client->epoll_fd, EPOLL_CTL_ADD, client->timer_fd, &event) != 0) {
        rd_error_set(&client->error, RANDD_ERR_SYSTEM, "cannot make a descriptor to poll: %s",
                     strerror(errno));
        rd_pump_close(client);
        return -1;
    }
    client->timer_time = RD_NEVER;
    client->news = !LIST_EMPTY(&client->transfers);
    rd_settle(client);
    return client->epoll_fd;
}
