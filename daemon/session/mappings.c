/* Memory that the client maps, and who has each slot of it. */
#include "daemon/session/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_SLOTS = 64,
    SLOT_ALIGNMENT = 4096,
    RESERVED_PART_OF_HOST_MEMORY = 32,
    DEVICE_GRANULE_BYTES = 2 << 20 /* what the driver rounds to */
};

#define MOST_SLOT_BYTES (UINT64_C(1) << 46)

rd_mapping *rd_mapping_find(const rd_session *session, uint64_t id)
{
    rd_mapping *mapping = LIST_FIRST(&session->mappings);
    while (mapping && mapping->id != id)
        mapping = LIST_NEXT(mapping, entry);
    return mapping;
}

static rd_budget budget_of(const rd_mapping *mapping)
{
    return mapping->region.device ? RD_BUDGET_GPU : RD_BUDGET_HOST;
}

static void forget(rd_session *session, rd_errand *errand)
{
    rd_mapping *mapping = (rd_mapping *)errand;
    rd_metrics_add(session->host->metrics, RD_GAUGE_MAPPINGS, -1);
    if (errand->job.abandoned)
        return;
    rd_tenant_refund(session->tenant, budget_of(mapping), mapping->charge);
    free(mapping);
}

static void send_to_mapper(rd_session *session, rd_mapping *mapping,
                           randd_status (*chore)(rd_job *, rd_error *),
                           void (*on_return)(rd_session *, rd_errand *))
{
    mapping->errand =
        (rd_errand){.job = {.route = RD_ROUTE_MAPPER, .chore = chore}, .on_return = on_return};
    rd_session_send_errand(session, &mapping->errand);
}

static randd_status close_region(rd_job *job, rd_error *error)
{
    rd_mapping *mapping = (rd_mapping *)job;
    return rd_region_close(&mapping->region, mapping->offer, error);
}

void rd_mapping_let_go(rd_session *session, rd_mapping *mapping)
{
    if (--mapping->users == 0)
        send_to_mapper(session, mapping, close_region, forget);
}

static void forget_and_read_on(rd_session *session, rd_errand *errand)
{
    session->inbox.paused = false;
    forget(session, errand);
}

void rd_mapping_end(rd_session *session, rd_mapping *mapping)
{
    if (!mapping)
        return;
    for (rd_request *request = TAILQ_FIRST(&session->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, entry);
        if (request->mapping == mapping)
            rd_request_cancel(session, request);
    }
    LIST_REMOVE(mapping, entry);
    session->mapping_count--;
    if (mapping->users > 1 || session->failed) {
        rd_mapping_let_go(session, mapping);
        return;
    }
    /* So a Map that follows finds the memory free. */
    session->inbox.paused = true;
    send_to_mapper(session, mapping, close_region, forget_and_read_on);
}

void rd_mapping_take_back(rd_session *session, uint64_t id, uint64_t slot)
{
    rd_mapping *mapping = rd_mapping_find(session, id);
    if (!mapping || slot >= mapping->slots || !(mapping->held_slots >> slot & 1)) {
        rd_session_protocol_error(session, "a Release of a slot that the client does not hold");
        return;
    }
    mapping->held_slots &= ~(UINT64_C(1) << slot);
    mapping->free_slots |= UINT64_C(1) << slot;
}

static randd_status open_region(rd_job *job, rd_error *error)
{
    rd_mapping *mapping = (rd_mapping *)job;
    return rd_region_open(&mapping->region, mapping->offer, error);
}

static void on_opened(rd_session *session, rd_errand *errand)
{
    rd_mapping *mapping = (rd_mapping *)errand;
    session->inbox.paused = false;
    if (errand->job.error.status != RANDD_OK) {
        rd_reply_end(session, mapping->id, &errand->job.error);
        forget(session, errand);
    } else if (session->failed) {
        close(mapping->region.descriptor);
        rd_mapping_let_go(session, mapping);
    } else {
        LIST_INSERT_HEAD(&session->mappings, mapping, entry);
        session->mapping_count++;
        rd_outbox_add_descriptor(session, mapping->region.descriptor);
        rd_reply_mapping(session, mapping);
    }
}

static randd_status find_device(const rd_offer *offer, const rd_map_order *order,
                                const rd_cuda_device **device, rd_error *error)
{
    if (offer->device_count == 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "no GPU memory: the daemon has no GPU (%s)",
                       offer->no_gpu.message);
    for (*device = offer->devices; *device < offer->devices + offer->device_count; ++*device)
        if (memcmp((*device)->uuid, order->uuid, RD_UUID_BYTES) == 0)
            return RANDD_OK;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                   "the daemon does not use the client's GPU: name it with --device");
}

static uint64_t round_up(uint64_t bytes, uint64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* A client that is refused a ring falls back to the socket, so rings leave room for that. */
static randd_status charge(const rd_session *session, const rd_mapping *mapping, rd_error *error)
{
    rd_budget budget = budget_of(mapping);
    uint64_t reserve = budget == RD_BUDGET_HOST
                           ? session->host->limits.host_bytes / RESERVED_PART_OF_HOST_MEMORY
                           : 0;
    if (rd_tenant_charge(session->tenant, budget, mapping->charge + reserve,
                         reserve ? "the mapping and a reserve for sockets" : "the mapping",
                         error) != RANDD_OK)
        return error->status;
    rd_tenant_refund(session->tenant, budget, reserve);
    return RANDD_OK;
}

static randd_status lay_out(const rd_session *session, const rd_message *message,
                            rd_mapping *mapping, rd_error *error)
{
    const rd_offer *offer = session->host->offer;
    const rd_map_order *order = &message->map;
    if (!session->passes_descriptors)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "%s memory needs a Unix socket, not TCP",
                       order->on_device ? "GPU" : "shared");
    if (message->id == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "a mapping's id cannot be 0");
    if (order->slots > MOST_SLOTS)
        return rd_fail(error, RANDD_ERR_INVALID, "slots is %" PRIu64 "; it is at most %d",
                       order->slots, MOST_SLOTS);
    if (order->slot_bytes > MOST_SLOT_BYTES)
        return rd_fail(error, RANDD_ERR_LIMIT, "slot_bytes is %" PRIu64 "; it is at most 2^46",
                       order->slot_bytes);
    if (order->on_device && find_device(offer, order, &mapping->region.device, error) != RANDD_OK)
        return error->status;

    mapping->offer = offer;
    mapping->id = message->id;
    mapping->users = 1;
    mapping->slots = (unsigned)(order->slots ? order->slots : offer->ring_slots);
    mapping->slot_bytes =
        round_up(order->slot_bytes ? order->slot_bytes : offer->ring_slot_bytes, SLOT_ALIGNMENT);
    mapping->free_slots = UINT64_MAX >> (MOST_SLOTS - mapping->slots);
    mapping->region.bytes = mapping->slots * mapping->slot_bytes;
    mapping->charge = round_up(mapping->region.bytes, order->on_device ? DEVICE_GRANULE_BYTES : 1);
    return charge(session, mapping, error);
}

static randd_status start_opening(rd_session *session, const rd_message *message, rd_error *error)
{
    if (rd_session_admits(session, session->mapping_count, "mappings", error) != RANDD_OK)
        return error->status;
    rd_mapping *mapping = calloc(1, sizeof *mapping);
    if (!mapping)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    if (lay_out(session, message, mapping, error) != RANDD_OK) {
        free(mapping);
        return error->status;
    }
    rd_metrics_add(session->host->metrics, RD_GAUGE_MAPPINGS, 1);
    /* So a request that follows finds the mapping, and a connection has one descriptor at most. */
    session->inbox.paused = true;
    send_to_mapper(session, mapping, open_region, on_opened);
    return RANDD_OK;
}

void rd_mapping_begin(rd_session *session, rd_message *message)
{
    rd_error *refusal = &message->refusal;
    if (rd_mapping_find(session, message->id) || rd_request_find(session, message->id))
        rd_session_protocol_error(session, "a Map has the id of a mapping or a request in flight");
    else if (refusal->status != RANDD_OK || start_opening(session, message, refusal) != RANDD_OK)
        rd_reply_end(session, message->id, refusal);
}
