/* Socket calls that raise no signal and wait only when told to. */
#ifndef RD_CLIENT_WIRE_SOCKET_H
#define RD_CLIENT_WIRE_SOCKET_H

#include "core/error.h"

#include <stdbool.h>
#include <sys/socket.h>

enum {
    RD_RECEIVE_WAIT_MS = 20,
    RD_MAX_DESCRIPTORS = 4
};

/* Descriptors received and not yet claimed, oldest first; -1 for one that did not fit the
 * process's table. */
typedef struct rd_descriptors {
    int list[RD_MAX_DESCRIPTORS];
    size_t count;
} rd_descriptors;

/* Call once a socket is connected. */
randd_status rd_socket_prepare(int fd, bool tcp, rd_error *error);

/* Gives OK, AGAIN or CONNECTION. Bytes for a peer that has gone count as sent, so that what it sent
 * last is still read. */
randd_status rd_socket_send(int fd, const void *data, size_t bytes, size_t *sent, rd_error *error);

/* Waits for up to RD_RECEIVE_WAIT_MS if wait is set. descriptors may be NULL. Gives OK, AGAIN,
 * CONNECTION or PROTOCOL. */
randd_status rd_socket_receive(int fd, struct iovec *parts, size_t part_count, bool wait,
                               rd_descriptors *descriptors, size_t *received, rd_error *error);

/* The oldest, which the caller must close, or -1. */
int rd_descriptors_take(rd_descriptors *descriptors);

#endif
