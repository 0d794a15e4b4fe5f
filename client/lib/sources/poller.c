#include "client/lib/sources/poller.h"

#include <limits.h>
#include <poll.h>

static rd_server_connection *first(const rd_poller *poller)
{
    return LIST_FIRST(&poller->daemons->connections);
}

rd_time rd_poller_wake_time(rd_poller *poller, rd_time now)
{
    rd_time wake = RD_NEVER;
    for (rd_server_connection *each = first(poller); each; each = LIST_NEXT(each, entry))
        wake = rd_sooner(wake, rd_wire_wake_time(&each->wire, now));
    return wake;
}

static bool add(rd_poller *poller, int fd, short events)
{
    const struct pollfd watched = {fd, events, 0};
    return rd_buffer_append(&poller->polled, &watched, sizeof watched);
}

bool rd_poller_gather(rd_poller *poller, int event_fd)
{
    bool added = true;
    rd_buffer_consume(&poller->polled, rd_buffer_length(&poller->polled));
    for (rd_server_connection *each = first(poller); each; each = LIST_NEXT(each, entry))
        added = added && add(poller, each->wire.channel.fd, rd_wire_poll_events(&each->wire));
    added = added && (event_fd < 0 || add(poller, event_fd, POLLIN));
    if (!added && first(poller))
        rd_wire_fail(&first(poller)->wire, RANDD_ERR_NO_MEMORY, "out of memory");
    return added;
}

bool rd_poller_wait(rd_poller *poller, rd_time wait_ms)
{
    struct pollfd *watched = (struct pollfd *)rd_buffer_data(&poller->polled);
    size_t count = rd_buffer_length(&poller->polled) / sizeof *watched;
    if (wait_ms <= 0)
        return count == 0 || poll(watched, count, 0) >= 0;
    return poll(watched, count, (int)rd_sooner(wait_ms, INT_MAX)) >= 0;
}

bool rd_poller_dispatch(rd_poller *poller)
{
    /* Receiving neither opens nor closes a connection, so the list still matches. */
    const struct pollfd *result = (struct pollfd *)rd_buffer_data(&poller->polled);
    bool received = false;
    rd_time now = rd_now();
    for (rd_server_connection *each = first(poller); each; each = LIST_NEXT(each, entry)) {
        if (result->revents || rd_wire_needs_no_poll(&each->wire))
            received |= rd_server_connection_receive(each, false);
        if (!result->revents)
            rd_wire_expire(&each->wire, now);
        result++;
    }
    return received;
}
