/* Blocking sockets, on loopback only. */
#ifndef RD_BENCH_SOCKETS_H
#define RD_BENCH_SOCKETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RD_OTHER_HOST = 2 /* a source that makes a connection another tenant's */
};

/* On a free port of 127.0.0.1. */
int rd_listen_tcp(uint16_t *port);
/* From 127.0.0.source to 127.0.0.1. */
int rd_connect_tcp(uint16_t port, unsigned source);
int rd_connect_unix(const char *path);
/* These give -1 where the above fail the row. */
int rd_try_connect_tcp(uint16_t port, unsigned source);
int rd_try_connect_unix(const char *path);
/* Closes with a reset, which leaves no port in TIME_WAIT. */
void rd_reset(int socket);
/* Two ends of one connection. */
void rd_socket_pair(bool tcp, int ends[2]);

void rd_send_all(int socket, const void *data, size_t bytes);
/* Both give false if the peer closed first. */
bool rd_try_send_all(int socket, const void *data, size_t bytes);
bool rd_try_receive_all(int socket, void *data, size_t bytes);
void rd_receive_all(int socket, void *data, size_t bytes);

#endif
