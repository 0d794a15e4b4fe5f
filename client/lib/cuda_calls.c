/* The public calls that work in the caller's GPU memory. <randd.h> is the header. */
#include "client/lib/api.h"

randd_status randd_cuda_fill(randd_client *client, const randd_request *request, void *out,
                             size_t capacity, void *cuda_stream)
{
    randd_status status = rd_client_enter(client);
    if (status != RANDD_OK)
        return status;
    randd_reply reply;
    const rd_cuda_target target = {out, out ? capacity : 0, cuda_stream};
    status = rd_cuda_source_fill(&client->cuda, request, target, &reply, &client->error);
    if (status == RANDD_OK) {
        rd_reply_copy(&client->last_reply, &reply);
        client->has_reply = true;
    }
    return status;
}

randd_status randd_cuda_check(randd_client *client, int timeout_ms)
{
    randd_status status = rd_client_enter(client);
    return status == RANDD_OK ? rd_cuda_source_check(&client->cuda, timeout_ms, &client->error)
                              : status;
}
