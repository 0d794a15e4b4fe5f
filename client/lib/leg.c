/* A leg on a daemon: how its values are asked for, and where they go. */
#include "client/lib/client.h"
#include "client/lib/common/copy.h"

#include <string.h>

enum {
    WINDOW_BYTES = 8 << 20,
    CREDIT_BYTES = WINDOW_BYTES / 4,
    /* Below the first, a ring saves nothing. Making one costs about as much as sending the second
     * on the socket. */
    RING_REQUEST_BYTES = 128 << 10,
    RING_PAYS_BYTES = 16 << 20,
    KEPT_MAPPINGS = 4,
    RING_RETRY_MS = 2000
};

void rd_leg_enqueue(rd_leg *leg, rd_leg_queue *queue)
{
    if (leg->queue)
        TAILQ_REMOVE(leg->queue, leg, entry);
    leg->queue = queue;
    if (queue)
        TAILQ_INSERT_TAIL(queue, leg, entry);
}

void rd_leg_detach(rd_leg *leg)
{
    if (leg->call)
        rd_wire_connection_cancel(&leg->link->connection, leg->call);
    rd_leg_enqueue(leg, NULL);
    rd_piece_pool_give_back(&leg->transfer->pool, leg->arriving);
    leg->arriving = NULL;
    leg->call = NULL;
    leg->link = NULL;
    leg->local = false;
}

void rd_leg_finish(rd_leg *leg)
{
    randd_transfer *transfer = leg->transfer;
    rd_leg_detach(leg);
    if (--transfer->unfinished_legs == 0)
        transfer->status = RANDD_OK;
    transfer->client->news = true;
}

static void take_stripe(rd_leg *leg)
{
    randd_transfer *transfer = leg->transfer;
    const randd_client *client = transfer->client;
    uint64_t left = transfer->total - transfer->unassigned;
    leg->next = transfer->unassigned;
    leg->end = transfer->unassigned += left < transfer->stripe ? left : transfer->stripe;
    leg->search = (rd_search){.first = transfer->leg_count > 1 ? (size_t)(leg - transfer->legs)
                                                               : client->preferred,
                              .barred = leg->search.barred,
                              .deadline = client->searching_until};
}

void rd_leg_continue(rd_leg *leg)
{
    randd_transfer *transfer = leg->transfer;
    /* Asking again while blocks are unread would let each failover add another window. */
    if (!STAILQ_EMPTY(&leg->pieces) || transfer->status != RANDD_AGAIN)
        return;
    if (leg->next == leg->end) {
        if (transfer->started && transfer->unassigned == transfer->total) {
            rd_leg_finish(leg);
            return;
        }
        /* With nothing to fetch, a leg still needs a server's answer, and keeps its search. */
        if (transfer->unassigned < transfer->total || !(leg->search.lost || leg->search.tried))
            take_stripe(leg);
    }
    rd_leg_enqueue(leg, &transfer->client->unrouted);
}

static void fail_for_memory(rd_leg *leg)
{
    rd_error_set(&leg->transfer->error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_transfer_fail(leg->transfer, &leg->transfer->error);
}

static void adopt(rd_leg *leg, rd_call *call)
{
    leg->call = call;
    if (call)
        call->leg = leg;
    else
        fail_for_memory(leg);
}

static void send_request(rd_leg *leg, rd_wire_mapping *mapping)
{
    randd_transfer *transfer = leg->transfer;
    rd_wire_order order = {.first = leg->next, .end = leg->end, .mapping = mapping};
    if (transfer->kind == RD_READ && !mapping)
        order.window = WINDOW_BYTES;
    leg->uncredited = 0;
    rd_call *call;
    if (rd_wire_connection_request(&leg->link->connection, &transfer->query, &order, &call,
                                   &transfer->error) == RANDD_OK)
        adopt(leg, call);
    else
        rd_transfer_fail(transfer, &transfer->error);
}

static bool needs_mapping(const randd_transfer *transfer)
{
    return transfer->kind == RD_DEVICE_FILL ||
           transfer->client->options.transport == RANDD_TRANSPORT_SHM;
}

static bool offers_rings(const rd_link *link)
{
    const Randd__Welcome *welcome = link->connection.welcome;
    for (size_t i = 0; i < welcome->n_features; i++)
        if (strcmp(welcome->features[i], "shm") == 0)
            return link->server->address.kind == RD_ADDRESS_UNIX;
    return false;
}

static bool ring_is_faster(const rd_leg *leg)
{
    const randd_transfer *transfer = leg->transfer;
    return transfer->client->options.transport == RANDD_TRANSPORT_AUTO &&
           transfer->expected_bytes >= RING_REQUEST_BYTES && offers_rings(leg->link);
}

/* Counts the request towards the cost of a ring. */
static bool new_ring_pays(rd_link *link, uint64_t bytes)
{
    link->ring_worthy_bytes += bytes < RING_PAYS_BYTES ? bytes : RING_PAYS_BYTES;
    if (link->ring_worthy_bytes < RING_PAYS_BYTES || rd_now() < link->no_rings_until ||
        rd_wire_connection_count_rings(&link->connection) >= KEPT_MAPPINGS)
        return false;
    link->ring_worthy_bytes = 0;
    return true;
}

/* A fill's ring comes free by itself, unlike a read's. */
static bool a_fill_has_a_ring(const rd_wire_connection *connection)
{
    for (const rd_call *call = TAILQ_FIRST(&connection->replies.calls); call;
         call = TAILQ_NEXT(call, entry))
        if (call->mapping && (!call->leg || call->leg->transfer->kind == RD_FILL))
            return true;
    return false;
}

bool rd_leg_must_wait(const rd_leg *leg)
{
    rd_wire_connection *connection = &leg->link->connection;
    if (!connection->welcome || rd_wire_connection_is_full(connection))
        return true;
    return leg->transfer->kind == RD_FILL && needs_mapping(leg->transfer) &&
           rd_wire_connection_count_rings(connection) >= KEPT_MAPPINGS &&
           !rd_wire_connection_idle_mapping(connection, NULL, 0) && a_fill_has_a_ring(connection);
}

/* What one slot must hold: a GPU array whole, or one value. */
static size_t slot_bytes_needed(const randd_transfer *transfer)
{
    if (transfer->kind == RD_DEVICE_FILL)
        return transfer->capacity;
    return transfer->planned ? transfer->plan.value_bytes : 0;
}

static void ask_for_values(rd_leg *leg)
{
    const randd_transfer *transfer = leg->transfer;
    rd_wire_connection *connection = &leg->link->connection;
    bool needed = needs_mapping(transfer);
    if (transfer->kind == RD_SHAPE || !(needed || ring_is_faster(leg))) {
        send_request(leg, NULL);
        return;
    }
    size_t bytes = slot_bytes_needed(transfer);
    rd_wire_mapping *idle = rd_wire_connection_idle_mapping(connection, transfer->gpu, bytes);
    if (!idle && (needed || new_ring_pays(leg->link, transfer->expected_bytes)))
        adopt(leg, rd_wire_connection_map(connection, transfer->gpu, bytes));
    else
        send_request(leg, idle);
    rd_wire_connection_trim(connection, KEPT_MAPPINGS);
}

void rd_leg_send(rd_leg *leg)
{
    rd_leg_enqueue(leg, NULL);
    if (leg->transfer->kind == RD_CONNECT)
        rd_leg_finish(leg);
    else if (leg->transfer->kind == RD_DESCRIBE)
        adopt(leg, rd_wire_connection_describe(&leg->link->connection));
    else
        ask_for_values(leg);
}

static randd_transport transport_of(const rd_call *call)
{
    if (!call->mapping)
        return RANDD_TRANSPORT_SOCKET;
    return call->mapping->on_gpu ? RANDD_TRANSPORT_DEVICE : RANDD_TRANSPORT_SHM;
}

static void on_start(rd_leg *leg, const Randd__Start *start)
{
    randd_transfer *transfer = leg->transfer;
    randd_client *client = transfer->client;
    const randd_reply reply = {.dtype = start->dtype,
                               .dims = start->dims,
                               .value_bytes = start->value_bytes,
                               .words_per_draw = start->words_per_draw,
                               .values_per_draw = start->values_per_draw,
                               .server = leg->link->server->text,
                               .backend = start->backend,
                               .transport = transport_of(leg->call),
                               .portable = !start->not_portable,
                               .curand_version = start->not_portable ? start->curand_version : 0};
    rd_error error;
    randd_status status = rd_transfer_accept(transfer, &reply, &error);
    if (status == RANDD_OK)
        client->preferred = (size_t)(leg->link->server - client->servers.daemons);
    else if (status == RANDD_ERR_MISMATCH)
        rd_route_barred(leg, &error);
    else
        rd_transfer_fail(transfer, &error);
}

static unsigned char *place_in_fill(const randd_transfer *transfer, const rd_event *event)
{
    return transfer->out + event->position * transfer->reply.shown.value_bytes;
}

static randd_block block_of(const rd_event *event)
{
    return (randd_block){.bytes = event->bytes, .count = event->count, .position = event->position};
}

static void on_payload(rd_leg *leg, const rd_event *event)
{
    randd_transfer *transfer = leg->transfer;
    rd_replies *replies = &leg->link->connection.replies;
    if (transfer->kind == RD_FILL) {
        replies->sink = place_in_fill(transfer, event);
        return;
    }
    leg->arriving = rd_piece_pool_take(&transfer->pool, block_of(event));
    if (leg->arriving)
        replies->sink = leg->arriving->memory;
    else
        fail_for_memory(leg);
}

static bool take_array(rd_leg *leg, const rd_event *event)
{
    randd_transfer *transfer = leg->transfer;
    if (event->count != transfer->total || event->bytes != transfer->capacity) {
        rd_error_set(&leg->link->connection.error, RANDD_ERR_PROTOCOL,
                     "the server sent a part of a GPU array");
        return false;
    }
    return true;
}

static bool take_slot(rd_leg *leg, const rd_event *event)
{
    randd_transfer *transfer = leg->transfer;
    rd_wire_mapping *mapping = event->call->mapping;
    randd_block block = block_of(event);
    block.data = mapping->ring + event->slot * mapping->slots.bytes;
    if (transfer->kind == RD_FILL) {
        rd_copy_block(place_in_fill(transfer, event), block.data, block.bytes,
                      transfer->total * transfer->reply.shown.value_bytes);
        rd_wire_mapping_release_slot(mapping, event->slot);
        /* At once, so that the daemon refills this slot while the next is copied. */
        if (event->call->next < event->call->end)
            rd_wire_connection_flush(&leg->link->connection);
        return true;
    }
    leg->arriving = rd_piece_pool_wrap(&transfer->pool, block, mapping, event->slot);
    if (!leg->arriving) {
        rd_wire_mapping_release_slot(mapping, event->slot);
        fail_for_memory(leg);
    }
    return leg->arriving != NULL;
}

static void lend_array(randd_transfer *transfer, const rd_wire_mapping *mapping)
{
    if (!transfer->array) {
        transfer->array = mapping->array;
        rd_array_lend(transfer->array, transfer->capacity);
    }
}

static void on_block(rd_leg *leg, const rd_event *event)
{
    const rd_wire_mapping *mapping = event->call->mapping;
    if (mapping && !(mapping->on_gpu ? take_array(leg, event) : take_slot(leg, event)))
        return;
    if (mapping && mapping->on_gpu)
        lend_array(leg->transfer, mapping);
    if (leg->arriving) {
        STAILQ_INSERT_TAIL(&leg->pieces, leg->arriving, entry);
        leg->arriving = NULL;
        leg->transfer->client->news = true;
    }
    leg->next += event->count;
    leg->search = (rd_search){.barred = leg->search.barred};
}

static void go_without_mapping(rd_leg *leg, const rd_error *cause)
{
    rd_link *link = leg->link;
    if (!needs_mapping(leg->transfer)) {
        link->no_rings_until = rd_now() + RING_RETRY_MS;
        send_request(leg, NULL);
    } else if (cause->status == RANDD_ERR_LIMIT && rd_wire_connection_trim(&link->connection, 0)) {
        ask_for_values(leg);
    } else {
        rd_route_barred(leg, cause);
    }
}

static void on_end(rd_leg *leg, const rd_event *event)
{
    const rd_error *failure = event->failure;
    if (!failure) {
        /* An empty GPU array has had no block. */
        if (leg->transfer->kind == RD_DEVICE_FILL)
            lend_array(leg->transfer, event->call->mapping);
        rd_leg_detach(leg);
        rd_leg_continue(leg);
    } else if (failure->status == RANDD_ERR_STOPPING || failure->status == RANDD_ERR_TIMEOUT) {
        rd_route_lost(leg, failure);
    } else if (event->call->kind == RD_CALL_MAP) {
        go_without_mapping(leg, failure);
    } else if (randd_is_refusal(failure->status)) {
        rd_transfer_fail(leg->transfer, failure);
    } else {
        rd_route_barred(leg, failure);
    }
}

static void on_catalogue(rd_leg *leg, const Randd__Catalogue *catalogue)
{
    randd_transfer *transfer = leg->transfer;
    if (rd_describe_daemon(transfer->client, leg->link->server->text, leg->link->connection.welcome,
                           catalogue, &transfer->error) == RANDD_OK)
        rd_leg_finish(leg);
    else
        rd_transfer_fail(transfer, &transfer->error);
}

void rd_leg_handle(rd_leg *leg, const rd_event *event)
{
    if (event->kind == RD_EVENT_START)
        on_start(leg, event->message->start);
    else if (event->kind == RD_EVENT_PAYLOAD)
        on_payload(leg, event);
    else if (event->kind == RD_EVENT_BLOCK)
        on_block(leg, event);
    else if (event->kind == RD_EVENT_END)
        on_end(leg, event);
    else if (event->kind == RD_EVENT_MAPPING)
        send_request(leg, event->call->mapping);
    else
        on_catalogue(leg, event->message->catalogue);
}

rd_piece *rd_leg_lend(rd_leg *leg)
{
    rd_piece *piece = STAILQ_FIRST(&leg->pieces);
    STAILQ_REMOVE_HEAD(&leg->pieces, entry);
    if (!leg->link && !leg->local) {
        rd_leg_continue(leg);
    } else if (leg->call && !leg->call->mapping && leg->next < leg->end) {
        leg->uncredited += piece->block.bytes;
        if (leg->uncredited >= CREDIT_BYTES) {
            rd_wire_connection_credit(&leg->link->connection, leg->call, leg->uncredited);
            leg->uncredited = 0;
        }
    }
    return piece;
}
