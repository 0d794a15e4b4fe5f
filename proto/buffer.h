/* A queue of bytes that grows as needed. A zeroed one is empty and holds no memory. */
#ifndef RD_PROTO_BUFFER_H
#define RD_PROTO_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rd_buffer {
    uint8_t *memory;
    size_t start, end; /* of the queued bytes */
    size_t capacity;
} rd_buffer;

static inline size_t rd_buffer_length(const rd_buffer *buffer)
{
    return buffer->end - buffer->start;
}

static inline uint8_t *rd_buffer_data(const rd_buffer *buffer)
{
    return buffer->memory ? buffer->memory + buffer->start : NULL;
}

/* Returns room for this many bytes after the queued ones, which may move. After writing there,
 * add the number of bytes to end. NULL when out of memory. */
uint8_t *rd_buffer_reserve(rd_buffer *buffer, size_t bytes);
/* False when out of memory. */
bool rd_buffer_append(rd_buffer *buffer, const void *data, size_t bytes);
/* Drops bytes from the front; the others stay where they are. */
void rd_buffer_consume(rd_buffer *buffer, size_t bytes);
/* Empties the buffer and frees its memory. */
void rd_buffer_release(rd_buffer *buffer);

#endif
