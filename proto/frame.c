#include "proto/frame.h"

size_t rd_frame_pack(const ProtobufCMessage *message, uint8_t *out)
{
    size_t length = protobuf_c_message_pack(message, out + RD_FRAME_HEADER_BYTES);
    for (int i = 0; i < RD_FRAME_HEADER_BYTES; i++)
        out[i] = (uint8_t)(length >> 8 * i);
    return RD_FRAME_HEADER_BYTES + length;
}

bool rd_frame_append(rd_buffer *buffer, const ProtobufCMessage *message)
{
    size_t bytes = RD_FRAME_HEADER_BYTES + protobuf_c_message_get_packed_size(message);
    uint8_t *room = rd_buffer_reserve(buffer, bytes);
    if (!room)
        return false;
    buffer->end += rd_frame_pack(message, room);
    return true;
}
