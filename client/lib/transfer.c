#include "client/lib/transfer.h"

#include <stdlib.h>
#include <string.h>

void rd_transfers_init(rd_transfers *transfers, randd_client *client, const randd_options *options,
                       rd_tls *tls, rd_servers *servers)
{
    *transfers = (rd_transfers){.client = client};
    rd_sources_init(&transfers->sources, options, tls, servers);
}

void rd_transfers_release(rd_transfers *transfers)
{
    free(transfers->spare);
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
    const rd_sources *sources = &transfers->sources;
    randd_status status =
        rd_job_init(&made->job, target, request, sources->daemons.options, sources->cpu.isa, error);
    if (status != RANDD_OK) {
        rd_transfer_close(made);
        return status;
    }
    made->routing = (rd_routing){&transfers->sources, .error = &made->error,
                                 .local_refusal = &made->local_refusal};
    rd_routing_plan(&made->routing, &made->job);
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
    if (transfer->split)
        LIST_REMOVE(transfer->split, entry);
    free(transfer->split);
    rd_job_release(&transfer->job);
    LIST_REMOVE(transfer, entry);
    free(transfer->transfers->spare);
    transfer->transfers->spare = transfer;
}

void rd_transfer_start(randd_transfer *transfer)
{
    rd_transfers *transfers = transfer->transfers;
    rd_sources *sources = &transfers->sources;
    rd_job *job = &transfer->job;
    rd_split *split = transfer->split =
        rd_split_make(&transfer->routing, job, &transfers->penalties);
    transfer->routes = split ? split->routes : &transfer->only_route;
    transfer->route_count = split ? split->stripes.window : 1;
    for (size_t i = 0; i < transfer->route_count; i++) {
        transfer->routes[i].transfer = transfer;
        rd_subrequest_assign(&transfer->routes[i].subrequest, &sources->run_queue, job, 0,
                             job->sink.total);
    }
    if (split) {
        LIST_INSERT_HEAD(&transfers->splits, split, entry);
        rd_split_assign(split);
    } else {
        rd_route_begin(transfer->routes, sources, sources->daemons.failover.preferred);
    }
}

/* Ends the transfer with the error that it holds. */
static void fail(randd_transfer *transfer)
{
    transfer->status = transfer->error.status;
    transfer->transfers->sources.run_queue.progress++;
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

/* The route has all its values, though the caller may have yet to read them. */
static void finish(rd_route *route)
{
    randd_transfer *transfer = route->transfer;
    rd_split *split = transfer->split;
    if (split ? !rd_split_finish(split, route) : route->subrequest.blocks.first != NULL)
        return;
    transfer->status = split && split->endless
                           ? rd_plan_exhausted(&transfer->job.plan, &transfer->error)
                           : RANDD_OK;
    transfer->transfers->sources.run_queue.progress++;
}

/* Takes the next step for a subrequest that is on no source. False if the transfer must fail. */
static bool run(rd_route *route)
{
    randd_transfer *transfer = route->transfer;
    rd_subrequest *subrequest = &route->subrequest;
    rd_outcome outcome = subrequest->outcome;
    rd_subrequest_cancel(subrequest);
    if (outcome == RD_READY)
        return rd_route_delegate(route, &transfer->routing);
    if (transfer->split)
        rd_split_on_outcome(transfer->split, route, outcome);
    if (!rd_route_leave(route, &transfer->routing, outcome))
        return false;

    /* With nothing to fetch, a subrequest still needs some source's answer. */
    if (subrequest->next == subrequest->end && (outcome == RD_DONE || transfer->job.sink.started)) {
        finish(route);
        return true;
    }
    /* Asking again while blocks are unread would let each failover add another window. */
    if (subrequest->blocks.first)
        return true;
    if (transfer->split)
        rd_split_on_start(transfer->split, route);
    return rd_route_start(route, &transfer->routing);
}

static rd_route *first_route(const rd_subrequests *queue)
{
    return (rd_route *)TAILQ_FIRST(queue);
}

bool rd_transfers_run_pending(rd_transfers *transfers)
{
    rd_subrequests *pending = &transfers->sources.run_queue.pending;
    if (transfers->sources.pool.task_count > 0)
        rd_pool_collect(&transfers->sources.pool);
    for (rd_route *route;
         (route = first_route(&transfers->sources.retrying)) && route->search.retry_at <= rd_now();)
        rd_subrequest_enqueue(&route->subrequest, pending);
    bool any = !TAILQ_EMPTY(pending);
    for (rd_route *route; (route = first_route(pending));)
        if (!run(route))
            fail(route->transfer);
    return any;
}

bool rd_transfers_move_late(rd_transfers *transfers)
{
    bool moved = false;
    for (rd_split *each = LIST_FIRST(&transfers->splits); each; each = LIST_NEXT(each, entry))
        moved |= rd_split_move_late(each, rd_now());
    return moved;
}

rd_time rd_transfers_wake_time(const rd_transfers *transfers, rd_time now)
{
    if (!TAILQ_EMPTY(&transfers->sources.run_queue.producing))
        return now;
    const rd_route *route = first_route(&transfers->sources.retrying);
    rd_time wake = route ? route->search.retry_at : RD_NEVER;
    for (const rd_split *each = LIST_FIRST(&transfers->splits); each; each = LIST_NEXT(each, entry))
        wake = rd_sooner(wake, rd_split_wake_time(each, now));
    return wake;
}

bool rd_transfers_produce(rd_transfers *transfers)
{
    rd_subrequest *first = TAILQ_FIRST(&transfers->sources.run_queue.producing);
    if (!first)
        return false;
    rd_subrequest_enqueue(first, &transfers->sources.run_queue.producing);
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
    if (transfer->split)
        rd_split_start_clock(transfer->split);
    return (transfer->job.sink.target.kind == RD_READ && holder_of_next_block(transfer)) ||
           transfer->status != RANDD_AGAIN;
}

const randd_block *rd_transfer_lend(randd_transfer *transfer)
{
    rd_subrequest *holder = holder_of_next_block(transfer);
    if (!holder)
        return NULL;
    const randd_block *block = rd_reader_lend(&transfer->job.sink.reader, &holder->blocks);
    transfer->transfers->sources.run_queue.progress++;
    if (transfer->split)
        rd_split_stop_clock(transfer->split);
    if (!holder->source && transfer->status == RANDD_AGAIN)
        rd_subrequest_enqueue(holder, &holder->run_queue->pending);
    else if (holder->source && holder->call)
        holder->source->consume(holder, block->bytes);
    return block;
}
