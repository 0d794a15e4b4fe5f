/* The messages that a connection has yet to send. */
#ifndef RD_CLIENT_WIRE_OUTBOX_H
#define RD_CLIENT_WIRE_OUTBOX_H

#include "core/error.h"
#include "proto/frame.h"

typedef struct rd_wire_outbox {
    rd_buffer frames;
    rd_error *error; /* the connection's, which fails if a message cannot be queued */
} rd_wire_outbox;

/* A ClientMessage that holds body. */
#define RD_MESSAGE(KIND, field, body)                                                             \
    (&(Randd__ClientMessage){.base = PROTOBUF_C_MESSAGE_INIT(&randd__client_message__descriptor), \
                             .kind_case = RANDD__CLIENT_MESSAGE__KIND_##KIND,                     \
                             .field = (body)})

static inline void rd_wire_queue(rd_wire_outbox *outbox, const Randd__ClientMessage *message)
{
    if (outbox->error->status == RANDD_OK && !rd_frame_append(&outbox->frames, &message->base))
        rd_error_set(outbox->error, RANDD_ERR_NO_MEMORY, "out of memory");
}

#endif
