/* What a connection makes the kernel and the daemon hold when its client does not read.
 *
 * Its send buffer is small, except while more is needed and its tenant's share of
 * max-socket-memory allows a large one. Times are in milliseconds. */
#ifndef RD_DAEMON_IO_BUFFERS_H
#define RD_DAEMON_IO_BUFFERS_H

#include "daemon/io/channel.h"

typedef struct rd_buffers {
    int large_size;   /* to ask the kernel for */
    uint64_t large;   /* what its tenant is charged for that; 0: the buffer is small */
    uint64_t backlog; /* and for unread replies and input */
    uint64_t used_at, received;
} rd_buffers;

/* size is the socket-buffer setting, or 0. */
void rd_buffers_init(rd_buffers *buffers, const rd_channel *channel, int size);
/* Call it after each write. True if the buffer has grown. */
bool rd_buffers_grow(rd_buffers *buffers, const rd_channel *channel, rd_tenant *tenant,
                     size_t written, uint64_t now);
/* Call it now and then while the buffer is large. */
void rd_buffers_shrink(rd_buffers *buffers, const rd_channel *channel, rd_tenant *tenant,
                       uint64_t now);

/* Charges a stalled client for its unsent replies, and for its input that waits behind them.
 * Errors: LIMIT. */
randd_status rd_buffers_charge_backlog(rd_buffers *buffers, const rd_channel *channel,
                                       rd_tenant *tenant, size_t reply_bytes, rd_error *error);
void rd_buffers_refund_backlog(rd_buffers *buffers, rd_tenant *tenant);

/* Call it just before the socket is closed. */
void rd_buffers_release(rd_buffers *buffers, const rd_channel *channel, rd_tenant *tenant,
                        const rd_session_host *host);

#endif
