/* The public calls on a client and its transfers. <randd.h> is the header. */
#include "client/lib/api.h"

#include "client/lib/common/fork.h"
#include "client/lib/common/sized.h"

#include <stdlib.h>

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
    client->description.hides_permutation =
        given && given->size <= offsetof(randd_options, threads);
    if ((unsigned)options->transport > RANDD_TRANSPORT_SHM)
        return rd_fail(error, RANDD_ERR_INVALID, "the transport must be auto, socket or shm");
    if (options->flags & ~(uint32_t)RANDD_STRIPE)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "the client's flags, %#x, are not all known",
                       options->flags);
    if (options->threads > RD_MAX_THREADS)
        return rd_fail(error, RANDD_ERR_INVALID, "threads must be at most %d, not %u",
                       RD_MAX_THREADS, options->threads);
    if (options->reserved != 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "randd_options.reserved must be 0");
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
    if (apply_options(client, options, &client->setup_error) == RANDD_OK)
        rd_servers_parse(&client->servers, servers, &client->setup_error);
    rd_transfers_init(&client->transfers, client, &client->options, &client->tls, &client->servers);
    rd_reactor_init(&client->reactor, &client->transfers);
    if (client->setup_error.status == RANDD_ERR_NO_MEMORY) {
        randd_close(client);
        return NULL;
    }
    return client;
}

void randd_close(randd_client *client)
{
    if (!client)
        return;
    rd_sources_reset(&client->transfers.sources, rd_forked_since(client->fork_stamp));
    rd_cuda_source_reset(&client->cuda, rd_forked_since(client->fork_stamp));
    rd_reactor_reset(&client->reactor);
    rd_transfers_release(&client->transfers);
    rd_tls_release(&client->tls);
    rd_arena_release(&client->settings);
    rd_arena_release(&client->description.arena);
    rd_arena_release(&client->report.arena);
    free(client->servers.daemons);
    free(client);
}

/* Nothing here writes to a socket or to the epoll set: the parent still uses them. */
static void leave_parent(randd_client *client)
{
    static const rd_error forked = {
        RANDD_ERR_FORKED, "this transfer belongs to the parent process; start another after fork"};
    rd_pool_reset(&client->transfers.sources.pool, true);
    rd_transfers_fail_all(&client->transfers, &forked);
    rd_sources_reset(&client->transfers.sources, true);
    rd_reactor_reset(&client->reactor);
    rd_cuda_source_reset(&client->cuda, true);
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

const char *randd_message(const randd_client *client)
{
    return client ? client->error.message : "out of memory";
}

const randd_reply *randd_last_reply(const randd_client *client)
{
    return client && client->has_reply ? &client->last_reply.shown : NULL;
}

const randd_reply *randd_transfer_reply(const randd_transfer *transfer)
{
    return transfer && transfer->job.sink.started ? &transfer->job.sink.reply.shown : NULL;
}

static randd_status open_transfer(randd_client *client, const rd_target *target,
                                  const randd_request *request, randd_transfer **transfer)
{
    *transfer = NULL;
    randd_status status = rd_client_enter(client);
    if (status != RANDD_OK)
        return status;
    return rd_transfer_open(&client->transfers, target, request, transfer, &client->error);
}

/* The transfer's status. Its error, if it has one, becomes the client's. */
static randd_status report(randd_transfer *transfer)
{
    if (transfer->status != RANDD_OK && transfer->status != RANDD_AGAIN)
        transfer->transfers->client->error = transfer->error;
    return transfer->status;
}

/* ---- Blocking calls ---- */

static randd_status run_and_close(randd_client *client, randd_transfer *transfer)
{
    rd_transfer_start(transfer);
    rd_reactor_wait(&client->reactor, transfer, -1);
    randd_status status = report(transfer);
    if (transfer->job.sink.started) {
        rd_reply_copy(&client->last_reply, &transfer->job.sink.reply.shown);
        client->has_reply = true;
    }
    rd_transfer_close(transfer);
    return status;
}

static randd_status call(randd_client *client, rd_target target, const randd_request *request)
{
    randd_transfer *transfer;
    randd_status status = open_transfer(client, &target, request, &transfer);
    return status == RANDD_OK ? run_and_close(client, transfer) : status;
}

static rd_target buffer(void *out, size_t capacity)
{
    return (rd_target){.kind = RD_FILL, .out = out, .capacity = out ? capacity : 0};
}

randd_status randd_fill(randd_client *client, const randd_request *request, void *out,
                        size_t capacity)
{
    return call(client, buffer(out, capacity), request);
}

randd_status randd_connect(randd_client *client)
{
    return call(client, (rd_target){.kind = RD_CONNECT}, NULL);
}

static randd_status ask(randd_client *client, rd_question *question)
{
    randd_status status = rd_client_enter(client);
    if (status == RANDD_OK && question->feature)
        status = rd_servers_check_one(&client->servers, &client->error);
    if (status != RANDD_OK)
        return status;
    /* Its one attempt must not be spent on a connection that was closed while it was idle. */
    if (question->once)
        rd_reactor_wait(&client->reactor, NULL, 0);
    return call(client, (rd_target){RD_ASK, .question = question}, NULL);
}

randd_status randd_describe(randd_client *client, const randd_server_info **info)
{
    rd_question question;
    rd_question_describe(&question, client ? &client->description : NULL);
    randd_status status = ask(client, &question);
    *info = status == RANDD_OK ? &question.answer.description->info : NULL;
    return status;
}

randd_status randd_inspect(randd_client *client, const randd_report **report)
{
    rd_question question;
    rd_question_inspect(&question, client ? &client->report : NULL);
    randd_status status = ask(client, &question);
    *report = status == RANDD_OK ? &question.answer.report->shown : NULL;
    return status;
}

randd_status randd_disconnect_tenant(randd_client *client, const char *tenant,
                                     uint64_t *connections)
{
    if (connections)
        *connections = 0;
    if (client && (!tenant || !*tenant))
        return rd_fail(&client->error, RANDD_ERR_INVALID, "the tenant's name is empty");
    rd_question question;
    rd_question_disconnect(&question, tenant, connections);
    return ask(client, &question);
}

randd_status randd_shape(randd_client *client, const randd_request *request,
                         const randd_reply **reply)
{
    randd_status status = call(client, (rd_target){.kind = RD_SHAPE}, request);
    if (reply)
        *reply = status == RANDD_OK ? randd_last_reply(client) : NULL;
    return status;
}

static randd_status choose_gpu(randd_client *client, int ordinal)
{
    if (!client->servers.on_unix)
        return rd_fail(&client->error, RANDD_ERR_UNSUPPORTED,
                       "GPU memory needs a daemon on a Unix socket, and none is listed");
    if (client->has_gpu && client->gpu.ordinal == ordinal)
        return RANDD_OK;
    randd_status status = rd_gpu_open(&client->gpu, ordinal, &client->error);
    client->has_gpu = status == RANDD_OK;
    return status;
}

/* GPU memory is mapped before the request is sent, so its size must be known by then. */
static randd_status measure(randd_client *client, rd_job *job)
{
    if (job->planned)
        return rd_job_size_array(job, job->plan.value_bytes, &client->error);
    const randd_reply *reply;
    randd_status status = randd_shape(client, &job->query.request, &reply);
    return reply ? rd_job_size_array(job, reply->value_bytes, &client->error) : status;
}

static randd_status open_device_fill(randd_client *client, const randd_request *request, int device,
                                     randd_device_array **array, randd_transfer **transfer)
{
    *array = NULL;
    const rd_target target = {RD_DEVICE_FILL, .gpu = client ? &client->gpu : NULL, .array = array};
    randd_status status = open_transfer(client, &target, request, transfer);
    if (status == RANDD_OK)
        status = choose_gpu(client, device);
    if (status == RANDD_OK)
        status = measure(client, &(*transfer)->job);
    if (status != RANDD_OK) {
        randd_transfer_close(*transfer);
        *transfer = NULL;
    }
    return status;
}

randd_status randd_device_fill(randd_client *client, const randd_request *request, int device,
                               randd_device_array **array)
{
    randd_transfer *transfer;
    randd_status status = open_device_fill(client, request, device, array, &transfer);
    if (status == RANDD_OK)
        status = run_and_close(client, transfer);
    if (status != RANDD_OK) {
        randd_device_release(*array);
        *array = NULL;
    }
    return status;
}

/* ---- Transfers that the caller holds ---- */

static randd_status launch(randd_client *client, randd_transfer *transfer)
{
    rd_transfer_start(transfer);
    rd_reactor_run_pending(&client->reactor);
    return RANDD_OK;
}

static randd_status start(randd_client *client, rd_target target, const randd_request *request,
                          randd_transfer **transfer)
{
    randd_status status = open_transfer(client, &target, request, transfer);
    return status == RANDD_OK ? launch(client, *transfer) : status;
}

randd_status rd_start_device_fill(randd_client *client, const randd_request *request, int device,
                                  randd_device_array **array, randd_transfer **transfer)
{
    randd_status status = open_device_fill(client, request, device, array, transfer);
    return status == RANDD_OK ? launch(client, *transfer) : status;
}

bool rd_keeps_small_fills_local(const randd_client *client)
{
    return client->setup_error.status == RANDD_OK && client->servers.has_local &&
           client->options.transport == RANDD_TRANSPORT_AUTO;
}

randd_status randd_start_fill(randd_client *client, const randd_request *request, void *out,
                              size_t capacity, randd_transfer **transfer)
{
    return start(client, buffer(out, capacity), request, transfer);
}

randd_status randd_start_read(randd_client *client, const randd_request *request,
                              randd_transfer **transfer)
{
    return start(client, (rd_target){.kind = RD_READ}, request, transfer);
}

static rd_reactor *reactor_of(const randd_transfer *transfer)
{
    return &transfer->transfers->client->reactor;
}

static randd_status enter_transfer(randd_transfer *transfer, rd_target_kind kind)
{
    if (!transfer)
        return RANDD_ERR_INVALID;
    rd_client_enter(transfer->transfers->client);
    if ((transfer->job.sink.target.kind == RD_READ) != (kind == RD_READ))
        return rd_fail(&transfer->transfers->client->error, RANDD_ERR_INVALID,
                       "randd_wait is for a fill, and randd_next_block for a read");
    return transfer->status == RANDD_ERR_FORKED ? report(transfer) : RANDD_OK;
}

randd_status randd_wait(randd_transfer *transfer, int timeout_ms)
{
    randd_status status = enter_transfer(transfer, RD_FILL);
    if (status != RANDD_OK)
        return status;
    rd_reactor_wait(reactor_of(transfer), transfer, timeout_ms);
    return report(transfer);
}

randd_status randd_next_block(randd_transfer *transfer, int timeout_ms, const randd_block **block)
{
    *block = NULL;
    randd_status status = enter_transfer(transfer, RD_READ);
    if (status != RANDD_OK)
        return status;
    rd_reader_release_lent(&transfer->job.sink.reader);
    if (!rd_reactor_wait(reactor_of(transfer), transfer, timeout_ms))
        return RANDD_AGAIN;
    /* Blocks that came before a failure are good, and go first. */
    *block = rd_transfer_lend(transfer);
    if (!*block)
        return transfer->status == RANDD_OK ? RANDD_END : report(transfer);
    rd_reactor_run_pending(reactor_of(transfer));
    return RANDD_OK;
}

void randd_release_block(randd_transfer *transfer)
{
    if (!transfer)
        return;
    rd_client_enter(transfer->transfers->client);
    rd_reader_release_lent(&transfer->job.sink.reader);
    rd_reactor_run_pending(reactor_of(transfer));
}

void randd_transfer_close(randd_transfer *transfer)
{
    if (!transfer)
        return;
    randd_client *client = transfer->transfers->client;
    rd_client_enter(client);
    rd_transfer_close(transfer);
    rd_reactor_run_pending(&client->reactor);
}

randd_status randd_process(randd_client *client)
{
    randd_status status = rd_client_enter(client);
    if (status == RANDD_OK)
        rd_reactor_process(&client->reactor);
    return status;
}

int randd_poll_fd(randd_client *client)
{
    return rd_client_enter(client) == RANDD_OK
               ? rd_reactor_poll_fd(&client->reactor, &client->error)
               : -1;
}
