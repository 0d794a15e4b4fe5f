/* Transfers as the caller sees them. */
#include "client/lib/client.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIPE_BYTES = 4 << 20, /* within a read's window, so that a leg never waits for another */
    LEGS_PER_DAEMON = 2,    /* so that a daemon does not idle between stripes */
    FILL_STRIPES_PER_LEG = 8
};

static void free_transfer(randd_transfer *transfer)
{
    rd_piece_pool_give_back(&transfer->pool, transfer->lent);
    for (size_t i = 0; i < transfer->leg_count; i++) {
        rd_leg *leg = &transfer->legs[i];
        rd_leg_detach(leg);
        while (!STAILQ_EMPTY(&leg->pieces)) {
            rd_piece *piece = STAILQ_FIRST(&leg->pieces);
            STAILQ_REMOVE_HEAD(&leg->pieces, entry);
            rd_piece_pool_give_back(&transfer->pool, piece);
        }
    }
    if (transfer->legs != &transfer->only_leg)
        free(transfer->legs);
    rd_piece_pool_release(&transfer->pool);
    randd_device_release(transfer->array);
    rd_plan_release(&transfer->plan);
    rd_query_release(&transfer->query);
    LIST_REMOVE(transfer, entry);
    free(transfer->client->spare_transfer);
    transfer->client->spare_transfer = transfer;
}

static randd_status take_request(randd_transfer *transfer, const randd_request *request,
                                 rd_error *error)
{
    rd_query *query = &transfer->query;
    if (rd_query_init(query, request, error) != RANDD_OK)
        return error->status;
    transfer->total = transfer->kind == RD_SHAPE ? 0 : query->total;
    if (!query->message.endless || transfer->kind == RD_READ)
        return RANDD_OK;
    if (transfer->kind != RD_SHAPE)
        return rd_fail(error, RANDD_ERR_INVALID, "an endless request can only be read in blocks");
    /* The protocol has no empty part of an endless request. A malformed one goes as it is. */
    if (query->request.count == 0 && query->request.streams <= 1) {
        query->message.endless = false;
        query->total = 0;
    }
    return RANDD_OK;
}

randd_status rd_transfer_new(randd_client *client, rd_transfer_kind kind,
                             const randd_request *request, randd_transfer **transfer)
{
    randd_status status = rd_client_enter(client);
    if (status != RANDD_OK)
        return status;
    randd_transfer *made = client->spare_transfer ? client->spare_transfer : malloc(sizeof *made);
    if (!made)
        return rd_fail(&client->error, RANDD_ERR_NO_MEMORY, "out of memory");
    client->spare_transfer = NULL;
    *made = (randd_transfer){.client = client, .kind = kind, .status = RANDD_AGAIN};
    rd_piece_pool_init(&made->pool);
    LIST_INSERT_HEAD(&client->transfers, made, entry);
    if (kind != RD_CONNECT && kind != RD_DESCRIBE)
        status = take_request(made, request, &client->error);
    if (status == RANDD_OK)
        *transfer = made;
    else
        free_transfer(made);
    return status;
}

/* One leg with everything, unless striping applies and there is memory for it. */
static void cut_into_legs(randd_transfer *transfer)
{
    const randd_client *client = transfer->client;
    const rd_servers *servers = &client->servers;
    transfer->legs = &transfer->only_leg;
    transfer->leg_count = 1;
    transfer->stripe = transfer->total;
    if (!(client->options.flags & RANDD_STRIPE) || servers->count < 2 || !transfer->planned ||
        !transfer->plan.engine->portable || transfer->plan.endless ||
        transfer->kind == RD_DEVICE_FILL)
        return;

    size_t count = LEGS_PER_DAEMON * servers->count;
    uint64_t stripe = STRIPE_BYTES / transfer->plan.value_bytes;
    if (transfer->kind == RD_FILL && transfer->total / count / FILL_STRIPES_PER_LEG > stripe)
        stripe = transfer->total / count / FILL_STRIPES_PER_LEG;
    if (transfer->total / stripe < count)
        count = transfer->total / stripe;
    rd_leg *legs = count > 1 ? calloc(count, sizeof *legs) : NULL;
    if (legs) {
        transfer->legs = legs;
        transfer->leg_count = count;
        transfer->stripe = stripe;
    }
}

void rd_transfer_begin(randd_transfer *transfer)
{
    rd_local_plan(transfer);
    cut_into_legs(transfer);
    transfer->unfinished_legs = transfer->leg_count;
    for (size_t i = 0; i < transfer->leg_count; i++) {
        rd_leg *leg = &transfer->legs[i];
        leg->transfer = transfer;
        STAILQ_INIT(&leg->pieces);
        rd_leg_continue(leg);
    }
}

void rd_transfer_fail(randd_transfer *transfer, const rd_error *error)
{
    if (error != &transfer->error)
        transfer->error = *error;
    transfer->status = error->status;
    transfer->client->news = true;
    for (size_t i = 0; i < transfer->leg_count; i++)
        rd_leg_detach(&transfer->legs[i]);
}

static randd_status check_first(const randd_transfer *transfer, const randd_reply *reply,
                                rd_error *error)
{
    const char *dtype = transfer->query.message.dtype;
    const rd_engine *engine = rd_engine_find(transfer->query.request.engine);
    if ((*dtype && strcmp(dtype, reply->dtype) != 0) ||
        (engine && engine->portable != reply->portable) ||
        (transfer->planned && transfer->plan.value_bytes != reply->value_bytes))
        return rd_fail(error, RANDD_ERR_PROTOCOL, "%s began other values than were asked for",
                       reply->server);
    if (transfer->kind == RD_FILL && transfer->total > transfer->capacity / reply->value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the buffer has %zu bytes: too few for %" PRIu64 " values of %zu bytes",
                       transfer->capacity, transfer->total, reply->value_bytes);
    return RANDD_OK;
}

static randd_status check_same(const randd_reply *before, const randd_reply *reply, rd_error *error)
{
    if (strcmp(before->dtype, reply->dtype) != 0 || before->dims != reply->dims ||
        before->value_bytes != reply->value_bytes || before->portable != reply->portable ||
        before->words_per_draw != reply->words_per_draw ||
        before->values_per_draw != reply->values_per_draw)
        return rd_fail(error, RANDD_ERR_PROTOCOL, "%s and %s disagree on the shape of the values",
                       before->server, reply->server);
    if (!reply->portable && (strcmp(before->backend, reply->backend) != 0 ||
                             before->curand_version != reply->curand_version))
        return rd_fail(error, RANDD_ERR_MISMATCH,
                       "these values are not portable: they began on the %s with cuRAND %u, and "
                       "would go on on the %s with cuRAND %u",
                       before->backend, before->curand_version, reply->backend,
                       reply->curand_version);
    return RANDD_OK;
}

randd_status rd_transfer_accept(randd_transfer *transfer, const randd_reply *reply, rd_error *error)
{
    randd_reply *shown = &transfer->reply.shown;
    randd_status status =
        transfer->started ? check_same(shown, reply, error) : check_first(transfer, reply, error);
    if (status != RANDD_OK)
        return status;
    randd_reply next = *reply;
    next.failovers = shown->failovers;
    next.fell_back |= shown->fell_back;
    rd_reply_copy(&transfer->reply, &next);
    transfer->started = true;
    transfer->client->news = true;
    return RANDD_OK;
}

static randd_status outcome(randd_transfer *transfer)
{
    if (transfer->status != RANDD_OK && transfer->status != RANDD_AGAIN)
        transfer->client->error = transfer->error;
    return transfer->status;
}

static bool has_ended(randd_transfer *transfer)
{
    return transfer->status != RANDD_AGAIN;
}

randd_status rd_transfer_run(randd_transfer *transfer, randd_device_array **array)
{
    randd_client *client = transfer->client;
    rd_transfer_begin(transfer);
    rd_pump(transfer, has_ended, -1);
    randd_status status = outcome(transfer);
    if (transfer->started) {
        rd_reply_copy(&client->last_reply, &transfer->reply.shown);
        client->has_reply = true;
    }
    if (array && status == RANDD_OK) {
        *array = transfer->array;
        transfer->array = NULL;
    }
    free_transfer(transfer);
    return status;
}

static randd_status new_fill(randd_client *client, const randd_request *request, void *out,
                             size_t capacity, randd_transfer **transfer)
{
    randd_status status = rd_transfer_new(client, RD_FILL, request, transfer);
    if (status == RANDD_OK) {
        (*transfer)->out = out;
        (*transfer)->capacity = out ? capacity : 0;
    }
    return status;
}

randd_status randd_fill(randd_client *client, const randd_request *request, void *out,
                        size_t capacity)
{
    randd_transfer *transfer;
    randd_status status = new_fill(client, request, out, capacity, &transfer);
    return status == RANDD_OK ? rd_transfer_run(transfer, NULL) : status;
}

randd_status randd_shape(randd_client *client, const randd_request *request,
                         const randd_reply **reply)
{
    randd_transfer *transfer;
    randd_status status = rd_transfer_new(client, RD_SHAPE, request, &transfer);
    if (status == RANDD_OK)
        status = rd_transfer_run(transfer, NULL);
    if (reply)
        *reply = status == RANDD_OK ? randd_last_reply(client) : NULL;
    return status;
}

static randd_status launch(randd_status status, randd_transfer **transfer)
{
    if (status == RANDD_OK) {
        rd_transfer_begin(*transfer);
        rd_settle((*transfer)->client);
    } else {
        *transfer = NULL;
    }
    return status;
}

randd_status randd_start_fill(randd_client *client, const randd_request *request, void *out,
                              size_t capacity, randd_transfer **transfer)
{
    return launch(new_fill(client, request, out, capacity, transfer), transfer);
}

randd_status randd_start_read(randd_client *client, const randd_request *request,
                              randd_transfer **transfer)
{
    return launch(rd_transfer_new(client, RD_READ, request, transfer), transfer);
}

static randd_status enter(randd_transfer *transfer, rd_transfer_kind kind)
{
    if (!transfer)
        return RANDD_ERR_INVALID;
    rd_client_enter(transfer->client);
    if (transfer->kind != kind)
        return rd_fail(&transfer->client->error, RANDD_ERR_INVALID,
                       "randd_wait is for a fill, and randd_next_block for a read");
    return transfer->status == RANDD_ERR_FORKED ? outcome(transfer) : RANDD_OK;
}

randd_status randd_wait(randd_transfer *transfer, int timeout_ms)
{
    randd_status status = enter(transfer, RD_FILL);
    if (status != RANDD_OK)
        return status;
    rd_pump(transfer, has_ended, timeout_ms);
    return outcome(transfer);
}

static rd_leg *leg_with_next_block(randd_transfer *transfer)
{
    for (size_t i = 0; i < transfer->leg_count; i++) {
        rd_leg *leg = &transfer->legs[i];
        if (leg->local && leg->next == transfer->position && STAILQ_EMPTY(&leg->pieces))
            rd_local_step(leg);
        const rd_piece *piece = STAILQ_FIRST(&leg->pieces);
        if (piece && piece->block.position == transfer->position)
            return leg;
    }
    return NULL;
}

static bool has_block_or_ended(randd_transfer *transfer)
{
    return leg_with_next_block(transfer) || has_ended(transfer);
}

static void take_back(randd_transfer *transfer)
{
    rd_piece_pool_give_back(&transfer->pool, transfer->lent);
    transfer->lent = NULL;
}

randd_status randd_next_block(randd_transfer *transfer, int timeout_ms, const randd_block **block)
{
    *block = NULL;
    randd_status status = enter(transfer, RD_READ);
    if (status != RANDD_OK)
        return status;
    take_back(transfer);
    if (!rd_pump(transfer, has_block_or_ended, timeout_ms))
        return RANDD_AGAIN;
    /* Blocks that came before a failure are good, and go first. */
    rd_leg *leg = leg_with_next_block(transfer);
    if (!leg)
        return transfer->status == RANDD_OK ? RANDD_END : outcome(transfer);
    transfer->lent = rd_leg_lend(leg);
    *block = &transfer->lent->block;
    transfer->position += (*block)->count;
    transfer->client->news = true;
    rd_settle(transfer->client);
    return RANDD_OK;
}

void randd_release_block(randd_transfer *transfer)
{
    if (!transfer)
        return;
    rd_client_enter(transfer->client);
    take_back(transfer);
    rd_settle(transfer->client);
}

const randd_reply *randd_transfer_reply(const randd_transfer *transfer)
{
    return transfer && transfer->started ? &transfer->reply.shown : NULL;
}

void randd_transfer_close(randd_transfer *transfer)
{
    if (!transfer)
        return;
    randd_client *client = transfer->client;
    rd_client_enter(client);
    free_transfer(transfer);
    rd_settle(client);
}
