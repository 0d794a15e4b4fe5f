/* How the library's parts fit together.
 *
 * Every call that needs a server is a transfer. Its values come by one leg, or by several when it
 * is striped. A leg is routed (route.c) to a link, which is a connection to one listed daemon
 * (link.c), or to local (local.c). It takes in what the daemon sends (leg.c), and if it loses the
 * daemon it is routed again from its next value. Nothing happens but inside the caller's calls:
 * these change state, and then pump.c does the input, output and waiting. */
#ifndef RD_CLIENT_CLIENT_H
#define RD_CLIENT_CLIENT_H

#include "client/lib/pieces.h"
#include "client/lib/servers.h"
#include "core/generate.h"

typedef TAILQ_HEAD(rd_leg_queue, rd_leg) rd_leg_queue;

/* A leg's hunt for a daemon. The sets have a bit for each in the client's list. */
typedef struct rd_search {
    size_t first;     /* where a pass over the list begins */
    uint64_t tried;   /* in this pass */
    uint64_t barred;  /* they cannot serve this transfer */
    bool lost;        /* it has lost a daemon, and had no value since */
    bool refused;     /* a daemon has turned it away, which rules out local */
    rd_time deadline; /* passes repeat until then */
    rd_time pause_until;
} rd_search;

typedef struct rd_leg {
    TAILQ_ENTRY(rd_leg) entry;
    rd_leg_queue *queue; /* that it waits in, if any */
    randd_transfer *transfer;
    uint64_t next, end; /* the positions that it has yet to receive */
    rd_search search;
    struct rd_link *link;
    rd_call *call;
    bool local;

    rd_piece_queue pieces; /* of a read, received and not yet lent */
    rd_piece *arriving;
    uint64_t uncredited; /* bytes lent that the daemon has not been told of */
} rd_leg;

typedef struct rd_link {
    LIST_ENTRY(rd_link) entry;
    rd_wire_connection connection;
    rd_server *server;
    rd_leg_queue waiting; /* for the Welcome, or for their turn */
    rd_time opened_at;
    bool stopping;
    uint64_t ring_worthy_bytes; /* sent on the socket for want of a ring */
    rd_time no_rings_until;
} rd_link;

/* A reply with the strings that it points to. */
typedef struct rd_reply {
    randd_reply shown;
    char dtype[RD_MAX_NAME_BYTES], backend[RD_MAX_NAME_BYTES];
} rd_reply;

typedef enum rd_transfer_kind {
    RD_CONNECT,
    RD_DESCRIBE,
    RD_SHAPE,
    RD_FILL,
    RD_READ,
    RD_DEVICE_FILL
} rd_transfer_kind;

struct randd_transfer {
    LIST_ENTRY(randd_transfer) entry;
    randd_client *client;
    rd_transfer_kind kind;
    randd_status status; /* AGAIN until it ends */
    rd_error error;      /* until then: why a daemon would not do, if one would not */
    rd_query query;
    bool started; /* whether reply is set */
    rd_reply reply;

    bool planned; /* whether this library's own catalogue accepts the request */
    bool local_can_serve, small;
    rd_plan plan;
    rd_error local_refusal;
    uint64_t expected_bytes; /* a guess, unless planned */

    rd_leg *legs, only_leg;
    size_t leg_count, unfinished_legs;
    uint64_t unassigned, total; /* the positions that no leg has been given */
    uint64_t stripe;            /* how many a leg is given at a time */

    unsigned char *out; /* of a fill */
    size_t capacity;

    rd_piece_pool pool; /* of a read */
    rd_piece *lent;
    uint64_t position; /* of the next value to lend */

    const rd_gpu *gpu; /* of a device fill, whose size is capacity */
    randd_device_array *array;
};

struct randd_client {
    randd_options options; /* with defaults applied */
    rd_servers servers;
    rd_tls tls;
    rd_arena settings;
    rd_error setup_error; /* of the options or the list: every use gives it */
    rd_error error;
    unsigned fork_stamp;

    LIST_HEAD(, randd_transfer) transfers;
    randd_transfer *spare_transfer; /* so that one request after another allocates nothing */
    LIST_HEAD(, rd_link) links;
    rd_leg_queue unrouted, local_fills;
    size_t preferred;        /* the daemon that served last */
    rd_time searching_until; /* a daemon was lost, so new requests too wait for one */

    struct pollfd *polled;
    size_t polled_capacity;
    int epoll_fd, timer_fd; /* -1 until randd_poll_fd */
    rd_time timer_time;
    bool news; /* a transfer has moved since randd_process */

    rd_isa isa;
    rd_error isa_error;
    bool has_gpu;
    rd_gpu gpu; /* the one used last */

    bool has_reply;
    rd_reply last_reply;
    rd_arena description;
    randd_server_info info;
};

/* ---- client.c ---- */

/* Begins every public call. Errors: NO_MEMORY (client is NULL), or the set-up's. */
randd_status rd_client_enter(randd_client *client);
void rd_reply_copy(rd_reply *copy, const randd_reply *reply);

/* ---- transfer.c ---- */

/* request is NULL for CONNECT and DESCRIBE. Errors go to the client. */
randd_status rd_transfer_new(randd_client *client, rd_transfer_kind kind,
                             const randd_request *request, randd_transfer **transfer);
void rd_transfer_begin(randd_transfer *transfer);
/* Begins it, waits for its end, keeps its reply as the client's last, and closes it. */
randd_status rd_transfer_run(randd_transfer *transfer, randd_device_array **array);
void rd_transfer_fail(randd_transfer *transfer, const rd_error *error);
/* A server has begun to serve it. Errors: MISMATCH (not as the last did), PROTOCOL, INVALID. */
randd_status rd_transfer_accept(randd_transfer *transfer, const randd_reply *reply,
                                rd_error *error);

/* ---- leg.c ---- */

/* Moves the leg to the end of queue, or out of any if that is NULL. */
void rd_leg_enqueue(rd_leg *leg, rd_leg_queue *queue);
/* Cancels its call, and takes it off its link. */
void rd_leg_detach(rd_leg *leg);
/* For a leg with no server: once its pieces are lent, it goes on, or takes a stripe, or finishes.
 */
void rd_leg_continue(rd_leg *leg);
void rd_leg_finish(rd_leg *leg);
/* Whether the first in its link's queue must stay there for now. */
bool rd_leg_must_wait(const rd_leg *leg);
void rd_leg_send(rd_leg *leg);
/* The leg's call has already been cleared if the event ends it. */
void rd_leg_handle(rd_leg *leg, const rd_event *event);
/* Takes a read's first piece. */
rd_piece *rd_leg_lend(rd_leg *leg);

/* ---- link.c ---- */

/* NULL when out of memory. */
rd_link *rd_link_open(randd_client *client, rd_server *server);
/* No leg may be on it. */
void rd_link_close(rd_link *link, bool inherited);
/* Receives once, as rd_wire_connection_receive does, and acts on what came. */
bool rd_link_receive(randd_client *client, rd_link *link, bool wait);
/* Sends what can be sent. Closes the link if it has failed or drained, and then returns false. */
bool rd_link_tend(randd_client *client, rd_link *link);

/* ---- route.c ---- */

/* Puts the leg on a link or on local, or pauses it, or fails its transfer. */
void rd_route_leg(rd_leg *leg, rd_time now);
/* These take a leg off its link, to be routed again. That link had worked: */
void rd_route_lost(rd_leg *leg, const rd_error *cause);
/* It never did: */
void rd_route_missed(rd_leg *leg, const rd_error *cause);
/* Its daemon cannot serve this transfer: */
void rd_route_barred(rd_leg *leg, const rd_error *cause);

/* ---- local.c ---- */

/* Judges the request by this library's own catalogue, where that matters. */
void rd_local_plan(randd_transfer *transfer);
void rd_local_take(rd_leg *leg, bool fell_back);
/* Makes a bounded number of values: into a fill's buffer, or as a read's next piece. */
void rd_local_step(rd_leg *leg);

/* ---- describe.c. Both set the client's info. Errors: NO_MEMORY, PROTOCOL. ---- */

randd_status rd_describe_daemon(randd_client *client, const char *address,
                                const Randd__Welcome *welcome, const Randd__Catalogue *catalogue,
                                rd_error *error);
randd_status rd_describe_local(randd_client *client, rd_error *error);

/* ---- pump.c ---- */

/* Does all that follows from a change of state and needs no input. Ends every public call. */
void rd_settle(randd_client *client);
/* Works for all transfers until ready(transfer), or for timeout_ms. Returns whether it is ready. */
bool rd_pump(randd_transfer *transfer, bool (*ready)(randd_transfer *), int timeout_ms);
void rd_pump_close(randd_client *client);

#endif
