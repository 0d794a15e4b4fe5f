/* One connection to a daemon, and how a subrequest is asked for on it: on the socket or through a
 * mapping, and in pieces if it has arrays. */
#ifndef RD_CLIENT_SOURCES_SERVER_CONNECTION_H
#define RD_CLIENT_SOURCES_SERVER_CONNECTION_H

#include "client/lib/sources/servers.h"
#include "client/lib/sources/source.h"
#include "client/lib/wire/connection.h"

/* When to make a kind of shared memory, which takes time and may be refused. */
typedef struct rd_demand {
    uint64_t bytes; /* that went by the socket for lack of it */
    rd_time refused_until;
} rd_demand;

typedef struct rd_server_connection {
    rd_source source;
    LIST_ENTRY(rd_server_connection) entry;
    const rd_server *server;
    size_t daemon; /* the server's place in the client's list */
    struct rd_daemons *daemons;
    rd_wire wire;
    rd_subrequests waiting; /* for the Welcome, or for their turn */
    rd_time opened_at;
    bool stopping; /* it takes no new subrequests */
    bool one_ring; /* which its fills wait for */
    rd_demand rings, uploads;
} rd_server_connection;

/* Sends the waiting subrequests whose turn it is. */
void rd_server_connection_send(rd_server_connection *connection);

/* These go on with a subrequest whose call has ended. */

/* It has opened a mapping. */
void rd_server_connection_on_mapping(rd_server_connection *connection, rd_subrequest *subrequest,
                                     rd_mapping *mapping);
/* False if the subrequest cannot do without that mapping. */
bool rd_server_connection_on_no_mapping(rd_server_connection *connection, rd_subrequest *subrequest,
                                        const rd_mapping *refused, randd_status status);
/* It was a piece, and not the last. */
void rd_server_connection_on_piece(rd_server_connection *connection, rd_subrequest *subrequest,
                                   const rd_call *call);
/* It was refused with LIMIT. False unless a smaller piece might fit. */
bool rd_server_connection_on_limit(rd_server_connection *connection, rd_subrequest *subrequest,
                                   const rd_call *call);
/* A daemon closes a connection whose frame finds no room. Halves the pieces that were in flight,
 * for another try on a new one. False if none can be halved. */
bool rd_server_connection_on_fatal_limit(rd_server_connection *connection);

#endif
