/* A request from its arrival to its End. */
#include "daemon/service/log.h"
#include "daemon/session/parts.h"

#include <inttypes.h>
#include <stdlib.h>

/* A request within these costs the loop less than a trip to a worker would. The other engines pay
 * for a jump in each row. */
enum {
    AT_ONCE_ELEMENTS = 8192,
    AT_ONCE_JUMPS = 4
};

static _Atomic uint64_t last_serial;

rd_request *rd_request_find(const rd_session *session, uint64_t id)
{
    rd_request *request = TAILQ_FIRST(&session->requests);
    while (request && request->id != id)
        request = TAILQ_NEXT(request, entry);
    return request;
}

bool rd_request_is_on_gpu(const rd_session *session, const rd_request *request)
{
    return request->route != RD_ROUTE_CPU && session->host->offer->device_count != 0;
}

static randd_status find_mapping(const rd_session *session, const rd_order *order,
                                 rd_mapping **mapping, rd_error *error)
{
    *mapping = order->mapping ? rd_mapping_find(session, order->mapping) : NULL;
    if (order->mapping && !*mapping)
        return rd_fail(error, RANDD_ERR_INVALID, "this connection has no mapping %" PRIu64,
                       order->mapping);
    if (*mapping && (*mapping)->slot_bytes < order->plan.value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a value of %zu bytes does not fit a slot of %zu bytes",
                       order->plan.value_bytes, (*mapping)->slot_bytes);
    return RANDD_OK;
}

static randd_status choose_route(const rd_offer *offer, const rd_order *order,
                                 const rd_mapping *mapping, rd_route *route, rd_error *error)
{
    const rd_plan *plan = &order->plan;
    bool needs_library = !plan->engine->portable;
    bool needs_device = mapping && mapping->region.device;
    if (needs_library && offer->curand_version == 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "engine %s is not served here: %s",
                       plan->engine->name, offer->no_library.message);
    if ((needs_library || needs_device) && atomic_load(&offer->gpu_lost))
        return rd_fail(error, RANDD_ERR_SERVER,
                       "the daemon's GPU has failed, and this request needs it");
    bool large = order->end - order->first >=
                 (offer->gpu_threshold_bytes + plan->value_bytes - 1) / plan->value_bytes;
    if (needs_library)
        *route = RD_ROUTE_LIBRARY;
    else
        *route = needs_device || (large && rd_offer_has_gpu(offer)) ? RD_ROUTE_GPU : RD_ROUTE_CPU;
    return RANDD_OK;
}

static bool is_quick(const rd_order *order)
{
    const rd_plan *plan = &order->plan;
    /* A table with many dimensions is a matrix, which costs its square. */
    uint64_t elements = plan->table ? plan->dims * (uint64_t)(plan->dims / 8 + 1) : plan->dims;
    return !plan->endless && order->end - order->first <= AT_ONCE_ELEMENTS / elements &&
           (plan->engine->id == RD_PHILOX || plan->streams <= AT_ONCE_JUMPS);
}

/* Makes the values straight into the outbox: no thread, no block and no request in flight. */
static void answer_at_once(rd_session *session, uint64_t id, const rd_order *order)
{
    const rd_session_host *host = session->host;
    rd_buffer *frames = &session->outbox.frames;
    uint64_t began = host->now();
    uint64_t count = order->end - order->first;
    size_t bytes = count * order->plan.value_bytes;
    rd_reply_start(session, id, &order->plan, false);
    if (count != 0) {
        rd_reply_block(session, id, order->first, bytes, NULL);
        uint8_t *room = session->broken ? NULL : rd_buffer_reserve(frames, bytes);
        rd_scratch scratch;
        rd_error error;
        if (!room || rd_generate_in(&scratch, &order->plan, host->offer->isa, order->first, count,
                                    room, &error) != RANDD_OK) {
            session->broken = true;
            return;
        }
        frames->end += bytes;
    }
    rd_reply_end(session, id, NULL);
    uint64_t taken = host->now() - began;
    rd_metrics_delivered(host->metrics, RD_METRIC_CPU, RD_METRIC_SOCKET, count, bytes);
    rd_metrics_time(host->metrics, RD_LATENCY_FIRST_BLOCK, RD_METRIC_CPU, taken);
    rd_metrics_time(host->metrics, RD_LATENCY_REQUEST, RD_METRIC_CPU, taken);
}

/* On success the request owns the order's table. */
static randd_status put_in_flight(rd_session *session, const rd_message *message,
                                  rd_mapping *mapping, rd_route route, rd_error *error)
{
    if (rd_tenant_charge(session->tenant, RD_BUDGET_HOST, sizeof(rd_request), "a request", error) !=
        RANDD_OK)
        return error->status;
    rd_request *request = calloc(1, sizeof *request);
    if (!request) {
        rd_tenant_refund(session->tenant, RD_BUDGET_HOST, sizeof *request);
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    }
    request->id = message->id;
    request->serial = atomic_fetch_add(&last_serial, 1) + 1;
    request->order = message->order;
    request->mapping = mapping;
    request->route = route;
    request->next = message->order.first;
    request->allowed_bytes = message->order.window ? message->order.window : UINT64_MAX;
    request->block_values = rd_blocks_choose_size(session, request);
    request->arrived = session->host->now();
    request->users = 1;
    STAILQ_INIT(&request->blocks);
    if (mapping)
        mapping->users++;
    TAILQ_INSERT_TAIL(&session->requests, request, entry);
    session->request_count++;
    rd_metrics_add(session->host->metrics, RD_GAUGE_REQUESTS, 1);
    rd_reply_start(session, request->id, &request->order.plan,
                   rd_request_is_on_gpu(session, request));
    rd_request_complete(session, request);
    return RANDD_OK;
}

/* Returns whether a request has taken over the order. */
static bool accept_order(rd_session *session, rd_message *message)
{
    rd_error *refusal = &message->refusal;
    const rd_order *order = &message->order;
    rd_mapping *mapping;
    rd_route route;
    if (rd_session_admits(session, session->request_count, "requests in flight", refusal) !=
            RANDD_OK ||
        find_mapping(session, order, &mapping, refusal) != RANDD_OK ||
        choose_route(session->host->offer, order, mapping, &route, refusal) != RANDD_OK)
        return false;
    if (route != RD_ROUTE_CPU || mapping || !is_quick(order))
        return put_in_flight(session, message, mapping, route, refusal) == RANDD_OK;
    answer_at_once(session, message->id, order);
    return false;
}

void rd_request_begin(rd_session *session, rd_message *message)
{
    if (rd_request_find(session, message->id))
        rd_session_protocol_error(session, "a Request has the id of one in flight");
    if (message->refusal.status == RANDD_OK && (session->failed || !accept_order(session, message)))
        rd_order_release(&message->order, session->tenant);
    if (message->refusal.status != RANDD_OK) {
        rd_log_client(RD_LOG_DEBUG, "refused: %s", message->refusal.message);
        rd_reply_end(session, message->id, &message->refusal);
    }
}

void rd_request_let_go(rd_session *session, rd_request *request)
{
    if (--request->users != 0)
        return;
    if (request->mapping)
        rd_mapping_let_go(session, request->mapping);
    rd_order_release(&request->order, session->tenant);
    rd_tenant_refund(session->tenant, RD_BUDGET_HOST, sizeof *request);
    free(request);
}

void rd_request_end(rd_session *session, rd_request *request, const rd_error *error)
{
    const rd_session_host *host = session->host;
    rd_reply_end(session, request->id, error);
    rd_metrics_time(host->metrics, RD_LATENCY_REQUEST,
                    rd_backend_label(rd_request_is_on_gpu(session, request)),
                    host->now() - request->arrived);
    rd_metrics_add(host->metrics, RD_GAUGE_REQUESTS, -1);
    TAILQ_REMOVE(&session->requests, request, entry);
    session->request_count--;
    atomic_store(&request->ended, true);
    for (rd_block *block; (block = STAILQ_FIRST(&request->blocks));) {
        STAILQ_REMOVE_HEAD(&request->blocks, entry);
        rd_block_discard(session, block);
    }
    rd_request_let_go(session, request);
}

void rd_request_complete(rd_session *session, rd_request *request)
{
    if (request->next != request->order.end || !STAILQ_EMPTY(&request->blocks))
        return;
    rd_error exhausted;
    bool endless = request->order.plan.endless;
    if (endless)
        rd_plan_exhausted(&request->order.plan, &exhausted);
    rd_request_end(session, request, endless ? &exhausted : NULL);
}

void rd_request_cancel(rd_session *session, rd_request *request)
{
    static const rd_error cancelled = {RANDD_ERR_CANCELLED, "cancelled"};
    rd_request_end(session, request, &cancelled);
}
