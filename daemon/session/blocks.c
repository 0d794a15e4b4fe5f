/* Cuts requests into blocks, has them filled ahead of the writing, and announces them in order. */
#include "daemon/session/parts.h"

#include <stdlib.h>

enum {
    /* Of one connection: one is written while the others are made. */
    SOCKET_BLOCKS = 4,
    /* With no pool buffer to be had, a request goes on in blocks this small. */
    SPARE_BLOCK_BYTES = 128 << 10,
    /* A short request is cut too, so that making and sending it overlap, but no finer than pays. */
    SHORT_REQUEST_CUTS = 4,
    LEAST_CPU_BLOCK_BYTES = 64 << 10,
    LEAST_GPU_BLOCK_BYTES = 512 << 10,
    WHOLE_VECTOR_VALUES = 256
};

static const rd_error out_of_memory = {RANDD_ERR_NO_MEMORY, "the daemon is out of memory"};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Blocks that end on whole draws and whole vector registers are quicker to make. */
static uint64_t values_in(size_t bytes, const rd_plan *plan)
{
    uint64_t values = bytes / plan->value_bytes;
    if (values > WHOLE_VECTOR_VALUES)
        return values - values % WHOLE_VECTOR_VALUES;
    return values ? values : 1;
}

uint64_t rd_blocks_choose_size(const rd_session *session, const rd_request *request)
{
    const rd_order *order = &request->order;
    const rd_mapping *mapping = request->mapping;
    size_t value_bytes = order->plan.value_bytes;
    if (mapping && mapping->region.device)
        return mapping->slot_bytes / value_bytes;
    /* A turn is a block, so a client's own choice of huge slots must not buy it longer turns. */
    size_t most = mapping ? least(mapping->slot_bytes, session->host->offer->ring_slot_bytes)
                          : session->host->pool->buffer_bytes;
    size_t fewest =
        rd_request_is_on_gpu(session, request) ? LEAST_GPU_BLOCK_BYTES : LEAST_CPU_BLOCK_BYTES;
    uint64_t cut_values = (order->end - order->first) / SHORT_REQUEST_CUTS + WHOLE_VECTOR_VALUES;
    size_t cut = least(cut_values, most) * value_bytes;
    return values_in(least(most, cut > fewest ? cut : fewest), &order->plan);
}

/* ---- Buffers ---- */

/* With may_shrink, the block may lose values so as to fit a spare buffer. */
static randd_status find_buffer(rd_session *session, rd_block *block, bool may_shrink,
                                rd_error *error)
{
    rd_pool *pool = session->host->pool;
    rd_task *task = &block->errand.job.task;
    task->out = block->bytes <= pool->buffer_bytes ? rd_pool_borrow(pool, session->tenant) : NULL;
    block->pooled = task->out != NULL;
    task->memory = block->pooled && pool->pinned ? RD_MEMORY_PINNED : RD_MEMORY_PAGEABLE;
    if (block->pooled)
        return RANDD_OK;
    if (may_shrink) {
        task->count = least(task->count, values_in(SPARE_BLOCK_BYTES, task->plan));
        block->bytes = task->count * task->plan->value_bytes;
    }
    if (rd_tenant_charge(session->tenant, RD_BUDGET_HOST, block->bytes, "a block", error) !=
        RANDD_OK)
        return error->status;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a block holds at least one value.
    task->out = malloc(block->bytes);
    if (task->out)
        return RANDD_OK;
    rd_tenant_refund(session->tenant, RD_BUDGET_HOST, block->bytes);
    *error = out_of_memory;
    return error->status;
}

static void give_up_buffer(rd_session *session, rd_block *block)
{
    void *buffer = block->errand.job.task.out;
    if (block->state == RD_BLOCK_EMPTY)
        return;
    block->state = RD_BLOCK_EMPTY;
    if (block->request->mapping) {
        block->request->mapping->free_slots |= UINT64_C(1) << block->slot;
    } else if (block->pooled) {
        rd_pool_return(session->host->pool, session->tenant, buffer);
    } else {
        free(buffer);
        rd_tenant_refund(session->tenant, RD_BUDGET_HOST, block->bytes);
    }
}

static void take_slot(rd_block *block, rd_mapping *mapping)
{
    rd_task *task = &block->errand.job.task;
    block->slot = (unsigned)__builtin_ctzll(mapping->free_slots);
    mapping->free_slots &= ~(UINT64_C(1) << block->slot);
    task->out = mapping->region.base + block->slot * mapping->slot_bytes;
    task->memory = mapping->region.memory;
    task->device = mapping->region.device ? mapping->region.device->ordinal : 0;
}

static void on_discarded(rd_session *session, rd_errand *errand);

void rd_block_discard(rd_session *session, rd_block *block)
{
    if (block->state == RD_BLOCK_FILLING) {
        block->errand.on_return = on_discarded;
        return;
    }
    rd_request *request = block->request;
    give_up_buffer(session, block);
    if (!request->mapping) {
        session->socket_blocks--;
        session->library_blocks -= request->route == RD_ROUTE_LIBRARY;
    }
    free(block);
    rd_request_let_go(session, request);
}

/* ---- Blocks that come back ---- */

static void count_time(const rd_session *session, const rd_job *job)
{
    rd_metrics *metrics = session->host->metrics;
    uint64_t taken = job->finished - job->started;
    rd_metrics_time(metrics, RD_LATENCY_FILL, rd_backend_label(job->on_gpu), taken);
    rd_metrics_count_by(metrics, RD_COUNT_GENERATING_NS, taken);
    const rd_outbox *outbox = &session->outbox;
    uint64_t from = job->started > outbox->writing_from ? job->started : outbox->writing_from;
    uint64_t until = least(job->finished, outbox->writing_until);
    if (from < until)
        rd_metrics_count_by(metrics, RD_COUNT_OVERLAP_NS, until - from);
}

/* A stuck GPU may yet read the plan and write the buffer, so neither is ever freed or reused. */
static void settle(rd_session *session, rd_block *block)
{
    const rd_job *job = &block->errand.job;
    block->state = job->abandoned ? RD_BLOCK_EMPTY : RD_BLOCK_READY;
    if (job->abandoned)
        block->request->users++;
    else if (job->error.status == RANDD_OK)
        count_time(session, job);
}

/* A ring has lost a slot for good, and only a new connection is sure to make a new ring. */
static void close_if_ring_is_lost(rd_session *session, bool lost)
{
    static const rd_error stuck = {RANDD_ERR_TIMEOUT,
                                   "the GPU is stuck in this connection's ring: connect again"};
    if (lost)
        rd_session_fail(session, &stuck);
}

static bool has_lost_its_ring(const rd_block *block)
{
    const rd_mapping *mapping = block->request->mapping;
    return block->errand.job.abandoned && mapping && !mapping->region.device;
}

static void on_discarded(rd_session *session, rd_errand *errand)
{
    rd_block *block = (rd_block *)errand;
    bool ring_lost = has_lost_its_ring(block);
    settle(session, block);
    rd_block_discard(session, block);
    close_if_ring_is_lost(session, ring_lost);
}

static void announce(rd_session *session, rd_request *request, rd_block *block)
{
    const rd_session_host *host = session->host;
    const rd_job *job = &block->errand.job;
    rd_metric_backend backend = rd_backend_label(job->on_gpu);
    rd_mapping *mapping = request->mapping;
    if (!request->answered)
        rd_metrics_time(host->metrics, RD_LATENCY_FIRST_BLOCK, backend,
                        host->now() - request->arrived);
    request->answered = true;
    rd_reply_block(session, request->id, job->task.first, block->bytes,
                   mapping ? &block->slot : NULL);
    if (!mapping) {
        rd_outbox_add_payload(session, block);
        return;
    }
    rd_metrics_delivered(host->metrics, backend,
                         mapping->region.device ? RD_METRIC_DEVICE_MEMORY : RD_METRIC_SHM,
                         job->task.count, block->bytes);
    mapping->held_slots |= UINT64_C(1) << block->slot;
    free(block);
    request->users--;
}

static void fill(rd_session *session, rd_block *block);

static void fail_block(rd_session *session, rd_block *block, const rd_error *error)
{
    /* After its header nothing but the payload may be sent, not even an error. */
    if (block->announced)
        session->broken = true;
    else
        rd_request_end(session, block->request, error);
}

static void fill_again(rd_session *session, rd_block *block)
{
    rd_error error;
    if (find_buffer(session, block, false, &error) == RANDD_OK)
        fill(session, block);
    else
        fail_block(session, block, &error);
}

static void on_filled(rd_session *session, rd_errand *errand)
{
    rd_block *block = (rd_block *)errand;
    rd_request *request = block->request;
    settle(session, block);
    if (has_lost_its_ring(block)) {
        close_if_ring_is_lost(session, true);
    } else if (errand->job.abandoned && !request->mapping) {
        fill_again(session, block);
    } else if (errand->job.error.status != RANDD_OK) {
        rd_error error = errand->job.error;
        give_up_buffer(session, block);
        fail_block(session, block, &error);
    } else if (!block->announced) {
        while ((block = STAILQ_FIRST(&request->blocks)) && block->state == RD_BLOCK_READY) {
            STAILQ_REMOVE_HEAD(&request->blocks, entry);
            announce(session, request, block);
        }
        rd_request_complete(session, request);
    }
}

/* ---- Starting blocks ---- */

static void fill(rd_session *session, rd_block *block)
{
    static const atomic_bool never;
    rd_job *job = &block->errand.job;
    job->route = block->request->route;
    /* The GPU would need a copy to reach a spare buffer. */
    if (job->route == RD_ROUTE_GPU && !block->request->mapping && !block->pooled &&
        block->bytes < session->host->offer->gpu_threshold_bytes)
        job->route = RD_ROUTE_CPU;
    job->task.cancelled = block->announced ? &never : &block->request->ended;
    block->errand.on_return = on_filled;
    block->state = RD_BLOCK_FILLING;
    rd_session_send_errand(session, &block->errand);
}

static bool can_start(const rd_session *session, const rd_request *request)
{
    if (request->next == request->order.end || request->started_bytes >= request->allowed_bytes)
        return false;
    /* libcurand's generators make one block after another. */
    if (request->route == RD_ROUTE_LIBRARY && !STAILQ_EMPTY(&request->blocks))
        return false;
    if (request->mapping)
        return request->mapping->free_slots != 0;
    /* Their seeks can be long, so they leave room for others. */
    if (request->route == RD_ROUTE_LIBRARY && session->library_blocks == SOCKET_BLOCKS - 1)
        return false;
    /* A tenant with many busy connections does better with one buffer for each. */
    return session->socket_blocks < SOCKET_BLOCKS &&
           (session->socket_blocks == session->library_blocks ||
            !rd_pool_is_scarce(session->host->pool, session->tenant));
}

static void start(rd_session *session, rd_request *request)
{
    rd_block *block = calloc(1, sizeof *block);
    if (!block) {
        rd_request_end(session, request, &out_of_memory);
        return;
    }
    rd_task *task = &block->errand.job.task;
    *task = (rd_task){.plan = &request->order.plan,
                      .plan_serial = request->serial,
                      .first = request->next,
                      .count = least(request->order.end - request->next, request->block_values)};
    block->request = request;
    block->bytes = task->count * task->plan->value_bytes;
    rd_error error;
    if (request->mapping) {
        take_slot(block, request->mapping);
    } else if (find_buffer(session, block, true, &error) == RANDD_OK) {
        session->socket_blocks++;
        session->library_blocks += request->route == RD_ROUTE_LIBRARY;
    } else {
        free(block);
        rd_request_end(session, request, &error);
        return;
    }
    request->users++;
    request->next += task->count;
    request->started_bytes += block->bytes;
    STAILQ_INSERT_TAIL(&request->blocks, block, entry);
    TAILQ_REMOVE(&session->requests, request, entry);
    TAILQ_INSERT_TAIL(&session->requests, request, entry);
    fill(session, block);
}

void rd_blocks_start(rd_session *session)
{
    for (rd_block *block = STAILQ_FIRST(&session->outbox.payloads); block;
         block = STAILQ_NEXT(block, entry))
        if (block->state == RD_BLOCK_EMPTY)
            fill_again(session, block);

    /* A request that starts a block moves to the back, so this meets it again after the others. */
    rd_request *request = TAILQ_FIRST(&session->requests);
    while (request && (session->socket_blocks < SOCKET_BLOCKS || session->mapping_count != 0)) {
        rd_request *next = TAILQ_NEXT(request, entry);
        if (can_start(session, request)) {
            start(session, request);
            if (!next)
                next = TAILQ_FIRST(&session->requests);
        }
        request = next;
    }
}

/* A portable block can always be made again, even one that is half written. */
void rd_blocks_shed(rd_session *session)
{
    for (rd_block *block = STAILQ_FIRST(&session->outbox.payloads); block;
         block = STAILQ_NEXT(block, entry))
        if (block->state == RD_BLOCK_READY && block->request->route != RD_ROUTE_LIBRARY)
            give_up_buffer(session, block);
}
