#include "bench/harness/sockets.h"

#include "bench/harness/failure.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_in loopback(unsigned host, uint16_t port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(port),
                                .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
}

/* A connection that is accepted inherits the listener's TCP_NODELAY. */
static int bound_tcp_socket(unsigned host)
{
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    rd_require(descriptor >= 0, "socket");
    const int on = 1;
    rd_require(setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "setsockopt");
    struct sockaddr_in address = loopback(host, 0);
    rd_require(bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0, "bind");
    return descriptor;
}

int rd_listen_tcp(uint16_t *port)
{
    int listener = bound_tcp_socket(1);
    struct sockaddr_in address = {0};
    socklen_t length = sizeof address;
    rd_require(listen(listener, 1) == 0, "listen");
    rd_require(getsockname(listener, (struct sockaddr *)&address, &length) == 0, "getsockname");
    *port = ntohs(address.sin_port);
    return listener;
}

static int connected(int descriptor, const void *address, socklen_t length)
{
    if (connect(descriptor, address, length) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

int rd_try_connect_tcp(uint16_t port, unsigned source)
{
    struct sockaddr_in address = loopback(1, port);
    return connected(bound_tcp_socket(source), &address, sizeof address);
}

int rd_try_connect_unix(const char *path)
{
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    rd_require(descriptor >= 0, "socket");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return connected(descriptor, &address, sizeof address);
}

int rd_connect_tcp(uint16_t port, unsigned source)
{
    int descriptor = rd_try_connect_tcp(port, source);
    rd_require(descriptor >= 0, "connect");
    return descriptor;
}

int rd_connect_unix(const char *path)
{
    int descriptor = rd_try_connect_unix(path);
    rd_require(descriptor >= 0, "connect");
    return descriptor;
}

void rd_reset(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(socket);
}

void rd_socket_pair(bool tcp, int ends[2])
{
    if (!tcp) {
        rd_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "socketpair");
        return;
    }
    uint16_t port = 0;
    int listener = rd_listen_tcp(&port);
    ends[0] = rd_connect_tcp(port, 1);
    ends[1] = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    rd_require(ends[1] >= 0, "accept");
    close(listener);
}

bool rd_try_send_all(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

void rd_send_all(int socket, const void *data, size_t bytes)
{
    rd_require(rd_try_send_all(socket, data, bytes), "send");
}

bool rd_try_receive_all(int socket, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t received = recv(socket, (char *)data + done, bytes - done, MSG_WAITALL);
        if (received <= 0)
            return false;
        done += (size_t)received;
    }
    return true;
}

void rd_receive_all(int socket, void *data, size_t bytes)
{
    if (!rd_try_receive_all(socket, data, bytes))
        rd_fail_row("a connection closed early");
}
