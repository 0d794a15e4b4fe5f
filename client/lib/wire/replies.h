/* Turns a server's bytes into events, and checks each against what was asked. It does no I/O. */
#ifndef RD_CLIENT_WIRE_REPLIES_H
#define RD_CLIENT_WIRE_REPLIES_H

#include "core/error.h"
#include "proto/arena.h"
#include "proto/frame.h"

#include <stdalign.h>
#include <sys/queue.h>
#include <sys/uio.h>

#define RD_UNLIMITED UINT64_MAX

enum {
    RD_MAX_SLOTS = 64,
    RD_MAX_PAYLOAD_BYTES = 64 << 20,
    RD_MAX_NAME_BYTES = 32 /* of a dtype or a back end */
};

typedef struct rd_slots {
    uint32_t count;
    uint64_t bytes; /* of each */
    uint64_t held;  /* a bit for each that is the client's */
} rd_slots;

typedef enum rd_call_kind {
    RD_CALL_REQUEST,
    RD_CALL_MAP,
    RD_CALL_DESCRIBE
} rd_call_kind;

/* A message that the server has yet to answer in full. */
typedef struct rd_call {
    TAILQ_ENTRY(rd_call) entry;
    uint64_t id;
    rd_call_kind kind;
    uint64_t next, end; /* the positions still to come */
    uint64_t allowed;   /* window and credits, or RD_UNLIMITED */
    uint64_t received;  /* bytes */
    size_t value_bytes; /* 0 until Start */
    rd_slots *slots;    /* NULL: on the socket */
    bool cancelled;

    /* Not the parser's concern. */
    struct rd_leg *leg;
    struct rd_wire_mapping *mapping;
} rd_call;

typedef enum rd_event_kind {
    RD_EVENT_WELCOME,
    RD_EVENT_STOPPING,
    RD_EVENT_START,
    RD_EVENT_PAYLOAD, /* a block's bytes come next: set sink, or they are dropped */
    RD_EVENT_BLOCK,   /* all of it is there */
    /* These three end their call, which has left the list. */
    RD_EVENT_END,
    RD_EVENT_MAPPING,
    RD_EVENT_CATALOGUE
} rd_event_kind;

typedef struct rd_event {
    rd_event_kind kind;
    rd_call *call;
    const Randd__ServerMessage *message; /* until the next event; none for PAYLOAD and BLOCK */
    uint64_t position, count;            /* of a block */
    size_t bytes;
    uint32_t slot;
    rd_error *failure; /* of an END; NULL when done or cancelled */
} rd_event;

typedef struct rd_replies {
    TAILQ_HEAD(, rd_call) calls; /* the caller adds them, and owns them */
    size_t call_count;
    bool welcomed;
    uint64_t max_payload_bytes;
    rd_buffer input;

    rd_event arriving; /* the block whose payload is being read, if its call is set */
    size_t missing;    /* bytes of it */
    unsigned char *sink;

    rd_error failure;
    rd_arena arena;
    alignas(max_align_t) unsigned char storage[1024];
} rd_replies;

void rd_replies_init(rd_replies *replies);
void rd_replies_release(rd_replies *replies);
void rd_replies_expect(rd_replies *replies, rd_call *call);

/* Where the next bytes belong, once rd_replies_next has said AGAIN. A payload goes straight to its
 * sink. Returns the number of parts, or 0 when out of memory. */
size_t rd_replies_space(rd_replies *replies, struct iovec parts[2]);
void rd_replies_received(rd_replies *replies, size_t bytes);

/* Gives OK, AGAIN (more bytes are needed), or an error that ends the connection: PROTOCOL,
 * NO_MEMORY or the server's own. */
randd_status rd_replies_next(rd_replies *replies, rd_event *event, rd_error *error);

/* Whether the server can go on with the call without hearing from the client. */
bool rd_call_is_owed(const rd_call *call);

#endif
