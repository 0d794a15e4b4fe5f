/* The protocol on one connection to a daemon: what is sent, what is awaited, and its mappings.
 *
 * Messages are queued until rd_wire_flush. Any failure is left in error, after which nothing more
 * is sent or received, and the owner closes the connection. */
#ifndef RD_CLIENT_WIRE_CONNECTION_H
#define RD_CLIENT_WIRE_CONNECTION_H

#include "client/lib/wire/channel.h"
#include "client/lib/wire/piece.h"
#include "client/lib/wire/query.h"
#include "client/lib/wire/replies.h"
#include "core/clock.h"

typedef struct rd_wire {
    rd_wire_channel channel;
    rd_replies replies;
    rd_wire_outbox outbox;
    rd_mappings mappings;
    size_t maps_awaited; /* while this is 0, the kernel closes any descriptor that is sent */
    uint64_t last_id;
    rd_error error;
    rd_error mapping_failure; /* of the latest event */
    const randd_options *options;
    rd_time deadline; /* for the next sign of life; RD_NEVER while nothing is owed */
} rd_wire;

/* A message that one other answers. */
typedef struct rd_wire_question {
    Randd__ClientMessage message;
    uint64_t *id; /* in the message's body; set when it is sent */
    Randd__ServerMessage__KindCase answer;
} rd_wire_question;

/* Starts to connect. wire must not move. */
void rd_wire_open(rd_wire *wire, const rd_address *address, rd_tls *tls,
                  const randd_options *options);
/* inherited is as for rd_wire_channel_close. */
void rd_wire_close(rd_wire *wire, bool inherited);
/* Only the first failure is kept. */
void rd_wire_fail(rd_wire *wire, randd_status status, const char *message);

static inline bool rd_wire_failed(const rd_wire *wire)
{
    return wire->error.status != RANDD_OK;
}

/* Sends what the socket takes, and keeps the socket in the epoll set, if that is not -1. */
void rd_wire_flush(rd_wire *wire, int epoll_fd);
/* Connects further or receives once, waiting as rd_socket_receive does. True if bytes came. */
bool rd_wire_receive(rd_wire *wire, bool wait);
/* Gives Stopping, Welcome and the events of calls that have an owner. False when there is none. A
 * mapping that cannot be opened ends its call as if it had been refused. */
bool rd_wire_next_event(rd_wire *wire, rd_event *event);

short rd_wire_poll_events(const rd_wire *wire);
/* Whether rd_wire_receive is due even though the socket shows nothing. */
bool rd_wire_needs_no_poll(const rd_wire *wire);
/* Whether a rd_wire_receive that waits can take the place of poll. */
bool rd_wire_can_block(const rd_wire *wire);
/* When to look again at the latest. */
rd_time rd_wire_wake_time(rd_wire *wire, rd_time now);
/* Fails the connection if it is past its deadline. */
void rd_wire_expire(rd_wire *wire, rd_time now);

/* Whether the Welcome, which must have come, names this feature. */
bool rd_wire_has_feature(const rd_wire *wire, const char *feature);
/* Whether a new call should wait: for the Welcome, or for an earlier call to end. */
bool rd_wire_is_full(const rd_wire *wire);

/* The most that the slices of a piece of this query should take. */
size_t rd_wire_piece_room(const rd_wire *wire, const rd_query *query);

/* These send a call whose events go to owner, and set *sent to it. Errors: LIMIT, NO_MEMORY.
 * A request takes its owner, positions, window (allowed) and mapping from call. If the query has
 * arrays, sliced is its plan. */
randd_status rd_wire_request(rd_wire *wire, const rd_query *query, const rd_plan *sliced,
                             rd_call call, rd_call **sent, rd_error *error);
randd_status rd_wire_ask(rd_wire *wire, void *owner, const rd_wire_question *question,
                         rd_call **sent, rd_error *error);
/* Asks for a ring whose slots hold at least bytes, or for bytes on gpu if that is not NULL. */
randd_status rd_wire_map(rd_wire *wire, void *owner, const rd_gpu *gpu, size_t bytes,
                         rd_call **sent, rd_error *error);
randd_status rd_wire_map_upload(rd_wire *wire, void *owner, rd_call **sent, rd_error *error);

#endif
