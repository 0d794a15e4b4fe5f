/* The ceiling of a socket: a thread for each connection that writes bytes which are already there.
 * Its variants are write sizes and socket buffer sizes. */
#ifndef RD_BENCH_BARE_SOCKET_H
#define RD_BENCH_BARE_SOCKET_H

#include "bench/harness/calls.h"

typedef struct rd_bare_socket rd_bare_socket;

rd_bare_socket *rd_bare_socket_open(bool tcp, unsigned clients);
void rd_bare_socket_close(rd_bare_socket *bare);

/* The counterpart of rd_readers. Each connection gets bytes of its own, which are in no cache. */
rd_side rd_bare_readers(rd_bare_socket *bare);
/* The counterpart of separate requests, for calls whose bytes and statistic are set. */
rd_side rd_bare_requests(rd_bare_socket *bare, rd_calls *calls);

#endif
