#include "daemon/session/blocks.h"

#include "core/cost.h"
#include "daemon/session/replies.h"

#include <stdlib.h>

enum {
    /* When the pool has no buffer for it, a request continues in heap blocks of this size. */
    SPARE_BLOCK_BYTES = 128 << 10,
    /* A short request is cut too, so that making and sending it overlap, down to these sizes. */
    SHORT_REQUEST_CUTS = 4,
    MIN_CPU_BLOCK_BYTES = 64 << 10,
    MIN_GPU_BLOCK_BYTES = 512 << 10,
    WHOLE_VECTOR_VALUES = 256,
    /* Values that are slow to make come in smaller blocks: of some milliseconds on one core. */
    MAX_CPU_BLOCK_COST = 16 << 20,
    MAX_GPU_BLOCK_COST = 512 << 20
};

static uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

uint64_t rd_block_choose_size(const rd_peer *peer, const rd_plan *plan, uint64_t count,
                              const rd_mapping *mapping, bool on_gpu)
{
    if (mapping && mapping->region.device)
        return mapping->slot_bytes / plan->value_bytes;
    /* A block is announced only when it is whole, so one in a huge slot would be slow to come. */
    size_t max_bytes = mapping ? min_u64(mapping->slot_bytes, peer->host->caps->ring_slot_bytes)
                               : peer->host->pool->buffer_bytes;
    uint64_t max_values = (on_gpu ? MAX_GPU_BLOCK_COST : MAX_CPU_BLOCK_COST) / rd_plan_cost(plan);
    if (rd_plan_surcharge(plan) > 0)
        max_bytes = min_u64(max_bytes, max_values * plan->value_bytes);
    size_t min_bytes = on_gpu ? MIN_GPU_BLOCK_BYTES : MIN_CPU_BLOCK_BYTES;
    uint64_t cut_values = count / SHORT_REQUEST_CUTS + WHOLE_VECTOR_VALUES;
    size_t cut = min_u64(cut_values, max_bytes) * plan->value_bytes;
    return rd_values_in(min_u64(max_bytes, cut > min_bytes ? cut : min_bytes), plan);
}

/* With may_shrink, the block may lose values so as to fit a spare buffer. */
static randd_status find_buffer(const rd_peer *peer, rd_block *block, bool may_shrink,
                                rd_error *error)
{
    rd_pool *pool = peer->host->pool;
    rd_fill_job *fill = &block->job.fill;
    fill->out =
        block->payload.bytes <= pool->buffer_bytes ? rd_pool_borrow(pool, peer->tenant) : NULL;
    block->pooled = fill->out != NULL;
    fill->memory = block->pooled && pool->pinned ? RD_MEMORY_PINNED : RD_MEMORY_PAGEABLE;
    if (block->pooled)
        return RANDD_OK;
    if (may_shrink) {
        fill->count = min_u64(fill->count, rd_values_in(SPARE_BLOCK_BYTES, fill->plan));
        block->payload.bytes = fill->count * fill->plan->value_bytes;
    }
    if (rd_tenant_charge(peer->tenant, RD_BUDGET_HOST, block->payload.bytes, "a block", error) !=
        RANDD_OK)
        return error->status;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a block holds at least one value.
    fill->out = malloc(block->payload.bytes);
    if (fill->out)
        return RANDD_OK;
    rd_tenant_refund(peer->tenant, RD_BUDGET_HOST, block->payload.bytes);
    return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
}

static void take_slot(rd_block *block, rd_mapping *mapping)
{
    rd_fill_job *fill = &block->job.fill;
    block->slot = (unsigned)__builtin_ctzll(mapping->free_slots);
    rd_mapping_set_slot(mapping, block->slot, RD_SLOT_FILLING);
    fill->out = mapping->region.base + block->slot * mapping->slot_bytes +
                (block->in_place ? fill->first * fill->plan->value_bytes : 0);
    fill->memory = mapping->region.memory;
    fill->device = mapping->region.device ? mapping->region.device->ordinal : 0;
}

static void release_buffer(const rd_peer *peer, rd_block *block)
{
    void *buffer = block->payload.data;
    if (!buffer)
        return;
    block->payload.data = NULL;
    if (block->mapping) {
        rd_mapping_set_slot(block->mapping, block->slot,
                            block->announced ? RD_SLOT_HELD : RD_SLOT_FREE);
    } else if (block->pooled) {
        rd_pool_return(peer->host->pool, peer->tenant, buffer);
    } else {
        free(buffer);
        rd_tenant_refund(peer->tenant, RD_BUDGET_HOST, block->payload.bytes);
    }
}

/* Gives the block somewhere to be made, and submits its job. */
static randd_status submit(rd_peer *peer, rd_block *block, bool may_shrink, rd_error *error)
{
    if (block->mapping)
        take_slot(block, block->mapping);
    else if (find_buffer(peer, block, may_shrink, error) != RANDD_OK)
        return error->status;
    /* The GPU would need a copy to reach a spare buffer. */
    bool cpu_is_quicker = block->route == RD_ROUTE_GPU && !block->mapping && !block->pooled &&
                          block->payload.bytes < peer->host->caps->gpu_threshold_bytes;
    block->job.route = cpu_is_quicker ? RD_ROUTE_CPU : block->route;
    if (block->chunk) {
        rd_fill_job *fill = &block->job.fill;
        fill->staged = (const char *)block->chunk->memory +
                       (fill->first - block->chunk->fill.first) * fill->plan->value_bytes;
        block->chunk->refs++;
        block->job.route = RD_ROUTE_COPY;
    }
    block->filling = true;
    block->submitted_at = peer->host->now();
    rd_peer_submit(peer, &block->job);
    return RANDD_OK;
}

rd_block *rd_block_start(rd_peer *peer, const rd_block_order *order, rd_error *error)
{
    rd_block *block = malloc(sizeof *block);
    if (!block) {
        rd_error_set(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
        return NULL;
    }
    *block = (rd_block){
        .job = {.fill = order->fill, .gpu = order->gpu, .in_ring = order->mapping != NULL},
        .payload.bytes = order->fill.count * order->fill.plan->value_bytes,
        .owner = order->owner,
        .mapping = order->mapping,
        .in_place = order->in_place,
        .route = order->route,
        .chunk = order->chunk};
    if (submit(peer, block, true, error) == RANDD_OK)
        return block;
    free(block);
    return NULL;
}

static uint64_t time_within(const rd_job *job, rd_period period)
{
    uint64_t from = job->started > period.from ? job->started : period.from;
    uint64_t until = min_u64(job->finished, period.until);
    return from < until ? until - from : 0;
}

static void count_time(const rd_peer *peer, const rd_job *job)
{
    uint64_t taken = job->finished - job->started;
    rd_metrics_time(RD_LATENCY_FILL, job->on_gpu, taken);
    rd_metrics_count_by(RD_COUNT_GENERATING_NS, taken);
    rd_metrics_count_by(RD_COUNT_OVERLAP_NS, time_within(job, peer->outbox.writing) +
                                                 time_within(job, peer->outbox.wrote));
}

randd_status rd_block_job_done(rd_peer *peer, rd_block *block, rd_error *error)
{
    const rd_job *job = &block->job;
    block->filling = false;
    if (block->chunk)
        rd_chunk_unref(block->chunk, peer->tenant);
    block->chunk = NULL;
    /* A stuck GPU may yet write to the buffer, so that is never freed or reused. */
    block->payload.data = job->abandoned ? NULL : job->fill.out;
    if (job->abandoned && !block->mapping && !block->discarded)
        return submit(peer, block, false, error);
    if (job->error.status == RANDD_OK) {
        count_time(peer, job);
        return RANDD_OK;
    }
    release_buffer(peer, block);
    *error = job->error;
    return error->status;
}

static void count_delivery(const rd_peer *peer, const rd_block *block, rd_metric_delivery delivery)
{
    rd_tenant_count_bytes(peer->tenant, block->payload.bytes, peer->host->now());
    rd_metrics_delivered(block->job.on_gpu, delivery, block->job.fill.count, block->payload.bytes);
}

void rd_block_announce(rd_peer *peer, rd_block *block, uint64_t id)
{
    /* Its payload must now follow, even if the request is cancelled. */
    static const atomic_bool never;
    block->job.fill.cancelled = &never;
    block->announced = true;
    const rd_mapping *mapping = block->mapping;
    rd_reply_block(peer, id, block->job.fill.first, block->payload.bytes,
                   mapping ? &block->slot : NULL);
    if (mapping)
        count_delivery(peer, block,
                       mapping->region.device ? RD_METRIC_DEVICE_MEMORY : RD_METRIC_SHM);
    else
        rd_outbox_add_payload(&peer->outbox, &block->payload);
}

void rd_block_sent(const rd_peer *peer, const rd_block *block)
{
    count_delivery(peer, block, RD_METRIC_SOCKET);
    rd_metrics_time(RD_LATENCY_WRITE, block->job.on_gpu, block->payload.write_ns);
    rd_metrics_count_by(RD_COUNT_WRITING_NS, block->payload.write_ns);
}

bool rd_block_discard(rd_peer *peer, rd_block *block)
{
    block->discarded = true;
    if (block->filling)
        return false;
    release_buffer(peer, block);
    free(block);
    return true;
}

/* A portable block can always be made again, even one that is half written. */
void rd_blocks_reclaim(rd_peer *peer)
{
    for (rd_payload *payload = STAILQ_FIRST(&peer->outbox.payloads); payload;
         payload = STAILQ_NEXT(payload, entry))
        if (rd_block_of(payload)->route != RD_ROUTE_CURAND)
            release_buffer(peer, rd_block_of(payload));
}

void rd_blocks_refill(rd_peer *peer)
{
    for (rd_payload *payload = STAILQ_FIRST(&peer->outbox.payloads); payload;
         payload = STAILQ_NEXT(payload, entry)) {
        rd_block *block = rd_block_of(payload);
        rd_error error;
        if (!payload->data && !block->filling && submit(peer, block, false, &error) != RANDD_OK)
            rd_outbox_shut(&peer->outbox, RD_OUTBOX_BROKEN);
    }
}
