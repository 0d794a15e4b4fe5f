/* Turns a client's frame into a message that refers to nothing else, with a request's plan made. */
#ifndef RD_DAEMON_SESSION_DECODE_H
#define RD_DAEMON_SESSION_DECODE_H

#include "daemon/backend/cuda/gpu.h"
#include "daemon/session/spec.h"
#include "proto/arena.h"

typedef struct rd_map_spec {
    uint64_t slots, slot_bytes;
    bool on_device;
    unsigned char uuid[RD_GPU_UUID_BYTES];
} rd_map_spec;

typedef struct rd_message {
    Randd__ClientMessage__KindCase kind;
    uint64_t id;      /* of a request or a mapping */
    uint64_t number;  /* a Hello's version, a Credit's bytes or a Release's slot */
    rd_error refusal; /* of a Request, a Map or a Disconnect; its status is OK if there is none */
    rd_map_spec map;
    char tenant[RD_TENANT_NAME_BYTES]; /* to disconnect */
    rd_request_spec spec;              /* of a Request that is not refused */
} rd_message;

/* Gives AGAIN for a frame that would hold up a loop. Errors, which end the connection: PROTOCOL,
 * LIMIT, NO_MEMORY. */
randd_status rd_decode(const uint8_t *bytes, size_t length, const rd_origin *origin,
                       rd_message *message, rd_error *error);

/* Decodes any frame, in steps. It starts zeroed, except for the first three fields. */
typedef struct rd_decoder {
    const uint8_t *bytes;
    size_t length;
    const rd_origin *origin;

    atomic_bool cancelled; /* any thread may set it */
    bool is_preparing;     /* the message's spec, from arrays in the arena or in shared memory */
    rd_arena arena;
    rd_message message;
} rd_decoder;

/* Call it for as long as it gives AGAIN. Errors: those of rd_decode, and CANCELLED. */
randd_status rd_decoder_step(rd_decoder *decoder, rd_error *error);

#endif
