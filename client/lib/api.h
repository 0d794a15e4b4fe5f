/* What the public calls on a client share. */
#ifndef RD_CLIENT_API_H
#define RD_CLIENT_API_H

#include "client/lib/reactor.h"
#include "client/lib/sources/cuda.h"

struct randd_client {
    randd_options options; /* with defaults applied */
    rd_arena settings;
    rd_error setup_error; /* from the options or the list; every call returns it */
    rd_error error;
    unsigned fork_stamp;

    rd_servers servers;
    rd_tls tls;
    rd_transfers transfers;
    rd_reactor reactor;
    rd_cuda_source cuda;

    bool has_gpu, has_reply;
    rd_gpu gpu; /* the one used last */
    rd_reply last_reply;
    rd_description description;
    rd_report report;
};

/* Begins every public call. Errors: NO_MEMORY (client is NULL), or that of the set-up. */
randd_status rd_client_enter(randd_client *client);

/* Starts a randd_device_fill, for randd_wait. array must live until the transfer is closed, and is
 * the caller's to release even if that fails. */
randd_status rd_start_device_fill(randd_client *client, const randd_request *request, int device,
                                  randd_device_array **array, randd_transfer **transfer);

/* Whether a portable fill of up to RD_SMALL_BYTES would be made in-process. */
bool rd_keeps_small_fills_local(const randd_client *client);

#endif
