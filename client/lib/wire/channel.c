#include "client/lib/wire/channel.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/un.h>
#include <unistd.h>

void rd_wire_channel_init(rd_wire_channel *channel, const rd_address *address, rd_tls *tls)
{
    *channel = (rd_wire_channel){.fd = -1, .address = address, .tls = tls, .epoll_fd = -1};
}

static void close_socket(rd_wire_channel *channel, bool inherited)
{
    if (channel->fd < 0)
        return;
    /* While a forked child has a copy of the socket, close alone would leave it in the epoll set
     * and the connection open. */
    if (!inherited) {
        if (channel->epoll_fd >= 0)
            epoll_ctl(channel->epoll_fd, EPOLL_CTL_DEL, channel->fd, NULL);
        shutdown(channel->fd, SHUT_RDWR);
    }
    close(channel->fd);
    channel->fd = channel->epoll_fd = -1;
    channel->phase = RD_WIRE_CHANNEL_IDLE;
}

void rd_wire_channel_close(rd_wire_channel *channel, bool inherited)
{
    rd_tls_end(&channel->session);
    close_socket(channel, inherited);
    while (channel->descriptors.count > 0) {
        int descriptor = rd_descriptors_take(&channel->descriptors);
        if (descriptor >= 0)
            close(descriptor);
    }
    if (channel->resolved)
        freeaddrinfo(channel->resolved);
}

/* Returns errno's value, or 0 when connected. */
static int dial(rd_wire_channel *channel, const struct sockaddr *peer, socklen_t length)
{
    close_socket(channel, false);
    channel->fd = socket(peer->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return channel->fd >= 0 && connect(channel->fd, peer, length) == 0 ? 0 : errno;
}

static randd_status connect_unix(rd_wire_channel *channel, rd_error *error)
{
    struct sockaddr_un peer = {.sun_family = AF_UNIX};
    memcpy(peer.sun_path, channel->address->path, sizeof peer.sun_path);
    int cause = dial(channel, (const struct sockaddr *)&peer, sizeof peer);
    if (cause == EAGAIN) {
        close_socket(channel, false);
        return RANDD_AGAIN;
    }
    return cause ? rd_fail(error, RANDD_ERR_CONNECTION, "%s", strerror(cause)) : RANDD_OK;
}

static randd_status resolve(rd_wire_channel *channel, rd_error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", channel->address->port);
    int result = getaddrinfo(channel->address->host, port, &hints, &channel->resolved);
    if (result != 0)
        return rd_fail(error, RANDD_ERR_CONNECTION, "%s", gai_strerror(result));
    channel->untried = channel->resolved;
    return RANDD_OK;
}

static int dialing_result(const rd_wire_channel *channel)
{
    struct pollfd watched = {.fd = channel->fd, .events = POLLOUT};
    int cause = EINPROGRESS;
    socklen_t length = sizeof cause;
    if (poll(&watched, 1, 0) == 1 &&
        getsockopt(channel->fd, SOL_SOCKET, SO_ERROR, &cause, &length) != 0)
        return errno;
    return cause;
}

static randd_status connect_tcp(rd_wire_channel *channel, rd_error *error)
{
    if (!channel->resolved && resolve(channel, error) != RANDD_OK)
        return error->status;
    int cause = channel->phase == RD_WIRE_CHANNEL_DIALING ? dialing_result(channel) : ENOTCONN;
    while (cause != 0 && cause != EINPROGRESS && channel->untried) {
        cause = dial(channel, channel->untried->ai_addr, channel->untried->ai_addrlen);
        channel->untried = channel->untried->ai_next;
    }
    if (cause == EINPROGRESS) {
        channel->phase = RD_WIRE_CHANNEL_DIALING;
        return RANDD_AGAIN;
    }
    return cause ? rd_fail(error, RANDD_ERR_CONNECTION, "%s", strerror(cause)) : RANDD_OK;
}

randd_status rd_wire_channel_advance(rd_wire_channel *channel, rd_error *error)
{
    const rd_address *address = channel->address;
    randd_status status = RANDD_OK;
    if (channel->phase < RD_WIRE_CHANNEL_SECURING) {
        bool tcp = address->kind != RD_ADDRESS_UNIX;
        status = tcp ? connect_tcp(channel, error) : connect_unix(channel, error);
        if (status == RANDD_OK)
            status = rd_socket_prepare(channel->fd, tcp, error);
        if (status == RANDD_OK && address->kind == RD_ADDRESS_TLS) {
            channel->phase = RD_WIRE_CHANNEL_SECURING;
            status =
                rd_tls_begin(&channel->session, channel->tls, channel->fd, address->host, error);
        }
    }
    if (status == RANDD_OK && channel->phase == RD_WIRE_CHANNEL_SECURING)
        status = rd_tls_handshake(&channel->session, error);
    if (status == RANDD_OK)
        channel->phase = RD_WIRE_CHANNEL_OPEN;
    return status;
}

bool rd_wire_channel_skip(rd_wire_channel *channel)
{
    if (channel->phase != RD_WIRE_CHANNEL_DIALING || !channel->untried)
        return false;
    close_socket(channel, false);
    return true;
}

randd_status rd_wire_channel_send(rd_wire_channel *channel, const void *data, size_t bytes,
                                  size_t *sent, rd_error *error)
{
    if (channel->session.ssl)
        return rd_tls_send(&channel->session, data, bytes, sent, error);
    return rd_socket_send(channel->fd, data, bytes, sent, error);
}

randd_status rd_wire_channel_receive(rd_wire_channel *channel, struct iovec *parts,
                                     size_t part_count, bool wait, bool keep_descriptors,
                                     size_t *received, rd_error *error)
{
    if (channel->session.ssl)
        return rd_tls_receive(&channel->session, parts[0], received, error);
    rd_descriptors *descriptors = keep_descriptors ? &channel->descriptors : NULL;
    return rd_socket_receive(channel->fd, parts, part_count, wait, descriptors, received, error);
}

short rd_wire_channel_events(const rd_wire_channel *channel, bool has_output)
{
    if (channel->phase == RD_WIRE_CHANNEL_DIALING)
        return POLLOUT;
    if (channel->phase == RD_WIRE_CHANNEL_SECURING)
        return channel->session.events;
    return has_output ? POLLIN | POLLOUT : POLLIN;
}

randd_status rd_wire_channel_watch(rd_wire_channel *channel, int epoll_fd, short events,
                                   rd_error *error)
{
    bool registered = channel->epoll_fd >= 0;
    if (channel->fd < 0 || (registered && events == channel->epoll_events))
        return RANDD_OK;
    struct epoll_event event = {.events = (events & POLLIN ? EPOLLIN : 0) |
                                          (events & POLLOUT ? EPOLLOUT : 0)};
    if (epoll_ctl(epoll_fd, registered ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, channel->fd, &event) != 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "epoll_ctl: %s", strerror(errno));
    channel->epoll_fd = epoll_fd;
    channel->epoll_events = events;
    return RANDD_OK;
}
