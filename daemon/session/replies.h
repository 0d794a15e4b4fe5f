/* The daemon's messages. Each call adds one to the peer's outbox. */
#ifndef RD_DAEMON_SESSION_REPLIES_H
#define RD_DAEMON_SESSION_REPLIES_H

#include "daemon/session/peer.h"
#include "daemon/workers/region.h"

void rd_reply_welcome(rd_peer *peer);
void rd_reply_catalogue(rd_peer *peer, uint64_t id);
void rd_reply_start(rd_peer *peer, uint64_t id, const rd_plan *plan, bool on_gpu);
/* slot is NULL if the payload follows. */
void rd_reply_block(rd_peer *peer, uint64_t id, uint64_t position, size_t bytes,
                    const unsigned *slot);
/* error is NULL when the request is done. */
void rd_reply_end(rd_peer *peer, uint64_t id, const rd_error *error);
/* Takes the region's descriptor. */
void rd_reply_mapping(rd_peer *peer, uint64_t id, const rd_region *region, unsigned slots,
                      size_t slot_bytes);
/* It adds the back end. */
void rd_reply_report(rd_peer *peer, Randd__Report report);
void rd_reply_disconnected(rd_peer *peer, uint64_t id, uint64_t connections);
void rd_reply_stopping(rd_peer *peer, uint32_t deadline_ms);
/* Closes the outbox. */
void rd_reply_fatal(rd_peer *peer, const rd_error *error);

#endif
