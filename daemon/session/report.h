/* What an operator can see and do. */
#ifndef RD_DAEMON_SESSION_REPORT_H
#define RD_DAEMON_SESSION_REPORT_H

#include "daemon/session/peer.h"

/* Answers an Inspect. */
void rd_report(rd_peer *peer, uint64_t id);
/* Answers a Disconnect, unless it is refused. Errors: DENIED, UNKNOWN_NAME. */
randd_status rd_disconnect(rd_peer *peer, uint64_t id, const char *name, rd_error *error);

#endif
