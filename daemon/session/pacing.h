/* Keeps a connection within its tenant's cap on bytes a second.
 *
 * A request pays for each block beforehand, and its connection pauses until the cap allows that
 * payment. So a tenant's connections are served in the order in which they paid. */
#ifndef RD_DAEMON_SESSION_PACING_H
#define RD_DAEMON_SESSION_PACING_H

#include "daemon/session/peer.h"

/* Pays for bytes only if the cap allows them now. */
bool rd_pay_at_once(const rd_peer *peer, uint64_t bytes);
/* Raises *paid to cover the next block, which holds from least to most bytes. It is UINT64_MAX if
 * there is no cap. Gives AGAIN if the peer must now pause. Errors: LIMIT. */
randd_status rd_pay_for_block(rd_peer *peer, uint64_t *paid, uint64_t least, uint64_t most,
                              rd_error *error);
/* For a request that has ended. */
void rd_repay(rd_peer *peer, uint64_t paid);
bool rd_peer_is_paused(rd_peer *peer);
/* Its tenant's cap may have changed. */
void rd_peer_reconsider_pause(rd_peer *peer);

#endif
