#include "proto/buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_CAPACITY = 64
};

uint8_t *rd_buffer_reserve(rd_buffer *buffer, size_t bytes)
{
    if (buffer->memory && buffer->capacity - buffer->end >= bytes)
        return buffer->memory + buffer->end;
    size_t length = rd_buffer_length(buffer);
    if (bytes > SIZE_MAX / 2 - length)
        return NULL;
    if (buffer->memory && buffer->start != 0) {
        memmove(buffer->memory, buffer->memory + buffer->start, length);
        buffer->start = 0;
        buffer->end = length;
    }
    /* The spare half keeps a queue that is nearly full from moving on every call. */
    size_t capacity = length + bytes + length / 2;
    if (capacity < MIN_CAPACITY)
        capacity = MIN_CAPACITY;
    if (!buffer->memory || buffer->capacity < length + bytes + length / 4) {
        uint8_t *memory = realloc(buffer->memory, capacity);
        if (!memory)
            return NULL;
        buffer->memory = memory;
        buffer->capacity = capacity;
    }
    return buffer->memory + buffer->end;
}

bool rd_buffer_append(rd_buffer *buffer, const void *data, size_t bytes)
{
    if (bytes == 0)
        return true;
    uint8_t *room = rd_buffer_reserve(buffer, bytes);
    if (!room)
        return false;
    memcpy(room, data, bytes);
    buffer->end += bytes;
    return true;
}

void rd_buffer_consume(rd_buffer *buffer, size_t bytes)
{
    buffer->start += bytes;
    if (buffer->start == buffer->end)
        buffer->start = buffer->end = 0;
}

void rd_buffer_release(rd_buffer *buffer)
{
    free(buffer->memory);
    *buffer = (rd_buffer){0};
}
