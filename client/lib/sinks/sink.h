/* Where a transfer's values go, from whichever source, and the reply that describes them. */
#ifndef RD_CLIENT_SINKS_SINK_H
#define RD_CLIENT_SINKS_SINK_H

#include "client/lib/sinks/question.h"
#include "client/lib/sinks/reader.h"
#include "client/lib/wire/replies.h"

typedef enum rd_target_kind {
    RD_CONNECT,
    RD_ASK,
    RD_SHAPE, /* this and the rest have a request */
    RD_FILL,
    RD_READ,
    RD_DEVICE_FILL
} rd_target_kind;

/* What the caller wants, and where. */
typedef struct rd_target {
    rd_target_kind kind;
    rd_question *question;      /* ASK */
    unsigned char *out;         /* FILL */
    size_t capacity;            /* FILL and DEVICE_FILL */
    const rd_gpu *gpu;          /* DEVICE_FILL, like the next */
    randd_device_array **array; /* gets a reference, even if the transfer then fails */
} rd_target;

/* A reply with the strings that it points to. */
typedef struct rd_reply {
    randd_reply shown;
    char dtype[RD_MAX_NAME_BYTES], backend[RD_MAX_NAME_BYTES];
} rd_reply;

void rd_reply_copy(rd_reply *copy, const randd_reply *reply);

typedef struct rd_sink {
    rd_target target;
    uint64_t first; /* the position at the start of a fill's buffer */
    uint64_t total; /* values */
    bool started;   /* whether reply is set */
    rd_reply reply;
    rd_reader reader;
} rd_sink;

/* Records the reply of a source that has begun to serve. Errors: INVALID (the buffer is too small);
 * MISMATCH and PROTOCOL (its values would not continue those of the source before). */
randd_status rd_sink_accept(rd_sink *sink, const randd_reply *reply, rd_error *error);
/* Updates the reply's failovers and fell_back. */
void rd_sink_record_failover(rd_sink *sink, bool failed_over, bool fell_back);

/* Where a block's bytes go, or NULL when out of memory. queue is for a read. */
void *rd_sink_reserve(rd_sink *sink, rd_block_queue *queue, randd_block block);
/* Takes a block from a ring's slot, and releases the slot when it can. False when out of memory. */
bool rd_sink_take_slot(rd_sink *sink, rd_block_queue *queue, randd_block block, rd_mapping *ring,
                       uint32_t slot);
/* Keeps the first array that it is given. */
void rd_sink_take_array(rd_sink *sink, randd_device_array *array);

#endif
