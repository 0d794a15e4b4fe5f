#include "client/lib/sources/daemon.h"

#include <stdlib.h>
#include <string.h>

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
                               .opened_at = rd_now(),
                               .one_ring = daemons->one_ring};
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
        const rd_call *call = event->call;
        if (call->next != call->end || call->value_bytes != sink->target.capacity / sink->total) {
            rd_wire_fail(wire, RANDD_ERR_PROTOCOL, "the server sent a part of a GPU array");
            return;
        }
        if (call->next == sink->total)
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
    if (!failure && subrequest->next < subrequest->end) {
        rd_server_connection_on_piece(connection, subrequest, event->call);
        return;
    }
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
    if (mapping_refused) {
        if (!rd_server_connection_on_no_mapping(connection, subrequest, event->call->mapping,
                                                failure->status))
            end_on(subrequest, RD_EXCLUDED, failure);
    } else if (failure->status != RANDD_ERR_LIMIT ||
               !rd_server_connection_on_limit(connection, subrequest, event->call)) {
        end_on(subrequest, outcome, failure);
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
        rd_server_connection_on_mapping(connection, subrequest, event->call->mapping);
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
    if (cause.status == RANDD_ERR_LIMIT && rd_server_connection_on_fatal_limit(connection))
        outcome = RD_LOST;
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
        rd_server_connection_send(each);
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
