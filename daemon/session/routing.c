#include "daemon/session/routing.h"

#include "core/clock.h"
#include "core/cost.h"

#include <sys/param.h>

enum {
    SPAN_BLOCKS = 8,
    GPU_HEAD_BLOCKS = 4,       /* what the GPU's workers make in one time slice */
    MIN_CHOICE_ELEMENTS = 512, /* a loop makes fewer in less time than any launch takes */
    SURPRISE_US = 500,
    READERS_PER_JOB = 32, /* that load a GPU as much as another process does */
    /* A client reads a ring more slowly from our cores' caches than from where the GPU writes.
     * That is part of the CPU's cost, but we cannot time it: it loses a nanosecond in so many. */
    CACHED_BYTES_PER_LOST_NS = 32
};

static uint64_t span_values(const rd_peer *peer, const rd_plan *plan, const rd_mapping *mapping)
{
    return SPAN_BLOCKS * rd_block_choose_size(peer, plan, UINT64_MAX, mapping, true);
}

static unsigned load_of(const rd_capabilities *caps, size_t gpu)
{
    return (rd_gpu_is_busy(caps, gpu) ? READERS_PER_JOB : 0) +
           atomic_load(&caps->staging[gpu].readers);
}

static size_t least_loaded_gpu(const rd_capabilities *caps)
{
    size_t best = 0;
    for (size_t gpu = 1; gpu < caps->device_count; gpu++)
        if (load_of(caps, gpu) < load_of(caps, best))
            best = gpu;
    return best;
}

static void refresh_probes(const rd_peer *peer)
{
    const rd_capabilities *caps = peer->host->caps;
    uint64_t now = peer->host->now();
    for (size_t gpu = 0; gpu < caps->device_count; gpu++)
        rd_probe_refresh(&caps->probes[gpu], now);
}

/* For the next span of a request that has this many values left. */
static rd_ticket choose_by_cost(const rd_peer *peer, const rd_plan *plan, uint64_t count,
                                const rd_mapping *mapping)
{
    const rd_capabilities *caps = peer->host->caps;
    refresh_probes(peer);
    const rd_probe *probe = &caps->probes[least_loaded_gpu(caps)];
    uint64_t values = MIN(count, span_values(peer, plan, mapping));
    rd_work_shape work = {.plan = plan,
                          .bytes = values * plan->value_bytes,
                          .in_ring = mapping != NULL,
                          .gpu_is_busy = atomic_load(&probe->busy),
                          .gpu_wait = atomic_load(&probe->wait)};
    rd_ticket ticket = rd_costs_choose(caps->costs, work,
                                       !work.gpu_is_busy && values * rd_plan_cost(plan) >=
                                                                caps->gpu_threshold_bytes);
    rd_metrics_count(ticket.on_gpu ? RD_COUNT_CHOSE_GPU : RD_COUNT_CHOSE_CPU);
    return ticket;
}

randd_status rd_routing_choose(const rd_peer *peer, const rd_request_spec *spec,
                               const rd_mapping *mapping, rd_first_route *first, rd_error *error)
{
    const rd_capabilities *caps = peer->host->caps;
    const rd_plan *plan = &spec->plan;
    bool needs_curand = !plan->engine->portable;
    bool needs_device = mapping && mapping->region.device;
    if (needs_curand && caps->curand_version == 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "engine %s is not served here: %s",
                       plan->engine->name, caps->no_curand.message);
    if ((needs_curand || needs_device) && atomic_load(&caps->gpu_lost))
        return rd_fail(error, RANDD_ERR_SERVER,
                       "the daemon's GPU has failed, and this request needs it");

    uint64_t count = spec->end - spec->first;
    *first = (rd_first_route){.route = RD_ROUTE_CPU};
    if (needs_curand || needs_device) {
        first->route = needs_curand ? RD_ROUTE_CURAND : RD_ROUTE_GPU;
    } else if (rd_has_gpu(caps) && !caps->costs) {
        if (count >= howmany(caps->gpu_threshold_bytes, plan->value_bytes))
            first->route = RD_ROUTE_GPU;
    } else if (rd_has_gpu(caps) && count > MIN_CHOICE_ELEMENTS / plan->dims) {
        first->ticket = choose_by_cost(peer, plan, count, mapping);
        first->route = first->ticket.on_gpu ? RD_ROUTE_GPU : RD_ROUTE_CPU;
    }
    return RANDD_OK;
}

void rd_routing_record(const rd_peer *peer, rd_ticket ticket, uint64_t bytes, uint64_t nanoseconds)
{
    const rd_capabilities *caps = peer->host->caps;
    if (ticket.kind == 0)
        return;
    rd_costs_record(caps->costs, ticket, bytes, nanoseconds);
    /* Another process may have started on the GPU. */
    if (ticket.on_gpu && ticket.expected != 0 &&
        (double)nanoseconds > 2 * ticket.expected * (double)bytes + SURPRISE_US * RD_MICROSECOND)
        for (size_t gpu = 0; gpu < caps->device_count; gpu++)
            rd_probe_expire(&caps->probes[gpu]);
}

/* ---- Spans ---- */

/* What is made in the usual way while the first launch waits for its turn. */
static uint64_t head_values(const rd_routing *routing, size_t gpu, uint64_t span)
{
    if (routing->route == RD_ROUTE_GPU)
        return GPU_HEAD_BLOCKS * routing->block_values;
    if (routing->ticket.expected == 0)
        return span;
    /* A probe waits half of a time slice, on average. */
    double bytes = 2 * (double)atomic_load(&routing->peer->host->caps->probes[gpu].wait) /
                   routing->ticket.expected;
    uint64_t spans = (uint64_t)MIN(bytes / (double)(span * routing->rest.plan->value_bytes), 1e6);
    return (spans + 1) * span;
}

static bool favours_staging(const rd_routing *routing, size_t gpu, uint64_t now)
{
    const rd_capabilities *caps = routing->peer->host->caps;
    if (routing->ticket.kind == 0)
        return routing->route == RD_ROUTE_GPU;
    /* On an idle GPU, a kernel with little to set up fills a ring sooner than a copy does. */
    if (routing->mapping && rd_kernel_is_quick(routing->rest.plan) && !rd_gpu_is_busy(caps, gpu))
        return false;
    return rd_costs_favour_staging(caps->costs, routing->ticket, now);
}

/* Gives how many values to make before the first chunk, or 0 if the request is not worth staging.
 */
static uint64_t plan_staging(const rd_routing *routing, uint64_t span, uint64_t now)
{
    const rd_capabilities *caps = routing->peer->host->caps;
    if (routing->ahead.staging || routing->rest.count <= 2 * span || !caps->staging ||
        !rd_has_gpu(caps))
        return 0;
    /* A launch cannot be cut into turns, and a kernel that is slower than a copy gains nothing. */
    if (rd_kernel_slowness(routing->rest.plan) > 1)
        return 0;
    /* Nor does one that waits for uploads, or looks for each short row. */
    if (rd_plan_has_arrays(routing->rest.plan) || rd_plan_surcharge(routing->rest.plan) > 0)
        return 0;
    size_t gpu = least_loaded_gpu(caps);
    uint64_t head = head_values(routing, gpu, span);
    uint64_t reading = now - MIN(now, routing->span_began + routing->span_waited);
    bool reader_is_quick = routing->span_bytes == 0 ||
                           rd_readahead_suits(&caps->staging[gpu], routing->span_bytes, reading);
    return routing->rest.count / 2 >= head && reader_is_quick && favours_staging(routing, gpu, now)
               ? head
               : 0;
}

/* Memory comes a moment after it is asked for, and would be gone again by the end of a slow span.
 * So this is tried at each block. */
static void try_staging(rd_routing *routing)
{
    const rd_capabilities *caps = routing->peer->host->caps;
    if (routing->head == 0 || !rd_has_gpu(caps))
        return;
    rd_fill_job staged = routing->rest;
    uint64_t head = MAX(routing->head, routing->span_end - staged.first);
    if (head >= staged.count)
        return;
    staged.first += head;
    staged.count -= head;
    rd_readahead_start(&routing->ahead, least_loaded_gpu(caps), &staged);
    if (routing->ahead.staging)
        routing->head = 0;
}

/* Its route has been chosen. */
static void begin_span(rd_routing *routing)
{
    const rd_fill_job *rest = &routing->rest;
    const rd_mapping *mapping = routing->mapping;
    bool has_gpu = routing->peer->host->caps->device_count != 0;
    bool on_gpu = has_gpu && routing->route != RD_ROUTE_CPU;
    routing->block_values =
        rd_block_choose_size(routing->peer, rest->plan, rest->count, mapping, on_gpu);
    routing->span_end = rest->first + rest->count;
    if (!has_gpu || routing->route == RD_ROUTE_CURAND || (mapping && mapping->region.device))
        return;

    uint64_t span = span_values(routing->peer, rest->plan, mapping);
    uint64_t now = routing->peer->host->now();
    routing->head = plan_staging(routing, span, now);
    routing->span_end = rest->first;
    try_staging(routing);
    const rd_chunk *front = rd_readahead_front(&routing->ahead);
    uint64_t count = MIN(span, front ? front->fill.first - rest->first : rest->count);
    routing->span_end = rest->first + count;
    routing->span_bytes = count * rest->plan->value_bytes;
    /* A reader on its way to the first chunk has not stalled. */
    routing->span_began = routing->ahead.moved_at = now;
    routing->span_waited = 0;
}

static void begin_next_span(rd_routing *routing)
{
    if (routing->ticket.kind != 0 && rd_has_gpu(routing->peer->host->caps)) {
        routing->ticket = choose_by_cost(routing->peer, routing->rest.plan, routing->rest.count,
                                         routing->mapping);
        routing->route = routing->ticket.on_gpu ? RD_ROUTE_GPU : RD_ROUTE_CPU;
    }
    begin_span(routing);
}

void rd_routing_init(rd_routing *routing, rd_peer *peer, rd_mapping *mapping,
                     const rd_fill_job *request, rd_first_route first)
{
    *routing = (rd_routing){.peer = peer,
                            .mapping = mapping,
                            .rest = *request,
                            .route = first.route,
                            .ticket = first.ticket};
    rd_readahead_init(&routing->ahead, peer);
    begin_span(routing);
}

/* ---- Blocks ---- */

static rd_chunk *chunk_of_next_block(const rd_routing *routing)
{
    rd_chunk *front = rd_readahead_front(&routing->ahead);
    return front && front->fill.first <= routing->rest.first ? front : NULL;
}

bool rd_routing_has_block(const rd_routing *routing)
{
    const rd_chunk *chunk = chunk_of_next_block(routing);
    return routing->rest.count != 0 && (!chunk || chunk->ready);
}

uint64_t rd_routing_least_values(const rd_routing *routing)
{
    bool is_array = routing->mapping && routing->mapping->region.device;
    return is_array ? MIN(routing->block_values, routing->rest.count) : 1;
}

static rd_block *start_block(rd_routing *routing, rd_block_order order, uint64_t max_values,
                             rd_error *error)
{
    order.mapping = routing->mapping;
    order.in_place = routing->in_place;
    order.fill = routing->rest;
    order.fill.count = max_values;
    rd_block *block = rd_block_start(routing->peer, &order, error);
    if (block) {
        routing->rest.first += block->job.fill.count;
        routing->rest.count -= block->job.fill.count;
    }
    return block;
}

static rd_block *copy_block(rd_routing *routing, void *owner, rd_chunk *chunk, uint64_t max_values,
                            rd_error *error)
{
    const rd_fill_job *rest = &routing->rest;
    uint64_t chunk_end = chunk->fill.first + chunk->fill.count;
    uint64_t values =
        rd_block_choose_size(routing->peer, rest->plan, UINT64_MAX, routing->mapping, true);
    rd_block_order order = {
        .owner = owner, .route = RD_ROUTE_GPU, .chunk = chunk, .gpu = routing->ahead.gpu};
    rd_block *block =
        start_block(routing, order, MIN(MIN(values, max_values), chunk_end - rest->first), error);
    routing->span_bytes = 0;
    if (rest->first == chunk_end)
        rd_readahead_pop(&routing->ahead);
    else
        rd_readahead_top_up(&routing->ahead);
    return block;
}

rd_block *rd_routing_start_block(rd_routing *routing, void *owner, uint64_t max_values,
                                 rd_error *error)
{
    const rd_fill_job *rest = &routing->rest;
    rd_chunk *chunk = chunk_of_next_block(routing);
    if (chunk)
        return copy_block(routing, owner, chunk, max_values, error);
    if (rest->first >= routing->span_end)
        begin_next_span(routing);
    else
        try_staging(routing);
    rd_block *block = start_block(
        routing, (rd_block_order){.owner = owner, .route = routing->route},
        MIN(MIN(routing->block_values, max_values), routing->span_end - rest->first), error);
    if (block && rest->first == routing->span_end)
        block->ticket = routing->ticket;
    return block;
}

/* A span's cost is the time in which the request waited for it to be made. Time in which it waited
 * only for its reader is left out. */
void rd_routing_block_ready(rd_routing *routing, const rd_block *block)
{
    uint64_t now = routing->peer->host->now();
    if (block->job.route != RD_ROUTE_COPY) {
        uint64_t waited = now - MAX(block->submitted_at, routing->ready_at);
        routing->span_waited += waited;
        routing->waited += waited;
        routing->ready_bytes += block->payload.bytes;
    }
    routing->ready_at = now;
    if (block->ticket.kind == 0)
        return;
    if (routing->mapping && !block->ticket.on_gpu)
        routing->waited += routing->ready_bytes / CACHED_BYTES_PER_LOST_NS;
    rd_routing_record(routing->peer, block->ticket, routing->ready_bytes, routing->waited);
    routing->ready_bytes = routing->waited = 0;
}

void rd_routing_launch_done(rd_routing *routing)
{
    rd_readahead *ahead = &routing->ahead;
    const rd_job *launch = &ahead->launch;
    rd_readahead_launch_done(ahead);
    if (routing->ticket.kind == 0 || launch->error.status != RANDD_OK)
        return;
    /* The wait for a time slice is hidden behind other work, so it does not count. */
    const rd_capabilities *caps = routing->peer->host->caps;
    uint64_t taken = launch->finished - launch->started;
    taken -= MIN(taken, 2 * atomic_load(&caps->probes[ahead->gpu].wait));
    rd_costs_record_staging(caps->costs, routing->ticket, ahead->launch_bytes, taken,
                            launch->finished);
    if (!favours_staging(routing, ahead->gpu, launch->finished))
        ahead->rest.count = 0;
    refresh_probes(routing->peer);
}

void rd_routing_check_time(rd_routing *routing)
{
    if (!rd_readahead_is_stalled(&routing->ahead))
        return;
    rd_readahead_stop(&routing->ahead);
    /* It is staged again only after a span that it reads quickly. */
    routing->span_bytes = 1;
    routing->span_began = 0;
}
