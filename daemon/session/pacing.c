#include "daemon/session/pacing.h"

#include "core/clock.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    BLOCKS_A_SECOND = 20,
    MAX_PAYMENT_BYTES = 2 << 20, /* or a request would wait for more than its next block */
    MAX_PAUSE_S = 20 /* by default, a client gives up on a daemon that is silent for 30 */
};

bool rd_pay_at_once(const rd_peer *peer, uint64_t bytes)
{
    if (atomic_load(&peer->tenant->rate) == 0)
        return true;
    uint64_t now = peer->host->now();
    if (rd_tenant_quote(peer->tenant, bytes, now) > now)
        return false;
    rd_tenant_pay(peer->tenant, bytes, now);
    return true;
}

randd_status rd_pay_for_block(rd_peer *peer, uint64_t *paid, uint64_t least, uint64_t most,
                              rd_error *error)
{
    rd_tenant *tenant = peer->tenant;
    uint64_t rate = atomic_load(&tenant->rate);
    if (rate == 0 || *paid == UINT64_MAX)
        *paid = rate ? 0 : UINT64_MAX;
    if (*paid >= least)
        return RANDD_OK;
    /* However many requests there are, each gets a block about every second. */
    uint64_t requests = atomic_load(&tenant->requests), now = peer->host->now();
    uint64_t fair = MIN(rate / MAX(requests, BLOCKS_A_SECOND), MAX_PAYMENT_BYTES);
    uint64_t bytes = MAX(least, MIN(fair, most)) - *paid;
    if (least > fair && rd_tenant_quote(tenant, bytes, now) > now + MAX_PAUSE_S * RD_SECOND) {
        rd_metrics_count(RD_LIMIT_RATE);
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "%" PRIu64
                       " bytes in one piece would have to wait over %d s at your %" PRIu64
                       " bytes a second (tenant-rate)",
                       least, MAX_PAUSE_S, rate);
    }
    *paid += bytes;
    peer->paused_until = rd_tenant_pay(tenant, bytes, now);
    return rd_peer_is_paused(peer) ? RANDD_AGAIN : RANDD_OK;
}

void rd_repay(rd_peer *peer, uint64_t paid)
{
    if (paid == 0 || paid == UINT64_MAX)
        return;
    rd_tenant_repay(peer->tenant, paid);
    rd_peer_reconsider_pause(peer);
}

bool rd_peer_is_paused(rd_peer *peer)
{
    if (peer->paused_until != 0 && peer->paused_until <= peer->host->now())
        peer->paused_until = 0;
    return peer->paused_until != 0;
}

void rd_peer_reconsider_pause(rd_peer *peer)
{
    uint64_t allowed = rd_tenant_quote(peer->tenant, 0, peer->host->now());
    peer->paused_until = MIN(peer->paused_until, allowed);
}
