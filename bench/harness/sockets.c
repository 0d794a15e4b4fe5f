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

int rd_connect_tcp(uint16_t port, unsigned source)
{
    int descriptor = bound_tcp_socket(source);
    struct sockaddr_in address = loopback(1, port);
    rd_require(connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0, "connect");
    return descriptor;
}

int rd_connect_unix(const char *path)
{
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    rd_require(descriptor >= 0, "socket");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    rd_require(connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0, "connect");
    return descriptor;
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

void rd_send_all(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        rd_require(sent > 0, "send");
        done += (size_t)sent;
    }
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
