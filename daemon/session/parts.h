/* The inside of a session, shared by the files of this folder. */
#ifndef RD_DAEMON_SESSION_PARTS_H
#define RD_DAEMON_SESSION_PARTS_H

#include "daemon/backend/region.h"
#include "daemon/session/decode.h"
#include "daemon/session/session.h"
#include "proto/buffer.h"

#include <sys/queue.h>

/* A job, with what the session does when it comes back. */
typedef struct rd_errand {
    rd_job job;
    void (*on_return)(rd_session *session, struct rd_errand *errand);
} rd_errand;

typedef struct rd_mapping {
    rd_errand errand; /* opens it, and later closes it */
    LIST_ENTRY(rd_mapping) entry;
    const rd_offer *offer;
    uint64_t id;
    rd_region region;
    uint64_t charge;
    unsigned slots;
    size_t slot_bytes;
    uint64_t free_slots, held_slots; /* a bit each; the others are being filled */
    unsigned users;                  /* its requests, and the session while it is listed */
} rd_mapping;

typedef STAILQ_HEAD(rd_block_list, rd_block) rd_block_list;

typedef struct rd_request {
    TAILQ_ENTRY(rd_request) entry;
    uint64_t id, serial;
    rd_mapping *mapping; /* NULL: on the socket */
    rd_route route;
    uint64_t next;         /* the position of the next block to start */
    uint64_t block_values; /* at most, in one block */
    uint64_t started_bytes, allowed_bytes;
    rd_block_list blocks; /* started and not yet announced, in order */
    unsigned users;       /* its blocks, and the session until its End */
    atomic_bool ended;
    bool answered; /* a block has been announced */
    uint64_t arrived;
    rd_order order;
} rd_request;

typedef enum rd_block_state {
    RD_BLOCK_EMPTY, /* it has no buffer */
    RD_BLOCK_FILLING,
    RD_BLOCK_READY
} rd_block_state;

typedef struct rd_block {
    rd_errand errand;
    STAILQ_ENTRY(rd_block) entry; /* in its request's list; once announced, among the payloads */
    rd_request *request;
    rd_block_state state;
    bool pooled;
    bool announced;
    unsigned slot;
    size_t bytes;
    uint64_t after; /* its payload follows this many bytes of frames */
} rd_block;

/* Frames, with payloads and a descriptor at marked places among them. */
typedef struct rd_outbox {
    rd_buffer frames;
    uint64_t frames_sent; /* bytes */
    rd_block_list payloads;
    size_t payload_sent; /* bytes of the first */
    int descriptor;      /* or -1 */
    uint64_t descriptor_after;
    uint64_t payload_began;               /* when the first payload's turn came */
    uint64_t writing_from, writing_until; /* the latest time with payloads to write */
} rd_outbox;

typedef struct rd_inbox {
    rd_buffer bytes; /* received and not yet handled */
    size_t charge;
    uint64_t frames;
    bool paused; /* until an errand has dealt with the latest frame */
} rd_inbox;

struct rd_session {
    const rd_session_host *host;
    void *connection;
    rd_tenant *tenant;
    uint64_t max_frame_bytes, max_requests;
    bool passes_descriptors;
    bool greeted, stopping, dormant;
    bool failed; /* only what is already in the outbox is still sent */
    bool broken; /* not even that */
    uint32_t deadline_ms;
    unsigned errands;

    rd_inbox inbox;
    rd_outbox outbox;
    TAILQ_HEAD(, rd_request) requests; /* in flight; the first has the next turn */
    LIST_HEAD(, rd_mapping) mappings;
    size_t request_count, mapping_count;
    unsigned socket_blocks;  /* from their start until they are written */
    unsigned library_blocks; /* those of them that libcurand makes */
};

/* session.c */
void rd_session_send_errand(rd_session *session, rd_errand *errand);
void rd_session_handle(rd_session *session, rd_message *message);
void rd_session_protocol_error(rd_session *session, const char *what);
/* Gives the refusal of anything new, or OK. in_use is how many of its kind there are. */
randd_status rd_session_admits(const rd_session *session, size_t in_use, const char *kind,
                               rd_error *error);

/* inbox.c */
bool rd_inbox_has_frame(const rd_session *session);
bool rd_inbox_may_handle(const rd_session *session);
void rd_inbox_handle_frames(rd_session *session);
void rd_inbox_clear(rd_session *session);

/* outbox.c. When memory runs out, these set broken. */
void rd_outbox_add(rd_session *session, const Randd__ServerMessage *message);
void rd_outbox_add_payload(rd_session *session, rd_block *block);
/* Takes the descriptor, to go with the next frame. */
void rd_outbox_add_descriptor(rd_session *session, int descriptor);
bool rd_outbox_is_empty(const rd_outbox *outbox);
bool rd_outbox_can_send(const rd_outbox *outbox);
void rd_outbox_clear(rd_session *session);

/* replies.c */
void rd_reply_welcome(rd_session *session);
void rd_reply_catalogue(rd_session *session, uint64_t id);
void rd_reply_start(rd_session *session, uint64_t id, const rd_plan *plan, bool on_gpu);
/* slot is NULL if the payload follows. */
void rd_reply_block(rd_session *session, uint64_t id, uint64_t position, size_t bytes,
                    const unsigned *slot);
/* error is NULL when the request is done. */
void rd_reply_end(rd_session *session, uint64_t id, const rd_error *error);
void rd_reply_mapping(rd_session *session, const rd_mapping *mapping);
void rd_reply_stopping(rd_session *session);
void rd_reply_fatal(rd_session *session, const rd_error *error);

/* requests.c */
rd_request *rd_request_find(const rd_session *session, uint64_t id);
void rd_request_begin(rd_session *session, rd_message *message);
/* Sends its End, and takes it out of flight. error is NULL when it is done. */
void rd_request_end(rd_session *session, rd_request *request, const rd_error *error);
/* Ends it once all its blocks have been announced. */
void rd_request_complete(rd_session *session, rd_request *request);
void rd_request_cancel(rd_session *session, rd_request *request);
void rd_request_let_go(rd_session *session, rd_request *request);
bool rd_request_is_on_gpu(const rd_session *session, const rd_request *request);

/* blocks.c */
uint64_t rd_blocks_choose_size(const rd_session *session, const rd_request *request);
void rd_blocks_start(rd_session *session);
/* Frees a block that is in no list; one that is being filled, when its job returns. */
void rd_block_discard(rd_session *session, rd_block *block);
void rd_blocks_shed(rd_session *session);

/* mappings.c */
rd_mapping *rd_mapping_find(const rd_session *session, uint64_t id);
void rd_mapping_begin(rd_session *session, rd_message *message);
void rd_mapping_take_back(rd_session *session, uint64_t id, uint64_t slot);
void rd_mapping_end(rd_session *session, rd_mapping *mapping);
void rd_mapping_let_go(rd_session *session, rd_mapping *mapping);

static inline rd_metric_backend rd_backend_label(bool on_gpu)
{
    return on_gpu ? RD_METRIC_GPU : RD_METRIC_CPU;
}

#endif
