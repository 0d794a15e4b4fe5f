/* Chooses a server for a leg: at first, and again after each loss. */
#include "client/lib/client.h"

enum {
    PAUSE_MS = 25 /* between passes over the list */
};

static uint64_t bit(size_t daemon)
{
    return UINT64_C(1) << daemon;
}

static bool needs_unix_socket(const randd_transfer *transfer)
{
    return transfer->kind == RD_DEVICE_FILL ||
           (transfer->kind > RD_SHAPE &&
            transfer->client->options.transport == RANDD_TRANSPORT_SHM);
}

static uint64_t eligible_daemons(const randd_transfer *transfer)
{
    const rd_servers *servers = &transfer->client->servers;
    size_t count = transfer->local_can_serve ? servers->before_local : servers->count;
    uint64_t eligible = 0;
    for (size_t i = 0; i < count; i++)
        if (servers->daemons[i].address.kind == RD_ADDRESS_UNIX || !needs_unix_socket(transfer))
            eligible |= bit(i);
    return eligible;
}

static rd_server *pick(const rd_leg *leg, uint64_t candidates, rd_time now)
{
    const rd_servers *servers = &leg->transfer->client->servers;
    rd_server *shunned = NULL;
    for (size_t step = 0; step < servers->count; step++) {
        size_t i = (leg->search.first + step) % servers->count;
        if (!(candidates & bit(i)))
            continue;
        if (servers->daemons[i].shunned_until <= now)
            return &servers->daemons[i];
        if (!shunned)
            shunned = &servers->daemons[i];
    }
    return leg->transfer->local_can_serve && !leg->search.refused ? NULL : shunned;
}

static void join(rd_leg *leg, rd_server *server)
{
    randd_transfer *transfer = leg->transfer;
    leg->link = server->link ? server->link : rd_link_open(transfer->client, server);
    if (leg->link) {
        rd_leg_enqueue(leg, &leg->link->waiting);
        return;
    }
    rd_error_set(&transfer->error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_transfer_fail(transfer, &transfer->error);
}

static bool turns_away(randd_status status)
{
    return randd_is_refusal(status) || status == RANDD_ERR_TLS;
}

/* What became of each of these daemons, in one message. */
static void sum_up(const rd_servers *servers, uint64_t daemons, rd_error *summary)
{
    *summary = (rd_error){.status = RANDD_ERR_CONNECTION};
    for (size_t i = 0; i < servers->count; i++) {
        const rd_server *server = &servers->daemons[i];
        if (!(daemons & bit(i)) || server->error.status == RANDD_OK)
            continue;
        rd_error before = *summary;
        rd_error_set(summary, turns_away(before.status) ? before.status : server->error.status,
                     "%s%s%s: %s", before.message, *before.message ? "; " : "", server->text,
                     server->error.message);
    }
}

static void give_up(rd_leg *leg, uint64_t eligible)
{
    randd_transfer *transfer = leg->transfer;
    const rd_error *refusal = &transfer->local_refusal;
    rd_error *error = &transfer->error;
    rd_error summary;
    sum_up(&transfer->client->servers, eligible, &summary);
    bool only_local_answered = transfer->client->servers.has_local && !transfer->started &&
                               !leg->search.refused && refusal->status != RANDD_OK;
    if (leg->search.barred) {
        /* error already says why. */
    } else if (!eligible && needs_unix_socket(transfer)) {
        rd_error_set(error, RANDD_ERR_UNSUPPORTED,
                     "%s memory needs a daemon on a Unix socket, and none is listed",
                     transfer->kind == RD_DEVICE_FILL ? "GPU" : "shared");
    } else if (only_local_answered && eligible && refusal->status == RANDD_ERR_UNSUPPORTED) {
        rd_error_set(error, refusal->status, "%s (%s)", refusal->message, summary.message);
    } else if (only_local_answered) {
        *error = *refusal;
    } else {
        rd_error_set(error, summary.status, "%s: %s",
                     leg->search.lost ? "lost the server, and found no other" : "cannot connect",
                     summary.message);
    }
    rd_transfer_fail(transfer, error);
}

void rd_route_leg(rd_leg *leg, rd_time now)
{
    const randd_transfer *transfer = leg->transfer;
    rd_search *search = &leg->search;
    uint64_t eligible = eligible_daemons(transfer);
    if (transfer->local_can_serve && (transfer->small || !eligible)) {
        rd_local_take(leg, false);
        return;
    }
    if (search->lost && search->deadline == 0)
        search->deadline = now + transfer->client->options.failover_timeout_ms;

    uint64_t hopeful = eligible & ~search->barred;
    rd_server *server = pick(leg, hopeful & ~search->tried, now);
    /* A request that is plainly wrong is not worth waiting for a daemon to return. */
    bool worth_waiting = search->lost || transfer->local_refusal.status == RANDD_OK ||
                         transfer->local_refusal.status == RANDD_ERR_UNSUPPORTED;
    if (server) {
        join(leg, server);
    } else if (transfer->local_can_serve && !search->refused) {
        rd_local_take(leg, true);
    } else if (hopeful && now < search->deadline && worth_waiting) {
        search->tried = 0;
        search->pause_until = now + PAUSE_MS;
    } else {
        give_up(leg, eligible);
    }
}

/* Returns the bit of the daemon that the leg has left. */
static uint64_t leave(rd_leg *leg, const rd_error *cause)
{
    rd_server *server = leg->link->server;
    size_t index = (size_t)(server - leg->transfer->client->servers.daemons);
    server->error = *cause;
    leg->search.first = index + 1;
    rd_leg_detach(leg);
    return bit(index);
}

void rd_route_lost(rd_leg *leg, const rd_error *cause)
{
    uint64_t daemon = leave(leg, cause);
    /* The first time, the same daemon stays in this pass: it may have restarted long ago. */
    if (leg->search.lost) {
        leg->search.tried |= daemon;
    } else {
        leg->search.lost = true;
        leg->search.deadline = 0;
        leg->transfer->reply.shown.failovers++;
    }
    rd_leg_continue(leg);
}

void rd_route_missed(rd_leg *leg, const rd_error *cause)
{
    leg->search.tried |= leave(leg, cause);
    leg->search.refused |= turns_away(cause->status);
    rd_leg_continue(leg);
}

void rd_route_barred(rd_leg *leg, const rd_error *cause)
{
    rd_error_set(&leg->transfer->error, cause->status, "%s: %s", leg->link->server->text,
                 cause->message);
    uint64_t daemon = leave(leg, cause);
    leg->search.barred |= daemon;
    leg->search.tried |= daemon;
    leg->search.refused |= turns_away(cause->status);
    if (!leg->search.lost)
        leg->transfer->reply.shown.failovers++;
    rd_leg_continue(leg);
}
