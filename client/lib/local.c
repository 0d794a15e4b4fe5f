/* The address local: values made in this process, on the caller's thread. */
#include "client/lib/client.h"

enum {
    SMALL_BYTES = 64 << 10, /* made in about the time that a daemon's answer would take to come */
    READ_STEP_BYTES = 256 << 10,
    FILL_STEP_BYTES = 1 << 20,
    GUESSED_VALUE_BYTES = 8
};

static void make_plan(randd_transfer *transfer)
{
    const randd_client *client = transfer->client;
    rd_error *refusal = &transfer->local_refusal;
    transfer->planned =
        rd_plan_init(&transfer->plan, &transfer->query.request, refusal) == RANDD_OK;
    if (!transfer->planned)
        return;
    if (!transfer->plan.engine->portable)
        rd_error_set(refusal, RANDD_ERR_UNSUPPORTED,
                     "engine %s needs a daemon that has libcurand: local does not serve it",
                     transfer->plan.engine->name);
    else if (transfer->kind == RD_DEVICE_FILL)
        rd_error_set(refusal, RANDD_ERR_UNSUPPORTED, "GPU memory needs a daemon");
    else if (client->options.transport == RANDD_TRANSPORT_SHM && transfer->kind != RD_SHAPE)
        rd_error_set(refusal, RANDD_ERR_UNSUPPORTED, "shared memory needs a daemon");
    else if (client->isa_error.status != RANDD_OK)
        *refusal = client->isa_error;
}

void rd_local_plan(randd_transfer *transfer)
{
    const randd_client *client = transfer->client;
    bool has_local = client->servers.has_local;
    bool for_values = transfer->kind >= RD_SHAPE;
    /* A small fill from a daemon has no use for a plan, and no time for one. */
    bool small_fill = transfer->kind == RD_FILL && transfer->capacity <= SMALL_BYTES;
    if (for_values && (has_local || !small_fill))
        make_plan(transfer);
    transfer->local_can_serve = has_local && transfer->local_refusal.status == RANDD_OK;

    size_t value_bytes = transfer->planned ? transfer->plan.value_bytes : GUESSED_VALUE_BYTES;
    if (__builtin_mul_overflow(transfer->total, value_bytes, &transfer->expected_bytes))
        transfer->expected_bytes = UINT64_MAX;
    transfer->small = for_values && transfer->expected_bytes <= SMALL_BYTES &&
                      client->options.transport == RANDD_TRANSPORT_AUTO;
}

static randd_status start(randd_transfer *transfer, bool fell_back, rd_error *error)
{
    rd_plan *plan = &transfer->plan;
    if (!plan->table && rd_plan_build_table(plan, error) != RANDD_OK)
        return error->status;
    const randd_reply reply = {.dtype = rd_dtype_name(plan->dtype),
                               .dims = plan->dims,
                               .value_bytes = plan->value_bytes,
                               .words_per_draw = plan->words_per_draw,
                               .values_per_draw = plan->values_per_draw,
                               .server = "local",
                               .backend = "cpu",
                               .transport = RANDD_TRANSPORT_LOCAL,
                               .portable = 1,
                               .fell_back = fell_back};
    return rd_transfer_accept(transfer, &reply, error);
}

void rd_local_take(rd_leg *leg, bool fell_back)
{
    randd_transfer *transfer = leg->transfer;
    rd_error *error = &transfer->error;
    randd_status status = RANDD_OK;
    if (transfer->kind == RD_DESCRIBE)
        status = rd_describe_local(transfer->client, error);
    else if (transfer->kind != RD_CONNECT)
        status = start(transfer, fell_back, error);

    if (status != RANDD_OK) {
        rd_transfer_fail(transfer, error);
    } else if (leg->next == leg->end) {
        rd_leg_finish(leg);
    } else {
        leg->local = true;
        rd_leg_enqueue(leg, transfer->kind == RD_FILL ? &transfer->client->local_fills : NULL);
    }
}

static randd_status make_values(rd_leg *leg, rd_error *error)
{
    randd_transfer *transfer = leg->transfer;
    const rd_plan *plan = &transfer->plan;
    uint64_t end = plan->endless ? plan->total : leg->end;
    if (leg->next >= end)
        return rd_plan_exhausted(plan, error);
    size_t step_bytes = transfer->kind == RD_FILL ? FILL_STEP_BYTES : READ_STEP_BYTES;
    uint64_t count = (step_bytes + plan->value_bytes - 1) / plan->value_bytes;
    if (count > end - leg->next)
        count = end - leg->next;

    if (transfer->kind == RD_READ) {
        const randd_block block = {
            .bytes = count * plan->value_bytes, .count = count, .position = leg->next};
        leg->arriving = rd_piece_pool_take(&transfer->pool, block);
        if (!leg->arriving)
            return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    }
    void *out =
        leg->arriving ? leg->arriving->memory : transfer->out + leg->next * plan->value_bytes;
    if (rd_generate(plan, transfer->client->isa, leg->next, count, out, error) != RANDD_OK)
        return error->status;
    if (leg->arriving)
        STAILQ_INSERT_TAIL(&leg->pieces, leg->arriving, entry);
    leg->arriving = NULL;
    leg->next += count;
    return RANDD_OK;
}

void rd_local_step(rd_leg *leg)
{
    randd_transfer *transfer = leg->transfer;
    if (make_values(leg, &transfer->error) != RANDD_OK) {
        rd_transfer_fail(transfer, &transfer->error);
    } else if (leg->next == leg->end && !transfer->plan.endless) {
        rd_leg_detach(leg);
        rd_leg_continue(leg);
    } else {
        /* To the back of its queue, so that fills take turns. */
        rd_leg_enqueue(leg, leg->queue);
    }
}
