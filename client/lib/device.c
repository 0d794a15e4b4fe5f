/* Fills GPU memory. */
#include "client/lib/client.h"

#include <inttypes.h>

static bool lists_unix_socket(const rd_servers *servers)
{
    for (size_t i = 0; i < servers->count; i++)
        if (servers->daemons[i].address.kind == RD_ADDRESS_UNIX)
            return true;
    return false;
}

static randd_status choose_gpu(randd_client *client, int ordinal)
{
    if (!lists_unix_socket(&client->servers))
        return rd_fail(&client->error, RANDD_ERR_UNSUPPORTED,
                       "GPU memory needs a daemon on a Unix socket, and none is listed");
    if (client->has_gpu && client->gpu.ordinal == ordinal)
        return RANDD_OK;
    randd_status status = rd_gpu_open(&client->gpu, ordinal, &client->error);
    client->has_gpu = status == RANDD_OK;
    return status;
}

/* The memory is mapped before the request is sent, so its size must be known by then. */
static randd_status measure(randd_transfer *transfer)
{
    randd_client *client = transfer->client;
    rd_local_plan(transfer);
    size_t value_bytes = transfer->plan.value_bytes;
    if (!transfer->planned) {
        const randd_reply *reply;
        randd_status status = randd_shape(client, &transfer->query.request, &reply);
        if (status != RANDD_OK)
            return status;
        value_bytes = reply->value_bytes;
    }
    if (transfer->total > PTRDIFF_MAX / value_bytes)
        return rd_fail(&client->error, RANDD_ERR_LIMIT,
                       "%" PRIu64 " values of %zu bytes cannot fit in GPU memory", transfer->total,
                       value_bytes);
    transfer->capacity = transfer->total * value_bytes;
    return RANDD_OK;
}

randd_status randd_device_fill(randd_client *client, const randd_request *request, int device,
                               randd_device_array **array)
{
    *array = NULL;
    randd_transfer *transfer;
    randd_status status = rd_transfer_new(client, RD_DEVICE_FILL, request, &transfer);
    if (status != RANDD_OK)
        return status;
    status = choose_gpu(client, device);
    if (status == RANDD_OK)
        status = measure(transfer);
    if (status != RANDD_OK) {
        randd_transfer_close(transfer);
        return status;
    }
    transfer->gpu = &client->gpu;
    return rd_transfer_run(transfer, array);
}
