/* A frame is a 4-byte little-endian length and one message of randd.proto. */
#ifndef RD_PROTO_FRAME_H
#define RD_PROTO_FRAME_H

#include "proto/buffer.h"

#include <randd.pb-c.h>

enum {
    RD_PROTOCOL_VERSION = 1,
    RD_FRAME_HEADER_BYTES = 4
};

/* The length of the message that follows these RD_FRAME_HEADER_BYTES. */
static inline uint32_t rd_frame_length(const uint8_t *header)
{
    return header[0] | (uint32_t)header[1] << 8 | (uint32_t)header[2] << 16 |
           (uint32_t)header[3] << 24;
}

/* Writes the header and the message, which must be under 4 GiB, and returns their size. */
size_t rd_frame_pack(const ProtobufCMessage *message, uint8_t *out);
/* False when out of memory. */
bool rd_frame_append(rd_buffer *buffer, const ProtobufCMessage *message);

#endif
