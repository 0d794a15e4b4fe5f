/* Just enough of the protocol for connections that librandd would not make. */
#ifndef RD_BENCH_WIRE_H
#define RD_BENCH_WIRE_H

#include "tests/bench/harness/daemon.h"

/* Shakes hands on a connected socket, and returns it. */
int rd_greet(int socket);
void rd_send_endless_request(int socket);

/* Closes sockets, then waits until the daemon has let go of them. */
void rd_hang_up(const rd_daemon *daemon, const int *sockets, unsigned count);

#endif
