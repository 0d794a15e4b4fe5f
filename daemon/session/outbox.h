/* What is waiting to be sent, in order: frames, with payloads and a descriptor among them. */
#ifndef RD_DAEMON_SESSION_OUTBOX_H
#define RD_DAEMON_SESSION_OUTBOX_H

#include "proto/frame.h"

#include <sys/queue.h>
#include <sys/uio.h>

enum {
    RD_OUTPUT_PARTS = 8
};

typedef struct rd_output {
    struct iovec parts[RD_OUTPUT_PARTS];
    size_t count;
    int descriptor; /* to go with the first byte, or -1 */
} rd_output;

/* Bytes that are sent from where they lie. Its owner sets the first two fields. */
typedef struct rd_payload {
    void *data; /* while this is NULL, sending stops here */
    size_t bytes;
    STAILQ_ENTRY(rd_payload) entry;
    uint64_t after;    /* it follows this many bytes of frames */
    uint64_t write_ns; /* how long it took to send */
} rd_payload;

typedef enum rd_outbox_state {
    RD_OUTBOX_OPEN,
    RD_OUTBOX_CLOSED, /* it ignores new frames, and sends those that it has */
    RD_OUTBOX_BROKEN  /* it sends nothing more */
} rd_outbox_state;

typedef struct rd_period {
    uint64_t from, until;
} rd_period;

typedef struct rd_outbox {
    uint64_t (*now)(void);
    rd_outbox_state state;
    int descriptor; /* or -1 */
    rd_buffer frames;
    uint64_t frames_sent; /* bytes */
    STAILQ_HEAD(, rd_payload) payloads;
    size_t payload_sent; /* bytes of the first */
    uint64_t descriptor_after;
    uint64_t payload_began; /* when the first payload became the first */
    /* The latest periods with payloads to write. The first job of a batch starts a new one before
     * the others are counted. */
    rd_period writing, wrote;
} rd_outbox;

void rd_outbox_init(rd_outbox *outbox, uint64_t (*now)(void));
/* Moves it on to this state, but never back. */
void rd_outbox_shut(rd_outbox *outbox, rd_outbox_state state);
/* Frees its frames and descriptor. Pop its payloads first. */
void rd_outbox_release(rd_outbox *outbox);

/* Adds bytes for the caller to write. NULL unless it is open; lack of memory breaks it. */
uint8_t *rd_outbox_extend(rd_outbox *outbox, size_t bytes);
void rd_outbox_add(rd_outbox *outbox, const Randd__ServerMessage *message);
void rd_outbox_add_payload(rd_outbox *outbox, rd_payload *payload);
/* Takes the descriptor, to go with the next frame. */
void rd_outbox_add_descriptor(rd_outbox *outbox, int descriptor);

bool rd_outbox_is_empty(const rd_outbox *outbox);
/* Whether it is open and has room for the replies to another frame. */
bool rd_outbox_has_room(const rd_outbox *outbox);
bool rd_outbox_can_send(const rd_outbox *outbox);
/* False when there is nothing to send yet. */
bool rd_outbox_output(const rd_outbox *outbox, rd_output *output);
/* Drops bytes that were sent, up to the end of one payload, and subtracts them from *bytes.
 * Returns that payload, or NULL if none was finished. */
rd_payload *rd_outbox_consume(rd_outbox *outbox, size_t *bytes);
/* Removes the first payload, sent or not. NULL if there is none. */
rd_payload *rd_outbox_pop(rd_outbox *outbox);

#endif
