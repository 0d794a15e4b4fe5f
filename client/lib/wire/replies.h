/* Turns a server's bytes into events, checks each against what was asked, and queues the Credit and
 * Cancel that pace them. It does no I/O. */
#ifndef RD_CLIENT_WIRE_REPLIES_H
#define RD_CLIENT_WIRE_REPLIES_H

#include "client/lib/wire/mapping.h"
#include "proto/arena.h"

#include <stdalign.h>
#include <sys/uio.h>

enum {
    RD_WINDOW_BYTES = 8 << 20,
    RD_MAX_NAME_BYTES = 32 /* of a dtype or a back end */
};

typedef enum rd_call_kind {
    RD_CALL_REQUEST,
    RD_CALL_MAP,
    RD_CALL_QUESTION /* which one message answers */
} rd_call_kind;

/* A message that the server has yet to answer in full. */
typedef struct rd_call {
    TAILQ_ENTRY(rd_call) entry;
    uint64_t id;
    rd_call_kind kind;
    void *owner;         /* who its events are for; NULL once it is cancelled */
    rd_mapping *mapping; /* NULL: on the socket */
    rd_mapping *upload;  /* that has its slices, until the server has read them */
    uint32_t upload_slot;
    size_t slice_bytes;
    uint64_t next, end;            /* the positions still to come */
    uint64_t allowed;              /* bytes: the window and the credits sent; 0: unlimited */
    uint64_t received, uncredited; /* bytes */
    size_t value_bytes;            /* 0 until Start */
    Randd__ServerMessage__KindCase answer; /* that a question awaits */
} rd_call;

typedef enum rd_event_kind {
    RD_EVENT_WELCOME,
    RD_EVENT_STOPPING,
    RD_EVENT_START,
    RD_EVENT_PAYLOAD, /* a block's bytes come next: see rd_replies_direct */
    RD_EVENT_BLOCK,   /* all of it is there */
    /* These three end their call, which stays readable until the next event. */
    RD_EVENT_END,
    RD_EVENT_MAPPING,
    RD_EVENT_ANSWER
} rd_event_kind;

typedef struct rd_event {
    rd_event_kind kind;
    rd_call *call;
    const Randd__ServerMessage *message; /* until the next event; not for BLOCK */
    randd_block block;
    uint32_t slot;
    rd_error *failure; /* of an END; NULL when done or cancelled */
} rd_event;

typedef struct rd_replies {
    rd_wire_outbox *outbox;
    TAILQ_HEAD(, rd_call) calls;
    size_t call_count;
    rd_call *ended;                /* the call that the latest event ended */
    rd_call *spare;                /* so that one request after another allocates nothing */
    const Randd__Welcome *welcome; /* NULL until it has come */
    rd_buffer input;

    rd_event arriving; /* the block whose payload is being read, if its call is set */
    size_t missing;    /* bytes of it */
    unsigned char *destination;

    rd_error failure;
    rd_arena arena, welcome_arena;
    alignas(max_align_t) unsigned char storage[1024];
} rd_replies;

void rd_replies_init(rd_replies *replies, rd_wire_outbox *outbox);
void rd_replies_release(rd_replies *replies);

/* Awaits the answer to a call that is being sent. *sent becomes its copy. Errors: NO_MEMORY. */
randd_status rd_replies_expect(rd_replies *replies, rd_call call, rd_call **sent, rd_error *error);
/* The call stays, with no owner, until the server has ended it. */
void rd_replies_cancel(rd_replies *replies, rd_call *call);
/* Reopens the call's window by what its owner has consumed. */
void rd_replies_consume(rd_replies *replies, rd_call *call, size_t bytes);
/* Whether the server can go on with this call, or with any, without hearing from the client. */
bool rd_call_is_owed(const rd_call *call);
bool rd_replies_are_owed(const rd_replies *replies);

/* Where the next bytes belong, once rd_replies_next has said AGAIN. A payload goes straight to its
 * destination. Returns the number of parts, or 0 when out of memory. */
size_t rd_replies_space(rd_replies *replies, struct iovec parts[2]);
void rd_replies_received(rd_replies *replies, size_t bytes);

/* Gives OK, AGAIN (more bytes are needed), or an error that ends the connection: PROTOCOL,
 * NO_MEMORY or the server's own. */
randd_status rd_replies_next(rd_replies *replies, rd_event *event, rd_error *error);
/* Says where the bytes of a PAYLOAD event go. Without it they are dropped. */
void rd_replies_direct(rd_replies *replies, void *destination);

#endif
