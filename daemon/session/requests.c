#include "daemon/session/requests.h"

#include "core/cost.h"
#include "daemon/session/pacing.h"
#include "daemon/session/replies.h"
#include "daemon/session/routing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    /* For each connection, so that one block is written while the others are made. */
    SOCKET_BLOCKS = 4,
    /* A request within these costs the loop less than a trip to a worker would. Engines other than
     * Philox pay for a jump in each row. */
    AT_ONCE_ELEMENTS = 8192,
    AT_ONCE_JUMPS = 4
};

struct rd_request {
    rd_routing routing; /* first, so that a launch casts to its request */
    TAILQ_ENTRY(rd_request) entry;
    uint64_t id;
    rd_mapping *mapping; /* NULL: on the socket */
    bool by_curand, on_gpu;
    uint64_t started_bytes, allowed_bytes;
    STAILQ_HEAD(, rd_block) blocks; /* started and not yet announced, in order */
    unsigned refs;                  /* its blocks, and the list until its End */
    atomic_bool ended;
    bool answered; /* a block has been announced */
    bool stuck;    /* in a launch, which may yet read the plan */
    uint64_t paid; /* bytes that it has taken out of its tenant's cap, and not yet used */
    uint64_t arrived;
    _Atomic uint64_t cpu_pace;
    rd_request_spec spec;
};

static _Atomic uint64_t last_serial;

void rd_requests_init(rd_requests *requests, rd_peer *peer, const rd_mappings *mappings)
{
    *requests = (rd_requests){.peer = peer, .mappings = mappings};
    TAILQ_INIT(&requests->list);
}

rd_request *rd_requests_find(const rd_requests *requests, uint64_t id)
{
    rd_request *request = TAILQ_FIRST(&requests->list);
    while (request && request->id != id)
        request = TAILQ_NEXT(request, entry);
    return request;
}

void rd_request_add_credit(rd_request *request, uint64_t bytes)
{
    if (__builtin_add_overflow(request->allowed_bytes, bytes, &request->allowed_bytes))
        request->allowed_bytes = UINT64_MAX;
}

/* ---- Ending ---- */

static void free_if_unused(rd_peer *peer, rd_request *request)
{
    if (request->refs != 0 || request->routing.ahead.launching)
        return;
    if (request->mapping)
        rd_mapping_unref(peer, request->mapping);
    if (request->stuck)
        return;
    rd_request_spec_release(&request->spec, peer->tenant);
    rd_tenant_refund(peer->tenant, RD_BUDGET_HOST, sizeof *request);
    free(request);
}

static void unref(rd_peer *peer, rd_request *request)
{
    request->refs--;
    free_if_unused(peer, request);
}

static void discard_block(rd_requests *requests, rd_block *block)
{
    rd_request *request = block->owner;
    if (!rd_block_discard(requests->peer, block))
        return;
    if (!request->mapping) {
        requests->socket_blocks--;
        requests->curand_blocks -= request->by_curand;
    }
    unref(requests->peer, request);
}

void rd_request_end(rd_requests *requests, rd_request *request, const rd_error *error)
{
    const rd_session_host *host = requests->peer->host;
    rd_reply_end(requests->peer, request->id, error);
    rd_metrics_time(RD_LATENCY_REQUEST, request->on_gpu, host->now() - request->arrived);
    rd_metrics_add(RD_GAUGE_REQUESTS, -1);
    atomic_fetch_sub(&requests->peer->tenant->requests, 1);
    rd_repay(requests->peer, request->paid);
    TAILQ_REMOVE(&requests->list, request, entry);
    requests->count--;
    atomic_store(&request->ended, true);
    rd_readahead_stop(&request->routing.ahead);
    for (rd_block *block; (block = STAILQ_FIRST(&request->blocks));) {
        STAILQ_REMOVE_HEAD(&request->blocks, entry);
        discard_block(requests, block);
    }
    unref(requests->peer, request);
}

void rd_requests_end(rd_requests *requests, rd_request_filter filter, const rd_error *error)
{
    for (rd_request *request = TAILQ_FIRST(&requests->list), *next; request; request = next) {
        next = TAILQ_NEXT(request, entry);
        if ((!filter.only_endless || request->spec.plan.endless) &&
            (!filter.only_mapping || request->mapping == filter.only_mapping))
            rd_request_end(requests, request, error);
    }
}

static void end_if_complete(rd_requests *requests, rd_request *request)
{
    if (request->routing.rest.count != 0 || !STAILQ_EMPTY(&request->blocks))
        return;
    rd_error exhausted;
    bool endless = request->spec.plan.endless;
    if (endless)
        rd_plan_exhausted(&request->spec.plan, &exhausted);
    rd_request_end(requests, request, endless ? &exhausted : NULL);
}

/* ---- Arriving ---- */

static randd_status find_mapping(const rd_mappings *mappings, const rd_request_spec *spec,
                                 rd_mapping **mapping, rd_error *error)
{
    *mapping = spec->mapping ? rd_mappings_find(mappings, spec->mapping) : NULL;
    if (spec->mapping && !*mapping)
        return rd_fail(error, RANDD_ERR_INVALID, "this connection has no mapping %" PRIu64,
                       spec->mapping);
    if (*mapping && (*mapping)->slot_bytes < spec->plan.value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a value of %zu bytes does not fit a slot of %zu bytes",
                       spec->plan.value_bytes, (*mapping)->slot_bytes);
    if (spec->in_place && (!*mapping || (*mapping)->slots != 1 ||
                           spec->end > (*mapping)->slot_bytes / spec->plan.value_bytes))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "in_place needs a mapping of one slot, which holds the first %" PRIu64
                       " values",
                       spec->end);
    return RANDD_OK;
}

static bool is_quick(const rd_request_spec *spec)
{
    const rd_plan *plan = &spec->plan;
    return !plan->endless && spec->end - spec->first <= AT_ONCE_ELEMENTS / rd_plan_work(plan) &&
           (plan->engine->id == RD_PHILOX ||
            plan->total / AT_ONCE_JUMPS <= plan->layout.row_values);
}

/* Makes the values straight into the outbox: no thread, no block and no request in flight. */
static void answer_at_once(rd_peer *peer, uint64_t id, const rd_request_spec *spec,
                           rd_ticket ticket)
{
    const rd_session_host *host = peer->host;
    uint64_t began = host->now();
    uint64_t count = spec->end - spec->first;
    size_t bytes = count * spec->plan.value_bytes;
    rd_reply_start(peer, id, &spec->plan, false);
    if (count != 0) {
        rd_reply_block(peer, id, spec->first, bytes, NULL);
        uint8_t *room = rd_outbox_extend(&peer->outbox, bytes);
        rd_scratch scratch;
        rd_error error;
        if (!room || rd_generate_in(&scratch, sizeof scratch, &spec->plan, host->caps->isa,
                                    spec->first, count, room, &error) != RANDD_OK) {
            rd_outbox_shut(&peer->outbox, RD_OUTBOX_BROKEN);
            return;
        }
    }
    rd_reply_end(peer, id, NULL);
    uint64_t taken = host->now() - began;
    rd_routing_record(peer, ticket, bytes, taken);
    rd_tenant_count_bytes(peer->tenant, bytes, began);
    rd_metrics_delivered(false, RD_METRIC_SOCKET, count, bytes);
    rd_metrics_time(RD_LATENCY_FIRST_BLOCK, false, taken);
    rd_metrics_time(RD_LATENCY_REQUEST, false, taken);
}

static randd_status put_in_flight(rd_requests *requests, uint64_t id, const rd_request_spec *spec,
                                  rd_mapping *mapping, rd_first_route first, rd_error *error)
{
    rd_peer *peer = requests->peer;
    if (rd_tenant_charge(peer->tenant, RD_BUDGET_HOST, sizeof(rd_request), "a request", error) !=
        RANDD_OK)
        return error->status;
    rd_request *request = calloc(1, sizeof *request);
    if (!request) {
        rd_tenant_refund(peer->tenant, RD_BUDGET_HOST, sizeof *request);
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    }
    request->id = id;
    request->spec = *spec;
    request->mapping = mapping;
    rd_fill_job fill = {.plan = &request->spec.plan,
                        .plan_serial = atomic_fetch_add(&last_serial, 1) + 1,
                        .first = spec->first,
                        .count = spec->end - spec->first,
                        .cancelled = &request->ended,
                        .cpu_pace = &request->cpu_pace};
    rd_routing_init(&request->routing, peer, mapping, &fill, first);
    request->routing.in_place = spec->in_place;
    request->by_curand = first.route == RD_ROUTE_CURAND;
    request->on_gpu = request->routing.ahead.staging ||
                      (first.route != RD_ROUTE_CPU && peer->host->caps->device_count != 0);
    request->allowed_bytes = spec->window ? spec->window : UINT64_MAX;
    request->arrived = peer->host->now();
    request->refs = 1;
    STAILQ_INIT(&request->blocks);
    if (mapping)
        rd_mapping_ref(mapping);
    TAILQ_INSERT_TAIL(&requests->list, request, entry);
    requests->count++;
    rd_metrics_add(RD_GAUGE_REQUESTS, 1);
    atomic_fetch_add(&peer->tenant->requests, 1);
    rd_reply_start(peer, id, &spec->plan, request->on_gpu);
    end_if_complete(requests, request);
    return RANDD_OK;
}

randd_status rd_requests_add(rd_requests *requests, uint64_t id, rd_request_spec *spec,
                             rd_error *error)
{
    rd_peer *peer = requests->peer;
    rd_mapping *mapping;
    rd_first_route first;
    if (find_mapping(requests->mappings, spec, &mapping, error) != RANDD_OK ||
        rd_routing_choose(peer, spec, mapping, &first, error) != RANDD_OK)
        return error->status;
    atomic_fetch_add_explicit(&peer->tenant->total_requests, 1, memory_order_relaxed);
    if (first.route != RD_ROUTE_CPU || mapping || !is_quick(spec) ||
        !rd_pay_at_once(peer, (spec->end - spec->first) * spec->plan.value_bytes))
        return put_in_flight(requests, id, spec, mapping, first, error);
    answer_at_once(peer, id, spec, first.ticket);
    rd_request_spec_release(spec, peer->tenant);
    return RANDD_OK;
}

/* ---- Blocks ---- */

static bool can_start(const rd_requests *requests, const rd_request *request)
{
    if (!rd_routing_has_block(&request->routing) ||
        request->started_bytes >= request->allowed_bytes)
        return false;
    /* cuRAND's host generators make one block after another. */
    if (request->by_curand && !STAILQ_EMPTY(&request->blocks))
        return false;
    if (request->mapping)
        return request->mapping->free_slots != 0;
    /* Their seeks can be long, so one block is kept for other requests. */
    if (request->by_curand && requests->curand_blocks == SOCKET_BLOCKS - 1)
        return false;
    /* A tenant with many busy connections does better with one buffer for each. */
    return requests->socket_blocks < SOCKET_BLOCKS &&
           (requests->socket_blocks == requests->curand_blocks ||
            !rd_pool_is_scarce(requests->peer->host->pool, requests->peer->tenant));
}

static void start_block(rd_requests *requests, rd_request *request)
{
    rd_routing *routing = &request->routing;
    size_t value_bytes = request->spec.plan.value_bytes;
    rd_error error;
    randd_status status = rd_pay_for_block(
        requests->peer, &request->paid, rd_routing_least_values(routing) * value_bytes,
        MIN(routing->rest.count, UINT32_MAX) * value_bytes, &error);
    if (status == RANDD_AGAIN)
        return;
    rd_block *block =
        status == RANDD_OK
            ? rd_routing_start_block(routing, request, request->paid / value_bytes, &error)
            : NULL;
    if (!block) {
        rd_request_end(requests, request, &error);
        return;
    }
    if (request->paid != UINT64_MAX)
        request->paid -= block->payload.bytes;
    if (!request->mapping) {
        requests->socket_blocks++;
        requests->curand_blocks += request->by_curand;
    }
    request->refs++;
    request->started_bytes += block->payload.bytes;
    STAILQ_INSERT_TAIL(&request->blocks, block, entry);
    TAILQ_REMOVE(&requests->list, request, entry);
    TAILQ_INSERT_TAIL(&requests->list, request, entry);
}

void rd_requests_start_blocks(rd_requests *requests)
{
    rd_peer *peer = requests->peer;
    rd_blocks_refill(peer);
    /* A request that starts a block moves to the back, so this meets it again after the others. */
    rd_request *request = TAILQ_FIRST(&requests->list);
    while (request && !rd_peer_is_paused(peer) &&
           (requests->socket_blocks < SOCKET_BLOCKS || requests->mappings->count != 0)) {
        rd_request *next = TAILQ_NEXT(request, entry);
        if (can_start(requests, request)) {
            start_block(requests, request);
            if (!next)
                next = TAILQ_FIRST(&requests->list);
        }
        request = next;
    }
}

static void announce_ready_blocks(rd_requests *requests, rd_request *request)
{
    const rd_session_host *host = requests->peer->host;
    for (rd_block *block; (block = STAILQ_FIRST(&request->blocks)) && block->payload.data;) {
        STAILQ_REMOVE_HEAD(&request->blocks, entry);
        if (!request->answered)
            rd_metrics_time(RD_LATENCY_FIRST_BLOCK, block->job.on_gpu,
                            host->now() - request->arrived);
        request->answered = true;
        rd_routing_block_ready(&request->routing, block);
        rd_block_announce(requests->peer, block, request->id);
        if (request->mapping)
            discard_block(requests, block);
    }
    end_if_complete(requests, request);
}

/* After a failure, the values are made as those of any other block are. */
static void launch_done(rd_peer *peer, rd_request *request)
{
    request->stuck |= request->routing.ahead.launch.abandoned;
    rd_routing_launch_done(&request->routing);
    if (atomic_load(&request->ended))
        rd_readahead_stop(&request->routing.ahead);
    free_if_unused(peer, request);
}

randd_status rd_requests_job_done(rd_requests *requests, rd_job *job, rd_error *error)
{
    if (job->route == RD_ROUTE_STAGE) {
        launch_done(requests->peer, (rd_request *)job);
        return RANDD_OK;
    }
    rd_block *block = (rd_block *)job;
    rd_request *request = block->owner;
    /* A stuck GPU may yet read the plan, so its request is never freed. If it was filling a ring,
     * that has lost a slot for good, and only a new connection is sure to make a new ring. */
    request->refs += job->abandoned;
    bool lost_ring = job->abandoned && request->mapping && !request->mapping->region.device;

    randd_status status = rd_block_job_done(requests->peer, block, error);
    if (block->discarded)
        discard_block(requests, block);
    else if (status == RANDD_OK && !block->announced)
        announce_ready_blocks(requests, request);
    else if (status != RANDD_OK && block->announced) /* not even an error may replace a payload */
        rd_outbox_shut(&requests->peer->outbox, RD_OUTBOX_BROKEN);
    else if (status != RANDD_OK && !lost_ring)
        rd_request_end(requests, request, error);
    if (!lost_ring)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_TIMEOUT,
                   "the GPU is stuck in this connection's ring: connect again");
}

void rd_requests_payload_done(rd_requests *requests, rd_payload *payload, bool was_sent)
{
    if (was_sent)
        rd_block_sent(requests->peer, rd_block_of(payload));
    discard_block(requests, rd_block_of(payload));
}

void rd_requests_check_time(rd_requests *requests)
{
    for (rd_request *each = TAILQ_FIRST(&requests->list); each; each = TAILQ_NEXT(each, entry))
        rd_routing_check_time(&each->routing);
}

bool rd_requests_await_gpu_array(const rd_requests *requests)
{
    const rd_request *first = TAILQ_FIRST(&requests->list);
    return first && first->mapping && first->mapping->region.device &&
           !STAILQ_EMPTY(&first->blocks);
}
