#include "client/lib/sources/daemon.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_RING_REQUEST_BYTES = 128 << 10, /* below this, a ring saves nothing */
    RING_COST_BYTES = 16 << 20, /* making a ring takes as long as this much does on the socket */
    KEPT_MAPPINGS = 4,
    RING_RETRY_MS = 2000
};

static const rd_error no_memory = {RANDD_ERR_NO_MEMORY, "out of memory"};

static rd_server_connection *connection_of(const rd_subrequest *subrequest)
{
    return (rd_server_connection *)subrequest->source;
}

static void start(rd_subrequest *subrequest)
{
    rd_subrequest_enqueue(subrequest, &connection_of(subrequest)->waiting);
}

static void cancel(rd_subrequest *subrequest)
{
    rd_replies_cancel(&connection_of(subrequest)->wire.replies, subrequest->call);
}

static void consume(rd_subrequest *subrequest, size_t bytes)
{
    rd_replies_consume(&connection_of(subrequest)->wire.replies, subrequest->call, bytes);
}

rd_source *rd_daemons_connect(rd_daemons *daemons, size_t daemon)
{
    rd_server_connection *connection = LIST_FIRST(&daemons->connections);
    for (; connection; connection = LIST_NEXT(connection, entry))
        if (connection->daemon == daemon && !connection->stopping)
            return &connection->source;
    connection = malloc(sizeof *connection);
    if (!connection)
        return NULL;
    const rd_server *server = &daemons->servers->daemons[daemon];
    *connection =
        (rd_server_connection){.source = {.start = start, .cancel = cancel, .consume = consume},
                               .server = server,
                               .daemon = daemon,
                               .daemons = daemons,
                               .waiting = TAILQ_HEAD_INITIALIZER(connection->waiting),
                               .opened_at = rd_now()};
    LIST_INSERT_HEAD(&daemons->connections, connection, entry);
    rd_wire_open(&connection->wire, &server->address, daemons->tls, daemons->options);
    return &connection->source;
}

static void close_connection(rd_server_connection *connection, bool inherited)
{
    rd_wire_close(&connection->wire, inherited);
    LIST_REMOVE(connection, entry);
    free(connection);
}

void rd_daemons_fail(rd_daemons *daemons, size_t daemon, const rd_error *cause)
{
    for (rd_server_connection *each = LIST_FIRST(&daemons->connections); each;
         each = LIST_NEXT(each, entry))
        if (each->daemon == daemon && each->wire.replies.welcome)
            rd_wire_fail(&each->wire, cause->status, cause->message);
}

void rd_daemons_disconnect(rd_daemons *daemons, bool inherited)
{
    for (rd_server_connection *each = LIST_FIRST(&daemons->connections), *next; each; each = next) {
        next = LIST_NEXT(each, entry);
        close_connection(each, inherited);
    }
}

static void end_on(rd_subrequest *subrequest, rd_outcome outcome, const rd_error *cause)
{
    subrequest->error = *cause;
    rd_subrequest_end(subrequest, outcome);
}

static void fail_unless_ok(rd_subrequest *subrequest, randd_status status)
{
    if (status != RANDD_OK)
        rd_subrequest_end(subrequest, RD_FAILED);
}

/* ---- Asking for values: on the socket, or through a mapping ---- */

static void send_request(rd_wire *wire, rd_subrequest *subrequest, rd_mapping *mapping)
{
    bool windowed = subrequest->job->sink.target.kind == RD_READ && !mapping;
    const rd_call call = {.owner = subrequest,
                          .mapping = mapping,
                          .next = subrequest->next,
                          .end = subrequest->end,
                          .allowed = windowed ? RD_WINDOW_BYTES : 0};
    fail_unless_ok(subrequest, rd_wire_request(wire, &subrequest->job->query, call,
                                               &subrequest->call, &subrequest->error));
}

static bool ring_is_faster(const rd_server_connection *connection, const rd_job *job)
{
    return job->transport == RANDD_TRANSPORT_AUTO &&
           job->expected_bytes >= MIN_RING_REQUEST_BYTES &&
           connection->server->address.kind == RD_ADDRESS_UNIX &&
           rd_wire_has_feature(&connection->wire, "shm");
}

/* Counts the request towards the cost of a ring. */
static bool new_ring_pays(rd_server_connection *connection, uint64_t bytes)
{
    connection->ring_worthy_bytes += bytes < RING_COST_BYTES ? bytes : RING_COST_BYTES;
    if (connection->ring_worthy_bytes < RING_COST_BYTES || rd_now() < connection->no_rings_until ||
        rd_mappings_count_rings(&connection->wire.mappings) >= KEPT_MAPPINGS)
        return false;
    connection->ring_worthy_bytes = 0;
    return true;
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

static bool can_send_next(const rd_server_connection *connection)
{
    const rd_wire *wire = &connection->wire;
    const rd_subrequest *next = TAILQ_FIRST(&connection->waiting);
    if (!next || rd_wire_failed(wire) || rd_wire_is_full(wire))
        return false;
    if (connection->daemons->one_ring)
        return !a_ring_will_come_free(wire);
    return next->for_worker || next->job->sink.target.kind != RD_FILL ||
           !rd_job_needs_mapping(next->job) ||
           rd_mappings_count_rings(&wire->mappings) < KEPT_MAPPINGS ||
           rd_mappings_find_idle(&wire->mappings, NULL, 0) || !a_ring_will_come_free(wire);
}

static void send_with_mapping(rd_server_connection *connection, rd_subrequest *subrequest)
{
    rd_wire *wire = &connection->wire;
    const rd_job *job = subrequest->job;
    const rd_target *target = &job->sink.target;
    /* A slot must hold a whole GPU array, or one value. */
    size_t bytes = target->gpu ? target->capacity : job->planned ? job->plan.value_bytes : 0;
    rd_mapping *idle = rd_mappings_find_idle(&wire->mappings, target->gpu, bytes);
    if (!idle && (rd_job_needs_mapping(job) || new_ring_pays(connection, job->expected_bytes)))
        fail_unless_ok(subrequest, rd_wire_map(wire, subrequest, target->gpu, bytes,
                                               &subrequest->call, &subrequest->error));
    else
        send_request(wire, subrequest, idle);
    rd_mappings_trim(&wire->mappings, KEPT_MAPPINGS);
}

/* Sets the subrequest's error if so. */
static bool lacks(const rd_server_connection *connection, const char *feature,
                  rd_subrequest *subrequest)
{
    if (rd_wire_has_feature(&connection->wire, feature))
        return false;
    rd_error_set(&subrequest->error, RANDD_ERR_UNSUPPORTED,
                 "%s (%.64s) lacks the feature '%s': this needs a later release of randd",
                 connection->server->text, connection->wire.replies.welcome->software, feature);
    return true;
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

static void send_call(rd_server_connection *connection, rd_subrequest *subrequest)
{
    const rd_job *job = subrequest->job;
    rd_subrequest_enqueue(subrequest, NULL);
    if (job->sink.target.kind == RD_CONNECT)
        rd_subrequest_end(subrequest, RD_DONE);
    else if (subrequest->for_worker)
        rd_subrequest_end(subrequest, RD_READY);
    else if (job->sink.target.kind == RD_ASK)
        fail_unless_ok(subrequest, ask(connection, subrequest));
    else if (job->query.history && lacks(connection, "curand-history", subrequest))
        rd_subrequest_end(subrequest, RD_EXCLUDED);
    else if (job->query.needs_plan && lacks(connection, "arrays", subrequest))
        rd_subrequest_end(subrequest, RD_EXCLUDED);
    else if (rd_job_needs_mapping(job) || ring_is_faster(connection, job))
        send_with_mapping(connection, subrequest);
    else
        send_request(&connection->wire, subrequest, NULL);
}

/* ---- What the daemon sends ---- */

static bool is_as_asked(const rd_job *job, const randd_reply *reply)
{
    const char *dtype = job->query.message.dtype;
    const rd_engine *engine = rd_engine_find(job->query.request.engine);
    return (!*dtype || strcmp(dtype, reply->dtype) == 0) &&
           (!engine || engine->portable == reply->portable) &&
           (!job->planned || job->plan.value_bytes == reply->value_bytes);
}

static void on_start(rd_server_connection *connection, rd_subrequest *subrequest,
                     const Randd__Start *start)
{
    const rd_mapping *mapping = subrequest->call->mapping;
    const randd_reply reply = {.dtype = start->dtype,
                               .dims = start->dims,
                               .value_bytes = start->value_bytes,
                               .words_per_draw = start->words_per_draw,
                               .values_per_draw = start->values_per_draw,
                               .server = connection->server->text,
                               .backend = start->backend,
                               .transport = !mapping          ? RANDD_TRANSPORT_SOCKET
                                            : mapping->on_gpu ? RANDD_TRANSPORT_DEVICE
                                                              : RANDD_TRANSPORT_SHM,
                               .portable = !start->not_portable,
                               .curand_version = start->not_portable ? start->curand_version : 0};
    randd_status status = subrequest->job->sink.started || is_as_asked(subrequest->job, &reply)
                              ? rd_subrequest_accept(subrequest, &reply)
                              : rd_fail(&subrequest->error, RANDD_ERR_PROTOCOL,
                                        "%s began other values than were asked for", reply.server);
    if (status == RANDD_OK)
        rd_failover_on_start(&connection->daemons->failover, connection->daemon);
    else
        rd_subrequest_end(subrequest, status == RANDD_ERR_MISMATCH ? RD_EXCLUDED : RD_FAILED);
}

static void on_payload(rd_wire *wire, rd_subrequest *subrequest, randd_block block)
{
    void *destination = rd_sink_reserve(&subrequest->job->sink, &subrequest->blocks, block);
    rd_replies_direct(&wire->replies, destination);
    if (!destination)
        end_on(subrequest, RD_FAILED, &no_memory);
}

static void on_block(rd_wire *wire, rd_subrequest *subrequest, const rd_event *event)
{
    rd_sink *sink = &subrequest->job->sink;
    rd_mapping *mapping = event->call->mapping;
    if (mapping && mapping->on_gpu) {
        if (event->block.count != sink->total || event->block.bytes != sink->target.capacity) {
            rd_wire_fail(wire, RANDD_ERR_PROTOCOL, "the server sent a part of a GPU array");
            return;
        }
        rd_sink_take_array(sink, mapping->array);
    } else if (mapping) {
        if (!rd_sink_take_slot(sink, &subrequest->blocks, event->block, mapping, event->slot)) {
            end_on(subrequest, RD_FAILED, &no_memory);
            return;
        }
        /* Sends the Release now, so that the daemon refills this slot while the next is copied. */
        if (sink->target.kind == RD_FILL && event->call->next < event->call->end)
            rd_wire_flush(wire, -1);
    }
    rd_subrequest_advance(subrequest, event->block.count);
}

static void on_end(rd_server_connection *connection, rd_subrequest *subrequest,
                   const rd_event *event)
{
    rd_job *job = subrequest->job;
    const rd_error *failure = event->failure;
    if (!failure) {
        /* An empty GPU array has had no block. */
        if (job->sink.target.kind == RD_DEVICE_FILL)
            rd_sink_take_array(&job->sink, event->call->mapping->array);
        rd_subrequest_end(subrequest, RD_DONE);
        return;
    }
    if (failure->status == RANDD_ERR_UNKNOWN_NAME &&
        job->query.message.earlier_calls_case == RANDD__REQUEST__EARLIER_CALLS_HISTORY_DIGEST) {
        if (rd_query_spell_out_history(&job->query, &subrequest->error) == RANDD_OK)
            start(subrequest);
        else
            rd_subrequest_end(subrequest, RD_FAILED);
        return;
    }
    rd_outcome outcome = rd_failover_judge_request(failure->status);
    bool mapping_refused = outcome != RD_LOST && event->call->kind == RD_CALL_MAP;
    if (!mapping_refused) {
        end_on(subrequest, outcome, failure);
    } else if (!rd_job_needs_mapping(job)) {
        connection->no_rings_until = rd_now() + RING_RETRY_MS;
        send_request(&connection->wire, subrequest, NULL);
    } else if (failure->status == RANDD_ERR_LIMIT &&
               rd_mappings_trim(&connection->wire.mappings, 0)) {
        send_with_mapping(connection, subrequest);
    } else {
        end_on(subrequest, RD_EXCLUDED, failure);
    }
}

static void on_answer(rd_server_connection *connection, rd_subrequest *subrequest,
                      const Randd__ServerMessage *answer)
{
    randd_status status =
        rd_question_answer(subrequest->job->sink.target.question, connection->server->text,
                           connection->wire.replies.welcome, answer, &subrequest->error);
    rd_subrequest_end(subrequest, status == RANDD_OK ? RD_DONE : RD_FAILED);
}

static void on_reply(rd_server_connection *connection, rd_subrequest *subrequest,
                     const rd_event *event)
{
    if (event->kind >= RD_EVENT_END)
        subrequest->call = NULL;
    if (event->kind == RD_EVENT_START)
        on_start(connection, subrequest, event->message->start);
    else if (event->kind == RD_EVENT_PAYLOAD)
        on_payload(&connection->wire, subrequest, event->block);
    else if (event->kind == RD_EVENT_BLOCK)
        on_block(&connection->wire, subrequest, event);
    else if (event->kind == RD_EVENT_END)
        on_end(connection, subrequest, event);
    else if (event->kind == RD_EVENT_MAPPING)
        send_request(&connection->wire, subrequest, event->call->mapping);
    else if (event->kind == RD_EVENT_ANSWER)
        on_answer(connection, subrequest, event->message);
}

/* Requests in flight may finish here, but an endless one would only keep the daemon waiting. */
static void on_stopping(rd_server_connection *connection)
{
    static const rd_error cause = {RANDD_ERR_STOPPING, "the server is stopping"};
    connection->stopping = true;
    rd_failover_on_loss(&connection->daemons->failover, rd_now());
    while (!TAILQ_EMPTY(&connection->waiting))
        end_on(TAILQ_FIRST(&connection->waiting), RD_LOST, &cause);
    for (rd_call *call = TAILQ_FIRST(&connection->wire.replies.calls); call;
         call = TAILQ_NEXT(call, entry)) {
        rd_subrequest *owner = call->owner;
        if (owner && owner->job->query.message.endless)
            end_on(owner, RD_LOST, &cause);
    }
}

bool rd_server_connection_receive(rd_server_connection *connection, bool wait)
{
    bool received = rd_wire_receive(&connection->wire, wait);
    for (rd_event event; received && rd_wire_next_event(&connection->wire, &event);) {
        if (event.kind == RD_EVENT_WELCOME)
            rd_failover_on_greeting(&connection->daemons->failover, connection->daemon);
        else if (event.kind == RD_EVENT_STOPPING)
            on_stopping(connection);
        else
            on_reply(connection, event.call->owner, &event);
    }
    return received;
}

static rd_subrequest *any_subrequest(const rd_server_connection *connection)
{
    for (const rd_call *call = TAILQ_FIRST(&connection->wire.replies.calls); call;
         call = TAILQ_NEXT(call, entry))
        if (call->owner)
            return call->owner;
    return TAILQ_FIRST(&connection->waiting);
}

static void on_failure(rd_server_connection *connection)
{
    rd_error cause = connection->wire.error;
    rd_outcome outcome =
        rd_failover_judge_connection(cause.status, connection->wire.replies.welcome);
    if (outcome == RD_UNREACHED)
        rd_failover_on_unreached(&connection->daemons->failover, connection->daemon, cause.status,
                                 connection->opened_at, rd_now());
    else if (outcome == RD_FAILED)
        rd_error_set(&cause, cause.status, "%s: %s", connection->server->text,
                     connection->wire.error.message);
    else if (!connection->stopping)
        rd_failover_on_loss(&connection->daemons->failover, rd_now());
    for (rd_subrequest *subrequest; (subrequest = any_subrequest(connection));)
        end_on(subrequest, outcome, &cause);
}

bool rd_daemons_service(rd_daemons *daemons, int epoll_fd)
{
    bool closed = false;
    for (rd_server_connection *each = LIST_FIRST(&daemons->connections), *next; each; each = next) {
        next = LIST_NEXT(each, entry);
        while (can_send_next(each))
            send_call(each, TAILQ_FIRST(&each->waiting));
        rd_wire_flush(&each->wire, epoll_fd);
        if (rd_wire_failed(&each->wire))
            on_failure(each);
        else if (!each->stopping || any_subrequest(each))
            continue;
        close_connection(each, false);
        closed = true;
    }
    return closed;
}
