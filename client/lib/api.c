/* A client's life: its options, fork, and its end. */
#include "client/lib/client.h"

#include "client/lib/common/fork.h"
#include "client/lib/common/sized.h"

#include <stdlib.h>
#include <string.h>

enum {
    CONNECT_TIMEOUT_MS = 10000, /* a restart drains the old daemon, and then opens the GPU */
    SILENCE_TIMEOUT_MS = 60000,
    FAILOVER_TIMEOUT_MS = 30000,
    SETTINGS_BYTES = 65536
};

static const char *keep_path(randd_client *client, const char *given, const char *variable)
{
    const char *path = given ? given : secure_getenv(variable);
    return path && *path ? rd_arena_copy_text(&client->settings, path) : NULL;
}

static randd_status apply_options(randd_client *client, const randd_options *given, rd_error *error)
{
    randd_options *options = &client->options;
    if (RD_COPY_SIZED(randd_options, tls_key, options, given, error) != RANDD_OK)
        return error->status;
    if ((unsigned)options->transport > RANDD_TRANSPORT_SHM)
        return rd_fail(error, RANDD_ERR_INVALID, "the transport must be auto, socket or shm");
    if (options->flags & ~(uint32_t)RANDD_STRIPE)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "the client's flags, %#x, are not all known",
                       options->flags);
    if (options->connect_timeout_ms == 0)
        options->connect_timeout_ms = CONNECT_TIMEOUT_MS;
    if (options->silence_timeout_ms == 0)
        options->silence_timeout_ms = SILENCE_TIMEOUT_MS;
    if (options->failover_timeout_ms == 0)
        options->failover_timeout_ms = FAILOVER_TIMEOUT_MS;

    rd_arena_init(&client->settings, NULL, 0, SETTINGS_BYTES);
    client->tls.ca_file = keep_path(client, options->tls_ca, "RANDD_TLS_CA");
    client->tls.certificate_file = keep_path(client, options->tls_cert, "RANDD_TLS_CERT");
    client->tls.key_file = keep_path(client, options->tls_key, "RANDD_TLS_KEY");
    if (client->settings.over_limit)
        return rd_fail(error, RANDD_ERR_INVALID, "the TLS options are too long for file names");
    if (client->settings.out_of_memory)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    return RANDD_OK;
}

randd_client *randd_open(const char *servers, const randd_options *options)
{
    randd_client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->fork_stamp = rd_fork_stamp();
    client->epoll_fd = client->timer_fd = -1;
    TAILQ_INIT(&client->unrouted);
    TAILQ_INIT(&client->local_fills);
    rd_isa_choose(&client->isa, &client->isa_error);
    if (apply_options(client, options, &client->setup_error) == RANDD_OK)
        rd_servers_parse(&client->servers, servers, &client->setup_error);
    if (client->setup_error.status == RANDD_ERR_NO_MEMORY) {
        randd_close(client);
        return NULL;
    }
    return client;
}

static void disconnect(randd_client *client)
{
    bool inherited = rd_forked_since(client->fork_stamp);
    for (rd_link *link = LIST_FIRST(&client->links), *next; link; link = next) {
        next = LIST_NEXT(link, entry);
        rd_link_close(link, inherited);
    }
    rd_pump_close(client);
}

/* Nothing here writes to a socket or to the epoll set: the parent still uses them. */
static void leave_parent(randd_client *client)
{
    rd_error error;
    rd_error_set(&error, RANDD_ERR_FORKED,
                 "this transfer belongs to the parent process; start another after fork");
    for (randd_transfer *transfer = LIST_FIRST(&client->transfers); transfer;
         transfer = LIST_NEXT(transfer, entry))
        rd_transfer_fail(transfer, &error);
    disconnect(client);
    client->has_gpu = false;
    client->fork_stamp = rd_fork_stamp();
}

randd_status rd_client_enter(randd_client *client)
{
    if (!client)
        return RANDD_ERR_NO_MEMORY;
    if (rd_forked_since(client->fork_stamp))
        leave_parent(client);
    if (client->setup_error.status != RANDD_OK)
        client->error = client->setup_error;
    return client->setup_error.status;
}

void randd_close(randd_client *client)
{
    if (!client)
        return;
    disconnect(client);
    rd_tls_release(&client->tls);
    rd_arena_release(&client->settings);
    rd_arena_release(&client->description);
    free(client->servers.daemons);
    free(client->polled);
    free(client->spare_transfer);
    free(client);
}

randd_status randd_connect(randd_client *client)
{
    randd_transfer *transfer;
    randd_status status = rd_transfer_new(client, RD_CONNECT, NULL, &transfer);
    return status == RANDD_OK ? rd_transfer_run(transfer, NULL) : status;
}

const char *randd_message(const randd_client *client)
{
    return client ? client->error.message : "out of memory";
}

const randd_reply *randd_last_reply(const randd_client *client)
{
    return client && client->has_reply ? &client->last_reply.shown : NULL;
}

static const char *copy_name(char copy[RD_MAX_NAME_BYTES], const char *name)
{
    size_t length = strnlen(name, RD_MAX_NAME_BYTES - 1);
    memcpy(copy, name, length);
    copy[length] = '\0';
    return copy;
}

void rd_reply_copy(rd_reply *copy, const randd_reply *reply)
{
    copy->shown = *reply;
    copy->shown.dtype = copy_name(copy->dtype, reply->dtype);
    copy->shown.backend = copy_name(copy->backend, reply->backend);
}
