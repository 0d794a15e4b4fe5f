#include "client/lib/transfer.h"

#include <stdlib.h>
#include <string.h>

void rd_transfers_init(rd_transfers *transfers, randd_client *client, const randd_options *options,
                       rd_tls *tls, rd_servers *servers)
{
    *transfers = (rd_transfers){
        .client = client,
        .daemons = {options, tls, servers, .failover.timeout_ms = options->failover_timeout_ms}};
    rd_cpu_source_init(&transfers->cpu);
    TAILQ_INIT(&transfers->run_queue.pending);
    TAILQ_INIT(&transfers->run_queue.producing);
    TAILQ_INIT(&transfers->retrying);
}

void rd_transfers_release(rd_transfers *transfers)
{
    free(transfers->spare);
}

static void find_candidates(randd_transfer *transfer)
{
    const rd_servers *servers = transfer->transfers->daemons.servers;
    rd_job *job = &transfer->job;
    rd_error *refusal = &transfer->local_refusal;
    refusal->status = RANDD_OK;
    rd_job_plan(job, servers->has_local, refusal);
    if (job->planned)
        rd_cpu_source_check(&transfer->transfers->cpu, job, refusal);
    bool local = servers->has_local && refusal->status == RANDD_OK;
    uint64_t daemons = rd_job_needs_mapping(job) ? servers->on_unix : servers->all;
    transfer->candidates = (rd_candidates){
        .daemons = local ? servers->before_local : daemons,
        .local = local,
        .small = job->sink.target.kind >= RD_SHAPE && job->expected_bytes <= RD_SMALL_BYTES &&
                 job->transport == RANDD_TRANSPORT_AUTO,
        .invalid = refusal->status != RANDD_OK && refusal->status != RANDD_ERR_UNSUPPORTED};
}

randd_status rd_transfer_open(rd_transfers *transfers, const rd_target *target,
                              const randd_request *request, randd_transfer **transfer,
                              rd_error *error)
{
    randd_transfer *made = transfers->spare ? transfers->spare : malloc(sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    transfers->spare = NULL;
    /* The rest is buffers, and clearing them would slow a small request. */
    memset(made, 0, offsetof(randd_transfer, job.query.storage));
    made->transfers = transfers;
    made->status = RANDD_AGAIN;
    LIST_INSERT_HEAD(&transfers->open, made, entry);
    randd_status status =
        rd_job_init(&made->job, target, request, transfers->daemons.options->transport, error);
    if (status != RANDD_OK) {
        rd_transfer_close(made);
        return status;
    }
    find_candidates(made);
    *transfer = made;
    return RANDD_OK;
}

void rd_transfer_close(randd_transfer *transfer)
{
    rd_reader *reader = &transfer->job.sink.reader;
    rd_reader_release_lent(reader);
    for (size_t i = 0; i < transfer->route_count; i++) {
        rd_subrequest_cancel(&transfer->routes[i].subrequest);
        rd_reader_clear(reader, &transfer->routes[i].subrequest.blocks);
    }
    if (transfer->routes != &transfer->only_route)
        free(transfer->routes);
    rd_job_release(&transfer->job);
    LIST_REMOVE(transfer, entry);
    free(transfer->transfers->spare);
    transfer->transfers->spare = transfer;
}

/* One subrequest with everything, unless striping applies and there is memory for it. */
static void make_routes(randd_transfer *transfer)
{
    const rd_daemons *daemons = &transfer->transfers->daemons;
    const rd_job *job = &transfer->job;
    size_t count = 0;
    uint64_t stripe = 0;
    if (daemons->options->flags & RANDD_STRIPE && daemons->servers->count > 1 && job->planned &&
        job->plan.engine->portable && !job->plan.endless && job->sink.target.kind != RD_DEVICE_FILL)
        count = rd_failover_stripe(daemons->servers->count, job->sink.total, job->plan.value_bytes,
                                   job->sink.target.kind == RD_READ, &stripe);
    rd_route *routes = count > 1 ? calloc(count, sizeof *routes) : NULL;
    transfer->routes = routes ? routes : &transfer->only_route;
    transfer->route_count = transfer->unfinished_routes = routes ? count : 1;
    transfer->stripe = routes ? stripe : job->sink.total;
}

static void take_stripe(rd_route *route)
{
    randd_transfer *transfer = route->transfer;
    const rd_daemons *daemons = &transfer->transfers->daemons;
    uint64_t first = transfer->unassigned, left = transfer->job.sink.total - first;
    transfer->unassigned += left < transfer->stripe ? left : transfer->stripe;
    rd_subrequest_assign(&route->subrequest, &transfer->transfers->run_queue, &transfer->job, first,
                         transfer->unassigned);
    rd_search_begin(&route->search, &daemons->failover,
                    transfer->route_count > 1
                        ? (size_t)(route - transfer->routes) % daemons->servers->count
                        : daemons->failover.preferred);
}

void rd_transfer_start(randd_transfer *transfer)
{
    make_routes(transfer);
    for (size_t i = 0; i < transfer->route_count; i++) {
        rd_route *route = &transfer->routes[i];
        route->transfer = transfer;
        take_stripe(route);
        rd_subrequest_enqueue(&route->subrequest, &transfer->transfers->run_queue.pending);
    }
}

/* Ends the transfer with the error that it holds. */
static void fail(randd_transfer *transfer)
{
    transfer->status = transfer->error.status;
    transfer->transfers->run_queue.progress++;
    for (size_t i = 0; i < transfer->route_count; i++)
        rd_subrequest_cancel(&transfer->routes[i].subrequest);
}

void rd_transfers_fail_all(rd_transfers *transfers, const rd_error *error)
{
    for (randd_transfer *each = LIST_FIRST(&transfers->open); each; each = LIST_NEXT(each, entry)) {
        each->error = *error;
        fail(each);
    }
}

static void explain_no_source(randd_transfer *transfer, const rd_search *search)
{
    const rd_servers *servers = transfer->transfers->daemons.servers;
    const rd_error *refusal = &transfer->local_refusal;
    uint64_t daemons = transfer->candidates.daemons;
    rd_error *error = &transfer->error;
    rd_error summary;
    rd_servers_summarize(servers, daemons, &summary);
    bool only_local_answered = servers->has_local && !transfer->job.sink.started &&
                               !search->rejected && refusal->status != RANDD_OK;
    if (!daemons && rd_job_needs_mapping(&transfer->job))
        rd_error_set(error, RANDD_ERR_UNSUPPORTED,
                     "%s memory needs a daemon on a Unix socket, and none is listed",
                     transfer->job.transport == RANDD_TRANSPORT_DEVICE ? "GPU" : "shared");
    else if (only_local_answered && daemons && refusal->status == RANDD_ERR_UNSUPPORTED)
        rd_error_set(error, refusal->status, "%s (%s)", refusal->message, summary.message);
    else if (only_local_answered)
        *error = *refusal;
    else
        rd_error_set(error, summary.status, "%s: %s",
                     search->lost ? "lost the server, and found no other" : "cannot connect",
                     summary.message);
}

static void find_source(rd_route *route)
{
    randd_transfer *transfer = route->transfer;
    rd_transfers *transfers = transfer->transfers;
    rd_source *source = NULL;
    rd_decision decision = rd_search_next(&route->search, &transfers->daemons.failover,
                                          &transfer->candidates, rd_now());
    switch (decision) {
    case RD_USE_DAEMON:
        source = rd_daemons_connect(&transfers->daemons, route->search.daemon);
        if (!source)
            rd_error_set(&transfer->error, RANDD_ERR_NO_MEMORY, "out of memory");
        break;
    case RD_USE_LOCAL:
    case RD_FALL_BACK:
        rd_sink_record_failover(&transfer->job.sink, false, decision == RD_FALL_BACK);
        source = &transfers->cpu.source;
        break;
    case RD_RETRY:
        rd_subrequest_enqueue(&route->subrequest, &transfers->retrying);
        return;
    case RD_GIVE_UP:
        if (!route->search.excluded)
            explain_no_source(transfer, &route->search);
        break;
    }
    route->started_at = route->subrequest.next;
    if (source)
        rd_subrequest_start(&route->subrequest, source);
    else
        fail(transfer);
}

static void leave_daemon(rd_route *route, rd_outcome outcome)
{
    randd_transfer *transfer = route->transfer;
    rd_servers *servers = transfer->transfers->daemons.servers;
    const rd_error *cause = &route->subrequest.error;
    rd_servers_set_error(servers, route->search.daemon, cause);
    if (outcome == RD_EXCLUDED)
        rd_error_set(&transfer->error, cause->status, "%s: %s",
                     servers->daemons[route->search.daemon].text, cause->message);
    if (route->subrequest.next != route->started_at)
        rd_search_on_values(&route->search);
    bool failed_over = rd_search_leave(&route->search, outcome, cause->status);
    rd_sink_record_failover(&transfer->job.sink, failed_over, false);
}

/* Takes the next step for a subrequest that is on no source. */
static void run(rd_route *route)
{
    randd_transfer *transfer = route->transfer;
    rd_subrequest *subrequest = &route->subrequest;
    rd_outcome outcome = subrequest->outcome;
    rd_subrequest_cancel(subrequest);
    if (outcome == RD_FAILED) {
        transfer->error = subrequest->error;
        fail(transfer);
        return;
    }
    if (outcome != RD_NO_OUTCOME && outcome != RD_DONE)
        leave_daemon(route, outcome);
    /* Asking again while blocks are unread would let each failover add another window. */
    if (subrequest->blocks.first)
        return;

    /* With nothing to fetch, a subrequest still needs some source's answer. */
    if (subrequest->next < subrequest->end || !(outcome == RD_DONE || transfer->job.sink.started)) {
        find_source(route);
    } else if (transfer->unassigned < transfer->job.sink.total) {
        take_stripe(route);
        find_source(route);
    } else {
        if (--transfer->unfinished_routes == 0)
            transfer->status = RANDD_OK;
        transfer->transfers->run_queue.progress++;
    }
}

static rd_route *first_route(const rd_subrequests *queue)
{
    return (rd_route *)TAILQ_FIRST(queue);
}

bool rd_transfers_run_pending(rd_transfers *transfers)
{
    rd_subrequests *pending = &transfers->run_queue.pending;
    for (rd_route *route;
         (route = first_route(&transfers->retrying)) && route->search.retry_at <= rd_now();)
        rd_subrequest_enqueue(&route->subrequest, pending);
    bool any = !TAILQ_EMPTY(pending);
    while (!TAILQ_EMPTY(pending))
        run(first_route(pending));
    return any;
}

rd_time rd_transfers_wake_time(const rd_transfers *transfers, rd_time now)
{
    if (!TAILQ_EMPTY(&transfers->run_queue.producing))
        return now;
    const rd_route *route = first_route(&transfers->retrying);
    return route ? route->search.retry_at : RD_NEVER;
}

bool rd_transfers_produce(rd_transfers *transfers)
{
    rd_subrequest *first = TAILQ_FIRST(&transfers->run_queue.producing);
    if (!first)
        return false;
    rd_subrequest_enqueue(first, &transfers->run_queue.producing);
    first->source->produce(first);
    return true;
}

/* A source on this thread makes a read's blocks only as they are asked for. */
static rd_subrequest *holder_of_next_block(randd_transfer *transfer)
{
    const rd_reader *reader = &transfer->job.sink.reader;
    for (size_t i = 0; i < transfer->route_count; i++) {
        rd_subrequest *each = &transfer->routes[i].subrequest;
        if (each->source && each->source->produce && each->next == reader->position) {
            each->source->produce(each);
            rd_transfers_run_pending(transfer->transfers);
        }
        if (rd_reader_can_lend(reader, &each->blocks))
            return each;
    }
    return NULL;
}

bool rd_transfer_is_ready(randd_transfer *transfer)
{
    return (transfer->job.sink.target.kind == RD_READ && holder_of_next_block(transfer)) ||
           transfer->status != RANDD_AGAIN;
}

const randd_block *rd_transfer_lend(randd_transfer *transfer)
{
    rd_subrequest *holder = holder_of_next_block(transfer);
    if (!holder)
        return NULL;
    const randd_block *block = rd_reader_lend(&transfer->job.sink.reader, &holder->blocks);
    transfer->transfers->run_queue.progress++;
    if (!holder->source && transfer->status == RANDD_AGAIN)
        rd_subrequest_enqueue(holder, &holder->run_queue->pending);
    else if (holder->source && holder->call)
        holder->source->consume(holder, block->bytes);
    return block;
}
