#include "daemon/io/buffers.h"

#include "core/clock.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>

enum {
    SMALL_SIZE = 32 << 10,
    UNIX_SIZE = 1 << 20,      /* the kernel lowers it to wmem_max */
    TCP_SIZE = 256 << 10,     /* of unsent bytes: TCP sizes the rest of its buffer by itself */
    CROWDED_SIZE = 192 << 10, /* so that the second half of a tenant's share goes further */
    UNUSED_MS = 250,
    FREE_BACKLOG_BYTES = 16 << 10,
    /* TCP grows its receive buffer only for a client that has sent more than this. */
    FIRST_RECEIVE_BYTES = 128 << 10
};

/* Failure is ignored: any size works. Gives the most that the kernel will then hold, which is twice
 * what it was asked for. */
static uint64_t set_size(const rd_channel *channel, int size)
{
    int most = 2 * MIN(size, INT_MAX / 2);
    socklen_t length = sizeof most;
    if (channel->is_unix) {
        (void)setsockopt(channel->socket, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
        (void)getsockopt(channel->socket, SOL_SOCKET, SO_SNDBUF, &most, &length);
    } else {
        (void)setsockopt(channel->socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &size, sizeof size);
    }
    return (uint64_t)most;
}

static int queued_bytes(const rd_channel *channel, unsigned long direction)
{
    int bytes = 0;
    return ioctl(channel->socket, direction, &bytes) == 0 ? bytes : 0;
}

void rd_buffers_init(rd_buffers *buffers, const rd_channel *channel, int size)
{
    *buffers = (rd_buffers){.large_size = !channel->is_unix ? TCP_SIZE : size ? size : UNIX_SIZE};
    if (size && !channel->is_unix)
        (void)setsockopt(channel->socket, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    set_size(channel, MIN(buffers->large_size, SMALL_SIZE));
}

bool rd_buffers_grow(rd_buffers *buffers, const rd_channel *channel, rd_tenant *tenant,
                     size_t written, uint64_t now)
{
    if ((channel->writable && written <= SMALL_SIZE) || buffers->large_size <= SMALL_SIZE ||
        !tenant)
        return false;
    buffers->used_at = now;
    if (buffers->large)
        return false;
    int size = rd_tenant_holds_half(tenant, RD_BUDGET_SOCKETS)
                   ? MIN(buffers->large_size, CROWDED_SIZE)
                   : buffers->large_size;
    /* The kernel may give much less than it is asked for. */
    uint64_t deposit = 2 * (uint64_t)MIN(size, UNIX_SIZE);
    if (rd_tenant_charge(tenant, RD_BUDGET_SOCKETS, deposit, NULL, NULL) != RANDD_OK)
        return false;
    buffers->large = set_size(channel, size);
    rd_tenant_overdraw(tenant, RD_BUDGET_SOCKETS, buffers->large);
    rd_tenant_refund(tenant, RD_BUDGET_SOCKETS, deposit);
    return true;
}

void rd_buffers_shrink(rd_buffers *buffers, const rd_channel *channel, rd_tenant *tenant,
                       uint64_t now)
{
    if (!buffers->large || now - buffers->used_at < UNUSED_MS)
        return;
    buffers->used_at = now;
    if (queued_bytes(channel, SIOCOUTQ) > SMALL_SIZE)
        return;
    set_size(channel, SMALL_SIZE);
    rd_tenant_refund(tenant, RD_BUDGET_SOCKETS, buffers->large);
    buffers->large = 0;
}

randd_status rd_buffers_charge_backlog(rd_buffers *buffers, const rd_channel *channel,
                                       rd_tenant *tenant, size_t reply_bytes, rd_error *error)
{
    /* What waits in a Unix socket is its sender's. */
    uint64_t bytes = reply_bytes;
    if (!channel->is_unix && buffers->received > FIRST_RECEIVE_BYTES)
        bytes += (uint64_t)queued_bytes(channel, SIOCINQ);
    if (bytes <= MAX(buffers->backlog, FREE_BACKLOG_BYTES))
        return RANDD_OK;
    if (rd_tenant_charge(tenant, RD_BUDGET_HOST, bytes - buffers->backlog,
                         "replies that the client is not reading", error) != RANDD_OK)
        return error->status;
    buffers->backlog = bytes;
    return RANDD_OK;
}

void rd_buffers_refund_backlog(rd_buffers *buffers, rd_tenant *tenant)
{
    rd_tenant_refund(tenant, RD_BUDGET_HOST, buffers->backlog);
    buffers->backlog = 0;
}

void rd_buffers_release(rd_buffers *buffers, const rd_channel *channel, rd_tenant *tenant,
                        const rd_session_host *host)
{
    rd_buffers_refund_backlog(buffers, tenant);
    if (!buffers->large)
        return;
    /* A Unix client that keeps its end keeps what it has not read. Nothing will say when it lets
     * go. */
    rd_loan loan = {.tenant = tenant, .budget = RD_BUDGET_SOCKETS, .bytes = buffers->large};
    struct pollfd hung_up = {.fd = channel->socket};
    if (channel->is_unix && queued_bytes(channel, SIOCOUTQ) > SMALL_SIZE &&
        poll(&hung_up, 1, 0) == 0)
        loan.until = host->now() + host->limits.stall_ms * RD_MILLISECOND;
    rd_loans_add(host->loans, &loan);
    buffers->large = 0;
}
