/* Just enough of the protocol for connections that librandd would not make. */
#ifndef RD_BENCH_WIRE_H
#define RD_BENCH_WIRE_H

#include "bench/harness/daemon.h"

/* Shakes hands on a connected socket, and returns it. */
int rd_handshake(int socket);
void rd_send_endless_request(int socket);

/* Closes sockets, then waits until the daemon has closed its ends. */
void rd_disconnect(const rd_daemon *daemon, const int *sockets, unsigned count);

#endif
