#include "daemon/io/acceptor.h"

#include "daemon/io/users.h"
#include "daemon/service/log.h"

#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ACCEPTS_PER_EVENT = 64,
    PAUSE_MS = 100,
    FEW_LOOPS = 2, /* with so few, any tenant may use them all */
    /* A client whose host has died is noticed within about five minutes. */
    KEEPALIVE_IDLE_S = 120,
    KEEPALIVE_INTERVAL_S = 20
};

/* Failure is ignored: a connection works without any of these options. */
static void set_option(int socket, int level, int name, int value)
{
    (void)setsockopt(socket, level, name, &value, sizeof value);
}

static void tune(const rd_channel *channel)
{
    if (channel->is_unix)
        return;
    set_option(channel->socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(channel->socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(channel->socket, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
    set_option(channel->socket, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S);
}

/* The least loaded loop of the set, or of all loops if the set is NULL. */
static rd_loop *lightest_loop(rd_acceptor *acceptor, const rd_loop_set *only)
{
    rd_loop *best = &acceptor->loops[0];
    unsigned min_load = UINT_MAX;
    for (unsigned i = 0; i < acceptor->loop_count; i++) {
        rd_loop *loop = &acceptor->loops[(acceptor->next_loop + i) % acceptor->loop_count];
        unsigned load = atomic_load(&loop->load);
        if (load < min_load && (!only || only->has[loop->index])) {
            best = loop;
            min_load = load;
        }
    }
    acceptor->next_loop = best->index + 1;
    return best;
}

/* A tenant keeps to half of the loops, so that however busy it is, others find free ones. */
static rd_loop *choose_loop(rd_acceptor *acceptor, rd_tenant *tenant)
{
    if (!tenant || acceptor->loop_count <= FEW_LOOPS)
        return lightest_loop(acceptor, NULL);
    rd_loop_set *own = &tenant->loops;
    rd_loop *loop = lightest_loop(acceptor, 2 * own->count >= acceptor->loop_count ? own : NULL);
    own->count += !own->has[loop->index];
    own->has[loop->index] = true;
    return loop;
}

/* Keeps the refusal to send to the client. False if too many refused connections are open. */
static bool note_refusal(const rd_acceptor *acceptor, rd_connection *connection,
                         const rd_error *refusal)
{
    unsigned refused = 0;
    for (unsigned i = 0; i < acceptor->loop_count; i++)
        refused += atomic_load(&acceptor->loops[i].refused);
    connection->refusal = refused < RD_MAX_REFUSED ? malloc(sizeof *refusal) : NULL;
    if (connection->refusal)
        *connection->refusal = *refusal;
    return connection->refusal != NULL;
}

static void admit(rd_acceptor *acceptor, const rd_listener *listener, int socket,
                  const struct sockaddr_storage *peer)
{
    rd_metrics_count(RD_COUNT_CONNECTIONS);
    rd_connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        close(socket);
        return;
    }
    rd_channel *channel = &connection->channel;
    channel->socket = socket;
    channel->is_unix = listener->address.kind == RD_ADDRESS_UNIX;
    if (listener->address.kind == RD_ADDRESS_TLS && !rd_channel_start_tls(channel, acceptor->tls)) {
        rd_connection_free(connection);
        return;
    }
    rd_identity identity;
    if (channel->is_unix)
        rd_user_identify(socket, &identity);
    else
        rd_identity_of_address(&identity, channel->tls ? RD_TENANT_HANDSHAKE : RD_TENANT_ADDRESS,
                               peer);
    rd_error refusal;
    if (rd_tenant_join(acceptor->tenants, &identity, &connection->member, &refusal) != RANDD_OK) {
        rd_log_client(RD_LOG_INFO, "closing a connection of %s: %s", identity.name,
                      refusal.message);
        if (!note_refusal(acceptor, connection, &refusal)) {
            rd_connection_free(connection);
            return;
        }
    }
    connection->is_operator = rd_user_is_operator(&identity);
    connection->reloads = acceptor->reloads;
    tune(channel);
    rd_buffers_init(&connection->buffers, channel, acceptor->buffer_bytes);
    rd_loop_post_connection(choose_loop(acceptor, connection->member.tenant), connection);
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void listen_again(uv_timer_t *timer)
{
    rd_acceptor *acceptor = timer->data;
    for (size_t i = 0; i < acceptor->poll_count; i++)
        uv_poll_start(&acceptor->polls[i], UV_READABLE, on_connection);
}

/* Connections wait in the backlog meanwhile. */
static void pause_listening(rd_acceptor *acceptor, uv_poll_t *poll, uint64_t milliseconds)
{
    uv_poll_stop(poll);
    uv_timer_start(&acceptor->pause, listen_again, milliseconds, 0);
}

static void pause_after_failure(rd_acceptor *acceptor, uv_poll_t *poll, const char *cause)
{
    rd_log_client(RD_LOG_WARNING, "cannot accept a connection: %s", cause);
    pause_listening(acceptor, poll, PAUSE_MS);
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)events;
    rd_acceptor *acceptor = poll->data;
    const rd_listener *listener = &acceptor->listeners->items[poll - acceptor->polls];
    if (status < 0) {
        pause_after_failure(acceptor, poll, uv_strerror(status));
        return;
    }
    for (int i = 0; i < ACCEPTS_PER_EVENT; i++) {
        if (rd_tenants_are_making_room(acceptor->tenants)) {
            pause_listening(acceptor, poll, 1);
            return;
        }
        struct sockaddr_storage peer;
        socklen_t length = sizeof peer;
        int socket = accept4(listener->socket, (struct sockaddr *)&peer, &length,
                             SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            admit(acceptor, listener, socket, &peer);
        } else if (errno != ECONNABORTED && errno != EINTR) {
            if (errno != EAGAIN)
                pause_after_failure(acceptor, poll, strerror(errno));
            return;
        }
    }
}

randd_status rd_acceptor_start(rd_acceptor *acceptor, uv_loop_t *uv, rd_error *error)
{
    uv_timer_init(uv, &acceptor->pause);
    acceptor->pause.data = acceptor;
    for (; acceptor->poll_count < acceptor->listeners->count; acceptor->poll_count++) {
        uv_poll_t *poll = &acceptor->polls[acceptor->poll_count];
        int failure =
            uv_poll_init(uv, poll, acceptor->listeners->items[acceptor->poll_count].socket);
        if (failure)
            return rd_fail(error, RANDD_ERR_SYSTEM, "cannot watch a listening socket: %s",
                           uv_strerror(failure));
        poll->data = acceptor;
    }
    listen_again(&acceptor->pause);
    return RANDD_OK;
}

void rd_acceptor_stop(rd_acceptor *acceptor)
{
    while (acceptor->poll_count)
        uv_close((uv_handle_t *)&acceptor->polls[--acceptor->poll_count], NULL);
}
