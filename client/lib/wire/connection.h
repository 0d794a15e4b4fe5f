/* One connection to a daemon: what is sent on it, what is awaited, and its mappings.
 *
 * Messages are queued until rd_wire_connection_flush. Any failure is left in error, after which
 * nothing more is sent or received, and the owner frees the connection. */
#ifndef RD_CLIENT_WIRE_CONNECTION_H
#define RD_CLIENT_WIRE_CONNECTION_H

#include "client/lib/common/clock.h"
#include "client/lib/wire/channel.h"
#include "client/lib/wire/mapping.h"
#include "client/lib/wire/query.h"

typedef struct rd_wire_connection {
    rd_wire_channel channel;
    rd_replies replies;
    rd_buffer output;
    rd_error error;
    uint64_t last_id;
    rd_call *spare_call; /* so that one request after another allocates nothing */
    LIST_HEAD(, rd_wire_mapping) mappings;

    const Randd__Welcome *welcome; /* NULL until it has come */
    rd_arena welcome_arena;

    uint32_t connect_timeout_ms, silence_timeout_ms;
    rd_time deadline; /* for the next sign of life; RD_NEVER while nothing is owed */
} rd_wire_connection;

/* Starts to connect. The connection must not move. */
void rd_wire_connection_open(rd_wire_connection *connection, const rd_address *address, rd_tls *tls,
                             const randd_options *options);
/* No call may still have a leg. inherited is as for rd_wire_channel_close. */
void rd_wire_connection_close(rd_wire_connection *connection, bool inherited);

static inline bool rd_wire_connection_failed(const rd_wire_connection *connection)
{
    return connection->error.status != RANDD_OK;
}

/* ---- Input and output ---- */

void rd_wire_connection_flush(rd_wire_connection *connection);
/* Connects further or receives once, waiting as rd_socket_receive does. Returns whether bytes came.
 */
bool rd_wire_connection_receive(rd_wire_connection *connection, bool wait);
/* False when there is none. A call that the event ends is then the caller's to free. */
bool rd_wire_connection_next_event(rd_wire_connection *connection, rd_event *event);

short rd_wire_connection_poll_events(const rd_wire_connection *connection);
/* Whether rd_wire_connection_receive is due even though the socket shows nothing. */
bool rd_wire_connection_needs_no_poll(const rd_wire_connection *connection);
/* When to look again at the latest. */
rd_time rd_wire_connection_wake_time(rd_wire_connection *connection, rd_time now);
/* Fails the connection if it is past its deadline. */
void rd_wire_connection_expire(rd_wire_connection *connection, rd_time now);

/* ---- Calls. Those that make one return NULL when out of memory. ---- */

/* Whether a new call should wait for an earlier one to end. */
bool rd_wire_connection_is_full(const rd_wire_connection *connection);

/* Some of a query's values, and how they are to come. */
typedef struct rd_wire_order {
    uint64_t first, end;
    uint64_t window;          /* 0: none */
    rd_wire_mapping *mapping; /* NULL: on the socket */
} rd_wire_order;

/* Errors: LIMIT, NO_MEMORY. */
randd_status rd_wire_connection_request(rd_wire_connection *connection, const rd_query *query,
                                        const rd_wire_order *order, rd_call **call,
                                        rd_error *error);
rd_call *rd_wire_connection_describe(rd_wire_connection *connection);
/* Asks for a ring whose slots hold at least bytes, or for bytes on gpu if that is not NULL. */
rd_call *rd_wire_connection_map(rd_wire_connection *connection, const rd_gpu *gpu, size_t bytes);
void rd_wire_connection_credit(rd_wire_connection *connection, rd_call *call, uint64_t bytes);
/* Takes the call from its leg. It stays until the server has ended it. */
void rd_wire_connection_cancel(rd_wire_connection *connection, rd_call *call);
void rd_wire_connection_free_call(rd_wire_connection *connection, rd_call *call);

/* ---- Mappings ---- */

/* The best idle one, as for rd_wire_connection_map, or NULL. */
rd_wire_mapping *rd_wire_connection_idle_mapping(rd_wire_connection *connection, const rd_gpu *gpu,
                                                 size_t bytes);
size_t rd_wire_connection_count_rings(const rd_wire_connection *connection);
/* Unmaps all but keep of the idle mappings. Returns whether any went. */
bool rd_wire_connection_trim(rd_wire_connection *connection, size_t keep);
/* Gives one back to the daemon. */
void rd_wire_connection_unmap(rd_wire_mapping *mapping);

/* These two work after the mapping's connection has gone, too. */
void rd_wire_mapping_release_slot(rd_wire_mapping *mapping, uint32_t slot);
void rd_wire_mapping_drop_user(rd_wire_mapping *mapping);

#endif
