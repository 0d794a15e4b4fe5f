/* A byte stream to one daemon: Unix, TCP or TLS. Only the look-up of a host name blocks. */
#ifndef RD_CLIENT_WIRE_CHANNEL_H
#define RD_CLIENT_WIRE_CHANNEL_H

#include "client/lib/wire/socket.h"
#include "client/lib/wire/tls.h"
#include "proto/address.h"

typedef enum rd_wire_channel_phase {
    RD_WIRE_CHANNEL_IDLE, /* no socket: a Unix listener's backlog is full, so advance again soon */
    RD_WIRE_CHANNEL_DIALING,
    RD_WIRE_CHANNEL_SECURING,
    RD_WIRE_CHANNEL_OPEN
} rd_wire_channel_phase;

typedef struct rd_wire_channel {
    rd_wire_channel_phase phase;
    int fd;
    const rd_address *address;
    struct addrinfo *resolved;
    const struct addrinfo *untried; /* the rest of resolved */
    rd_tls *tls;
    rd_tls_session session;
    rd_descriptors descriptors;
    int epoll_fd; /* in which fd is registered, or -1 */
    short epoll_events;
} rd_wire_channel;

void rd_wire_channel_init(rd_wire_channel *channel, const rd_address *address, rd_tls *tls);
/* inherited: the socket is the parent process's, and must go on working for it. */
void rd_wire_channel_close(rd_wire_channel *channel, bool inherited);

/* Takes the next steps towards OPEN: call it first, and then whenever fd is ready. Gives OK, AGAIN,
 * CONNECTION or TLS. */
randd_status rd_wire_channel_advance(rd_wire_channel *channel, rd_error *error);
/* Abandons the address that is being dialled. False if the host has no other. */
bool rd_wire_channel_skip(rd_wire_channel *channel);

/* As the calls of socket.h. TLS never waits. */
randd_status rd_wire_channel_send(rd_wire_channel *channel, const void *data, size_t bytes,
                                  size_t *sent, rd_error *error);
randd_status rd_wire_channel_receive(rd_wire_channel *channel, struct iovec *parts,
                                     size_t part_count, bool wait, bool keep_descriptors,
                                     size_t *received, rd_error *error);

/* What to poll fd for. */
short rd_wire_channel_events(const rd_wire_channel *channel, bool has_output);
/* Keeps fd in an epoll set until it is closed. Errors: SYSTEM. */
randd_status rd_wire_channel_watch(rd_wire_channel *channel, int epoll_fd, short events,
                                   rd_error *error);

#endif
