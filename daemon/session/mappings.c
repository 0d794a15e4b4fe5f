#include "daemon/session/mappings.h"

#include "daemon/session/replies.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_SLOTS = 64,
    SLOT_ALIGNMENT = 4096,
    MAX_DEFAULT_RING_BYTES = 1 << 30, /* librandd takes no larger */
    RESERVED_PART_OF_HOST_MEMORY = 32,
    DEVICE_GRANULE_BYTES = 2 << 20 /* what the driver rounds to */
};

#define MAX_SLOT_BYTES (UINT64_C(1) << 46)

rd_mapping *rd_mappings_find(const rd_mappings *mappings, uint64_t id)
{
    rd_mapping *mapping = LIST_FIRST(&mappings->list);
    while (mapping && mapping->id != id)
        mapping = LIST_NEXT(mapping, entry);
    return mapping;
}

static randd_status charge(const rd_mapping *mapping, rd_error *error)
{
    const rd_loan *loan = &mapping->loan;
    randd_status status =
        rd_tenant_charge(loan->tenant, RD_BUDGET_MAPPINGS, 1, "another mapping", error);
    if (status != RANDD_OK)
        return status;
    status = rd_tenant_charge_leaving(
        loan->tenant, loan->budget, loan->bytes, mapping->reserve,
        mapping->reserve ? "the mapping, beside a reserve for sockets" : "the mapping", error);
    if (status != RANDD_OK)
        rd_tenant_refund(loan->tenant, RD_BUDGET_MAPPINGS, 1);
    return status;
}

static randd_status open_region(rd_job *job, rd_error *error)
{
    rd_mapping *mapping = (rd_mapping *)job;
    const rd_session_host *host = mapping->host;
    if (charge(mapping, NULL) != RANDD_OK) {
        rd_loans_collect(host->loans, job->tenant);
        if (charge(mapping, error) != RANDD_OK)
            return error->status;
    }
    mapping->loan.is_mapping = true;
    if (rd_tenant_charge(job->tenant, RD_BUDGET_DESCRIPTORS, 1, "the mapping's descriptor",
                         error) != RANDD_OK)
        return error->status;
    if (rd_region_open(&mapping->region, host->caps, error) != RANDD_OK) {
        rd_tenant_refund(job->tenant, RD_BUDGET_DESCRIPTORS, 1);
        return error->status;
    }
    mapping->loan.mark = rd_loans_mark(host->loans, mapping->region.descriptor);
    return RANDD_OK;
}

static randd_status close_region(rd_job *job, rd_error *error)
{
    rd_mapping *mapping = (rd_mapping *)job;
    return rd_region_close(&mapping->region, mapping->host->caps, error);
}

static rd_job *submit(rd_peer *peer, rd_mapping *mapping, randd_status (*run)(rd_job *, rd_error *))
{
    mapping->job = (rd_job){.route = RD_ROUTE_MAPPER, .run = run};
    rd_peer_submit(peer, &mapping->job);
    return &mapping->job;
}

void rd_mapping_ref(rd_mapping *mapping)
{
    mapping->refs++;
}

rd_job *rd_mapping_unref(rd_peer *peer, rd_mapping *mapping)
{
    return --mapping->refs == 0 ? submit(peer, mapping, close_region) : NULL;
}

rd_job *rd_mappings_remove(rd_mappings *mappings, rd_peer *peer, rd_mapping *mapping)
{
    LIST_REMOVE(mapping, entry);
    if (!mapping->region.device)
        LIST_REMOVE(&mapping->shared, entry);
    mappings->count--;
    return rd_mapping_unref(peer, mapping);
}

void rd_mapping_set_slot(rd_mapping *mapping, unsigned slot, rd_slot_state state)
{
    uint64_t bit = UINT64_C(1) << slot;
    mapping->free_slots = (mapping->free_slots & ~bit) | (state == RD_SLOT_FREE ? bit : 0);
    mapping->held_slots = (mapping->held_slots & ~bit) | (state == RD_SLOT_HELD ? bit : 0);
}

bool rd_mappings_release(const rd_mappings *mappings, uint64_t id, uint64_t slot)
{
    rd_mapping *mapping = rd_mappings_find(mappings, id);
    if (!mapping || slot >= mapping->slots || !(mapping->held_slots >> slot & 1))
        return false;
    rd_mapping_set_slot(mapping, (unsigned)slot, RD_SLOT_FREE);
    return true;
}

static void destroy(const rd_peer *peer, rd_mapping *mapping)
{
    rd_metrics_add(RD_GAUGE_MAPPINGS, -1);
    if (mapping->job.abandoned)
        return;
    if (mapping->loan.is_mapping)
        rd_loans_add(peer->host->loans, &mapping->loan);
    free(mapping);
}

void rd_mappings_job_done(rd_mappings *mappings, rd_peer *peer, rd_job *job)
{
    rd_mapping *mapping = (rd_mapping *)job;
    if (job->run == close_region) {
        destroy(peer, mapping);
    } else if (job->error.status != RANDD_OK) {
        rd_reply_end(peer, mapping->id, &job->error);
        destroy(peer, mapping);
    } else if (peer->outbox.state != RD_OUTBOX_OPEN) {
        close(mapping->region.descriptor);
        rd_tenant_refund(peer->tenant, RD_BUDGET_DESCRIPTORS, 1);
        rd_mapping_unref(peer, mapping);
    } else {
        LIST_INSERT_HEAD(&mappings->list, mapping, entry);
        mappings->count++;
        mapping->shared = (rd_shared_memory){
            .id = mapping->id, .base = mapping->region.base, .bytes = mapping->region.bytes};
        if (!mapping->region.device)
            LIST_INSERT_HEAD(&mappings->origin->shared, &mapping->shared, entry);
        rd_reply_mapping(peer, mapping->id, &mapping->region, mapping->slots, mapping->slot_bytes);
    }
}

static randd_status find_device(const rd_capabilities *caps, const rd_map_spec *spec,
                                const rd_cuda_device **device, rd_error *error)
{
    if (caps->device_count == 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "no GPU memory: the daemon has no GPU (%s)",
                       caps->no_gpu.message);
    for (*device = caps->devices; *device < caps->devices + caps->device_count; ++*device)
        if (memcmp((*device)->uuid, spec->uuid, RD_GPU_UUID_BYTES) == 0)
            return RANDD_OK;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                   "the daemon does not use the client's GPU: name it with --device");
}

/* What the client leaves to the daemon is cut down until the ring fits. */
static void choose_slots(const rd_capabilities *caps, const rd_map_spec *spec, rd_mapping *mapping)
{
    uint64_t slot_bytes = MIN(caps->ring_slot_bytes, MAX_DEFAULT_RING_BYTES / MAX(spec->slots, 1));
    mapping->slot_bytes = roundup(spec->slot_bytes ? spec->slot_bytes : slot_bytes, SLOT_ALIGNMENT);
    uint64_t fitting = spec->on_device ? MAX_SLOTS : MAX_DEFAULT_RING_BYTES / mapping->slot_bytes;
    uint64_t slots = spec->slots ? spec->slots : MIN(caps->ring_slots, fitting);
    mapping->slots = (unsigned)MAX(slots, 1);
}

static randd_status lay_out(const rd_peer *peer, const rd_map_spec *spec, rd_mapping *mapping,
                            rd_error *error)
{
    const rd_capabilities *caps = peer->host->caps;
    if (!peer->access.passes_descriptors)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "%s memory needs a Unix socket, not TCP",
                       spec->on_device ? "GPU" : "shared");
    if (mapping->id == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "a mapping's id cannot be 0");
    if (spec->slots > MAX_SLOTS)
        return rd_fail(error, RANDD_ERR_INVALID, "slots is %" PRIu64 "; it is at most %d",
                       spec->slots, MAX_SLOTS);
    if (spec->slot_bytes > MAX_SLOT_BYTES)
        return rd_fail(error, RANDD_ERR_LIMIT, "slot_bytes is %" PRIu64 "; it is at most 2^46",
                       spec->slot_bytes);
    if (spec->on_device && find_device(caps, spec, &mapping->region.device, error) != RANDD_OK)
        return error->status;

    mapping->host = peer->host;
    mapping->refs = 1;
    choose_slots(caps, spec, mapping);
    mapping->free_slots = UINT64_MAX >> (MAX_SLOTS - mapping->slots);
    mapping->region.bytes = mapping->slots * mapping->slot_bytes;
    mapping->loan = (rd_loan){
        .tenant = peer->tenant,
        .budget = spec->on_device ? RD_BUDGET_GPU : RD_BUDGET_HOST,
        .bytes = roundup(mapping->region.bytes, spec->on_device ? DEVICE_GRANULE_BYTES : 1)};
    /* A client that is refused a ring falls back to the socket, so rings leave room for that. */
    if (!spec->on_device)
        mapping->reserve = peer->host->limits.host_bytes / RESERVED_PART_OF_HOST_MEMORY;
    return RANDD_OK;
}

rd_job *rd_mapping_open(rd_peer *peer, uint64_t id, const rd_map_spec *spec, rd_error *error)
{
    rd_mapping *mapping = calloc(1, sizeof *mapping);
    if (!mapping) {
        rd_error_set(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
        return NULL;
    }
    mapping->id = id;
    if (lay_out(peer, spec, mapping, error) != RANDD_OK) {
        free(mapping);
        return NULL;
    }
    rd_metrics_add(RD_GAUGE_MAPPINGS, 1);
    return submit(peer, mapping, open_region);
}
