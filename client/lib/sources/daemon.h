/* The listed daemons as sources: each connection to one is a source. */
#ifndef RD_CLIENT_SOURCES_DAEMON_H
#define RD_CLIENT_SOURCES_DAEMON_H

#include "client/lib/sources/server_connection.h"

typedef struct rd_daemons {
    const randd_options *options;
    rd_tls *tls;
    rd_servers *servers;
    rd_failover failover;
    bool one_ring; /* for each connection, which its fills wait for: a client may have many */
    LIST_HEAD(, rd_server_connection) connections;
} rd_daemons;

/* The connection that takes this daemon's new subrequests. NULL when out of memory. */
rd_source *rd_daemons_connect(rd_daemons *daemons, size_t daemon);
/* Fails the connections to a daemon that is known to be lost. */
void rd_daemons_fail(rd_daemons *daemons, size_t daemon, const rd_error *cause);
/* No subrequest may be on a connection. inherited is as for rd_wire_channel_close. */
void rd_daemons_disconnect(rd_daemons *daemons, bool inherited);
/* Sends what can be sent, as rd_wire_flush does. Closes the connections that have failed or
 * drained, and returns whether there were any. */
bool rd_daemons_service(rd_daemons *daemons, int epoll_fd);
/* Receives once, as rd_wire_receive does, and acts on what came. It closes no connection. */
bool rd_server_connection_receive(rd_server_connection *connection, bool wait);

#endif
