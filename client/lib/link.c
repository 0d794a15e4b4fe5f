/* A connection to a listed daemon, and the legs on it. */
#include "client/lib/client.h"

#include <stdlib.h>

enum {
    /* A daemon that took time to fail is shunned for this many times as long. */
    SHUN_FACTOR = 20,
    LONGEST_SHUN_MS = 60000
};

rd_link *rd_link_open(randd_client *client, rd_server *server)
{
    rd_link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    link->server = server;
    link->opened_at = rd_now();
    TAILQ_INIT(&link->waiting);
    LIST_INSERT_HEAD(&client->links, link, entry);
    rd_wire_connection_open(&link->connection, &server->address, &client->tls, &client->options);
    server->link = link;
    return link;
}

static void take_no_more(rd_link *link)
{
    if (link->server->link == link)
        link->server->link = NULL;
}

void rd_link_close(rd_link *link, bool inherited)
{
    take_no_more(link);
    rd_wire_connection_close(&link->connection, inherited);
    LIST_REMOVE(link, entry);
    free(link);
}

static void expect_failover(randd_client *client)
{
    client->searching_until = rd_now() + client->options.failover_timeout_ms;
}

/* Requests in flight may finish here, but an endless one would only keep the daemon waiting. */
static void on_stopping(randd_client *client, rd_link *link)
{
    rd_error cause;
    rd_error_set(&cause, RANDD_ERR_STOPPING, "the server is stopping");
    link->stopping = true;
    take_no_more(link);
    expect_failover(client);
    while (!TAILQ_EMPTY(&link->waiting))
        rd_route_lost(TAILQ_FIRST(&link->waiting), &cause);
    for (rd_call *call = TAILQ_FIRST(&link->connection.replies.calls); call;
         call = TAILQ_NEXT(call, entry))
        if (call->leg && call->leg->transfer->query.message.endless)
            rd_route_lost(call->leg, &cause);
}

/* A mapping that cannot be opened is as good as refused. */
static void open_mapping(rd_wire_connection *connection, rd_event *event, rd_error *failure)
{
    int descriptor = rd_descriptors_take(&connection->channel.descriptors);
    if (rd_wire_mapping_open(event->call->mapping, event->message->mapping, descriptor, failure) !=
        RANDD_OK) {
        event->kind = RD_EVENT_END;
        event->failure = failure;
        rd_wire_connection_unmap(event->call->mapping);
    }
}

static void on_answer(rd_wire_connection *connection, rd_event event)
{
    rd_call *call = event.call;
    rd_leg *leg = call->leg;
    rd_error failure;
    if (call->kind == RD_CALL_MAP)
        connection->channel.descriptors.awaited--;
    if (event.kind == RD_EVENT_MAPPING)
        open_mapping(connection, &event, &failure);
    else if (call->kind == RD_CALL_MAP)
        rd_wire_mapping_disown(call->mapping);
    if (leg) {
        leg->call = NULL;
        rd_leg_handle(leg, &event);
    }
    rd_wire_connection_free_call(connection, call);
}

static void on_event(randd_client *client, rd_link *link, const rd_event *event)
{
    rd_call *call = event->call;
    if (event->kind == RD_EVENT_WELCOME)
        client->searching_until = link->server->shunned_until = 0;
    else if (event->kind == RD_EVENT_STOPPING)
        on_stopping(client, link);
    else if (event->kind >= RD_EVENT_END)
        on_answer(&link->connection, *event);
    else if (call->leg)
        rd_leg_handle(call->leg, event);
    else if (event->kind == RD_EVENT_BLOCK && call->mapping)
        rd_wire_mapping_release_slot(call->mapping, event->slot);
}

bool rd_link_receive(randd_client *client, rd_link *link, bool wait)
{
    bool received = rd_wire_connection_receive(&link->connection, wait);
    rd_event event;
    while (received && rd_wire_connection_next_event(&link->connection, &event))
        on_event(client, link, &event);
    return received;
}

static rd_leg *any_leg(const rd_link *link)
{
    for (const rd_call *call = TAILQ_FIRST(&link->connection.replies.calls); call;
         call = TAILQ_NEXT(call, entry))
        if (call->leg)
            return call->leg;
    return TAILQ_FIRST(&link->waiting);
}

static bool another_try_may_work(randd_status status)
{
    return status == RANDD_ERR_CONNECTION || status == RANDD_ERR_TIMEOUT ||
           status == RANDD_ERR_STOPPING || status == RANDD_ERR_SERVER || status == RANDD_ERR_TLS;
}

static void evacuate(randd_client *client, rd_link *link)
{
    const rd_error *cause = &link->connection.error;
    bool worked = link->connection.welcome != NULL;
    bool passing = another_try_may_work(cause->status);
    if (worked && passing && !link->stopping)
        expect_failover(client);
    if (!worked && (cause->status == RANDD_ERR_TIMEOUT || cause->status == RANDD_ERR_CONNECTION)) {
        rd_time now = rd_now();
        rd_time clock_grain = 1;
        rd_time spent = now - link->opened_at - clock_grain;
        link->server->shunned_until = now + rd_sooner(SHUN_FACTOR * spent, LONGEST_SHUN_MS);
    }
    for (rd_leg *leg = any_leg(link); leg; leg = any_leg(link)) {
        if (!worked) {
            rd_route_missed(leg, cause);
        } else if (passing) {
            rd_route_lost(leg, cause);
        } else {
            rd_error *error = &leg->transfer->error;
            rd_error_set(error, cause->status, "%s: %s", link->server->text, cause->message);
            rd_transfer_fail(leg->transfer, error);
        }
    }
}

bool rd_link_tend(randd_client *client, rd_link *link)
{
    rd_wire_connection *connection = &link->connection;
    while (!rd_wire_connection_failed(connection) && !TAILQ_EMPTY(&link->waiting) &&
           !rd_leg_must_wait(TAILQ_FIRST(&link->waiting)))
        rd_leg_send(TAILQ_FIRST(&link->waiting));
    rd_wire_connection_flush(connection);
    if (client->epoll_fd >= 0 && !rd_wire_connection_failed(connection))
        rd_wire_channel_watch(&connection->channel, client->epoll_fd,
                              rd_wire_connection_poll_events(connection), &connection->error);

    if (rd_wire_connection_failed(connection))
        evacuate(client, link);
    else if (!link->stopping || any_leg(link))
        return true;
    rd_link_close(link, false);
    return false;
}
