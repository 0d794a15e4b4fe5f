#include "client/lib/sources/server_connection.h"

#include "proto/features.h"

#include <sys/param.h>

enum {
    MIN_RING_REQUEST_BYTES = 128 << 10, /* below this, shared memory saves nothing */
    RING_COST_BYTES = 16 << 20, /* making a ring takes as long as this much does on the socket */
    UPLOAD_COST_BYTES =
        4 << 20, /* the same for an upload, since a frame is slower than a payload */
    KEPT_MAPPINGS = 4,
    RING_RETRY_MS = 2000,
    MIN_HALVED_BYTES = 4096
};

static void fail_unless_ok(rd_subrequest *subrequest, randd_status status)
{
    if (status != RANDD_OK)
        rd_subrequest_end(subrequest, RD_FAILED);
}

/* ---- Requests and their pieces ---- */

/* The most that the slices of the subrequest's next piece should take. */
static size_t piece_room(const rd_wire *wire, const rd_subrequest *subrequest)
{
    return rd_wire_piece_room(wire, &subrequest->job->query) >> subrequest->halvings;
}

static void send_request(rd_wire *wire, rd_subrequest *subrequest, rd_mapping *mapping)
{
    const rd_job *job = subrequest->job;
    const rd_plan *sliced = rd_job_has_arrays(job) ? &job->plan : NULL;
    rd_range positions = {subrequest->next, subrequest->end - subrequest->next};
    if (sliced)
        positions = rd_slices_fit(sliced, positions, piece_room(wire, subrequest));
    bool windowed = job->sink.target.kind == RD_READ && !mapping;
    const rd_call call = {.owner = subrequest,
                          .mapping = mapping,
                          .next = positions.first,
                          .end = positions.first + positions.count,
                          .allowed = windowed ? RD_WINDOW_BYTES : 0};
    fail_unless_ok(subrequest, rd_wire_request(wire, &job->query, sliced, call, &subrequest->call,
                                               &subrequest->error));
}

void rd_server_connection_on_piece(rd_server_connection *connection, rd_subrequest *subrequest,
                                   const rd_call *call)
{
    /* Each piece has a window of its own, so a read must first catch up. A ring paces itself. */
    if (call->allowed > 0)
        rd_subrequest_end(subrequest, RD_DONE);
    else if (call->mapping)
        send_request(&connection->wire, subrequest, call->mapping);
    else
        rd_subrequest_enqueue(subrequest, &connection->waiting);
}

static bool halve_pieces(const rd_wire *wire, rd_subrequest *subrequest, const rd_call *call)
{
    if (call->slice_bytes < MIN_HALVED_BYTES)
        return false;
    while (piece_room(wire, subrequest) > call->slice_bytes / 2)
        subrequest->halvings++;
    return true;
}

bool rd_server_connection_on_limit(rd_server_connection *connection, rd_subrequest *subrequest,
                                   const rd_call *call)
{
    if (!halve_pieces(&connection->wire, subrequest, call))
        return false;
    rd_server_connection_on_piece(connection, subrequest, call);
    return true;
}

bool rd_server_connection_on_fatal_limit(rd_server_connection *connection)
{
    const rd_wire *wire = &connection->wire;
    bool halved = false;
    for (rd_call *call = TAILQ_FIRST(&wire->replies.calls); call; call = TAILQ_NEXT(call, entry))
        halved |= call->owner && halve_pieces(wire, call->owner, call);
    return halved;
}

/* ---- Mappings ---- */

static bool shared_memory_is_faster(const rd_server_connection *connection, uint64_t bytes)
{
    return connection->wire.options->transport != RANDD_TRANSPORT_SOCKET &&
           bytes >= MIN_RING_REQUEST_BYTES && connection->server->address.kind == RD_ADDRESS_UNIX &&
           rd_wire_has_feature(&connection->wire, "shm");
}

/* Counts these bytes towards the cost of making the memory. */
static bool pays(rd_demand *demand, uint64_t bytes, uint64_t cost)
{
    demand->bytes += MIN(bytes, cost);
    if (demand->bytes < cost || rd_now() < demand->refused_until)
        return false;
    demand->bytes = 0;
    return true;
}

static bool new_ring_pays(rd_server_connection *connection, uint64_t bytes)
{
    return rd_mappings_count_rings(&connection->wire.mappings) < KEPT_MAPPINGS &&
           pays(&connection->rings, bytes, RING_COST_BYTES);
}

static bool new_upload_pays(rd_server_connection *connection, const rd_subrequest *subrequest)
{
    const rd_job *job = subrequest->job;
    if (!rd_job_has_arrays(job) || rd_mappings_find_upload(&connection->wire.mappings))
        return false;
    uint64_t bytes = rd_slices_room(&job->plan, (rd_range){0, job->sink.total});
    return shared_memory_is_faster(connection, bytes) &&
           pays(&connection->uploads, job->transport == RANDD_TRANSPORT_SHM ? UINT64_MAX : bytes,
                UPLOAD_COST_BYTES);
}

/* A fill or a cancelled call frees its ring by itself, but a read needs the caller to go on. */
static bool a_ring_will_come_free(const rd_wire *wire)
{
    for (rd_call *call = TAILQ_FIRST(&wire->replies.calls); call; call = TAILQ_NEXT(call, entry)) {
        const rd_subrequest *owner = call->owner;
        if (call->mapping && (!owner || owner->job->sink.target.kind == RD_FILL))
            return true;
    }
    return false;
}

static bool is_fill_in_pieces(const rd_subrequest *subrequest)
{
    return subrequest && subrequest->job->sink.target.kind == RD_FILL &&
           rd_job_has_arrays(subrequest->job);
}

/* Such fills hold no slot for long, so one ring serves all their pieces at once. */
static rd_mapping *find_ring_to_share(const rd_wire *wire, const rd_subrequest *subrequest)
{
    for (rd_call *call = TAILQ_FIRST(&wire->replies.calls); call && is_fill_in_pieces(subrequest);
         call = TAILQ_NEXT(call, entry))
        if (call->kind == RD_CALL_REQUEST && call->mapping && is_fill_in_pieces(call->owner) &&
            call->mapping->slot_bytes >= subrequest->job->plan.value_bytes)
            return call->mapping;
    return NULL;
}

static void send_with_mapping(rd_server_connection *connection, rd_subrequest *subrequest)
{
    rd_wire *wire = &connection->wire;
    const rd_job *job = subrequest->job;
    const rd_target *target = &job->sink.target;
    /* A slot must hold a whole GPU array, or one value. */
    size_t bytes = target->gpu ? target->capacity : job->planned ? job->plan.value_bytes : 0;
    rd_mapping *found = find_ring_to_share(wire, subrequest);
    if (!found)
        found = rd_mappings_find_idle(&wire->mappings, target->gpu, bytes);
    if (!found && (rd_job_needs_mapping(job) || new_ring_pays(connection, job->expected_bytes)))
        fail_unless_ok(subrequest, rd_wire_map(wire, subrequest, target->gpu, bytes,
                                               &subrequest->call, &subrequest->error));
    else
        send_request(wire, subrequest, found);
    rd_mappings_trim(&wire->mappings, KEPT_MAPPINGS);
}

static void ask_for_values(rd_server_connection *connection, rd_subrequest *subrequest)
{
    const rd_job *job = subrequest->job;
    /* Its later pieces would stall in full rings, and could hold every request that is allowed. */
    bool reads_ahead = job->overlapped && job->sink.target.kind == RD_READ;
    if (rd_job_needs_mapping(job) ||
        (!reads_ahead && shared_memory_is_faster(connection, job->expected_bytes)))
        send_with_mapping(connection, subrequest);
    else
        send_request(&connection->wire, subrequest, NULL);
}

void rd_server_connection_on_mapping(rd_server_connection *connection, rd_subrequest *subrequest,
                                     rd_mapping *mapping)
{
    if (mapping->is_upload)
        ask_for_values(connection, subrequest);
    else
        send_request(&connection->wire, subrequest, mapping);
}

bool rd_server_connection_on_no_mapping(rd_server_connection *connection, rd_subrequest *subrequest,
                                        const rd_mapping *refused, randd_status status)
{
    if (refused->is_upload) {
        connection->uploads.refused_until = rd_now() + RING_RETRY_MS;
        ask_for_values(connection, subrequest);
    } else if (!rd_job_needs_mapping(subrequest->job)) {
        connection->rings.refused_until = rd_now() + RING_RETRY_MS;
        send_request(&connection->wire, subrequest, NULL);
    } else if (status == RANDD_ERR_LIMIT && rd_mappings_unmap_idle(&connection->wire.mappings)) {
        send_with_mapping(connection, subrequest);
    } else {
        return false;
    }
    return true;
}

/* ---- Taking turns ---- */

/* Sets the subrequest's error if so, in which noun says what the feature is. */
static bool lacks_named(const rd_server_connection *connection, const char *noun,
                        const char *feature, rd_subrequest *subrequest)
{
    if (rd_wire_has_feature(&connection->wire, feature))
        return false;
    rd_error_set(&subrequest->error, RANDD_ERR_UNSUPPORTED,
                 "%s (%.64s) lacks the %s '%s': this needs a later release of randd",
                 connection->server->text, connection->wire.replies.welcome->software, noun,
                 feature);
    return true;
}

static bool lacks(const rd_server_connection *connection, const char *feature,
                  rd_subrequest *subrequest)
{
    return lacks_named(connection, "feature", feature, subrequest);
}

static randd_status ask(rd_server_connection *connection, rd_subrequest *subrequest)
{
    rd_wire *wire = &connection->wire;
    rd_question *question = subrequest->job->sink.target.question;
    if (question->feature && lacks(connection, question->feature, subrequest))
        return RANDD_ERR_UNSUPPORTED;
    question->sent = true;
    return rd_wire_ask(wire, subrequest, &question->wire, &subrequest->call, &subrequest->error);
}

static bool lacks_for_request(const rd_server_connection *connection, rd_subrequest *subrequest)
{
    const rd_query *query = &subrequest->job->query;
    const rd_dtype dtype = rd_dtype_find(query->message.dtype);
    const char *engine = query->message.engine, *distribution = query->message.distribution;
    return (rd_engine_is_feature(engine) &&
            lacks_named(connection, "engine", engine, subrequest)) ||
           (rd_distribution_is_feature(distribution) &&
            lacks_named(connection, "distribution", distribution, subrequest)) ||
           (query->message.epochs && lacks(connection, "epochs", subrequest)) ||
           (query->history && lacks(connection, "curand-history", subrequest)) ||
           (query->per_value && lacks(connection, "arrays", subrequest)) ||
           (query->request.stream_ids && lacks(connection, "stream-ids", subrequest)) ||
           (query->request.axes && lacks(connection, "boxes", subrequest)) ||
           (rd_dtype_is_narrow(dtype) && lacks(connection, "narrow-dtypes", subrequest));
}

static void send_call(rd_server_connection *connection, rd_subrequest *subrequest)
{
    const rd_job *job = subrequest->job;
    rd_subrequest_enqueue(subrequest, NULL);
    if (job->sink.target.kind == RD_CONNECT)
        rd_subrequest_end(subrequest, RD_DONE);
    else if (job->sink.target.kind == RD_ASK)
        fail_unless_ok(subrequest, ask(connection, subrequest));
    else if (lacks_for_request(connection, subrequest))
        rd_subrequest_end(subrequest, RD_EXCLUDED);
    else if (subrequest->for_worker)
        rd_subrequest_end(subrequest, RD_READY);
    else if (new_upload_pays(connection, subrequest))
        fail_unless_ok(subrequest, rd_wire_map_upload(&connection->wire, subrequest,
                                                      &subrequest->call, &subrequest->error));
    else
        ask_for_values(connection, subrequest);
}

static bool can_send_next(const rd_server_connection *connection)
{
    const rd_wire *wire = &connection->wire;
    const rd_subrequest *next = TAILQ_FIRST(&connection->waiting);
    if (!next || rd_wire_failed(wire) || rd_wire_is_full(wire))
        return false;
    /* It may be able to share what is being mapped. */
    if (wire->maps_awaited > 0 && rd_job_has_arrays(next->job))
        return false;
    if (find_ring_to_share(wire, next))
        return true;
    if (connection->one_ring)
        return !a_ring_will_come_free(wire);
    return next->for_worker || next->job->sink.target.kind != RD_FILL ||
           !rd_job_needs_mapping(next->job) ||
           rd_mappings_count_rings(&wire->mappings) < KEPT_MAPPINGS ||
           rd_mappings_find_idle(&wire->mappings, NULL, 0) || !a_ring_will_come_free(wire);
}

void rd_server_connection_send(rd_server_connection *connection)
{
    while (can_send_next(connection))
        send_call(connection, TAILQ_FIRST(&connection->waiting));
}
