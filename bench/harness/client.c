#include "bench/harness/client.h"

#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#include <stdlib.h>
#include <string.h>

randd_client *rd_connect(const char *address, randd_transport transport)
{
    return rd_connect_with(address, (randd_options){.transport = transport});
}

randd_client *rd_connect_with(const char *address, randd_options options)
{
    options.size = sizeof options;
    /* If the daemon is lost, fail the row instead of waiting. */
    options.failover_timeout_ms = 1;
    randd_client *client = randd_open(address, &options);
    rd_require_ok(client, randd_connect(client));
    return client;
}

/* A client keeps the instruction set that the environment named when it was opened. */
randd_client *rd_connect_local(rd_isa isa)
{
    const char *forced = getenv("RANDD_ISA");
    char *before = rd_new_text("%s", forced ? forced : "");
    rd_require(setenv("RANDD_ISA", rd_isa_name(isa), 1) == 0, "setenv");
    randd_client *client = rd_connect("local", RANDD_TRANSPORT_AUTO);
    rd_require(setenv("RANDD_ISA", before, 1) == 0, "setenv");
    free(before);
    return client;
}

void rd_require_ok(const randd_client *client, randd_status status)
{
    if (status != RANDD_OK)
        rd_fail_row("%s: %s", randd_status_name(status), randd_message(client));
}

rd_reading rd_read(randd_client *client, const randd_request *request, uint64_t at)
{
    rd_reading reading = {0};
    randd_transfer *transfer = NULL;
    rd_require_ok(client, randd_start_read(client, request, &transfer));
    const randd_block *block = NULL;
    randd_status status;
    while ((status = randd_next_block(transfer, -1, &block)) == RANDD_OK) {
        rd_checksum_add(&reading.checksum, block->data, block->bytes, at + reading.checksum.bytes);
        if (!reading.first_block_bytes) {
            reading.first_block_bytes = block->bytes;
            reading.first_block_time = rd_seconds_now();
            reading.route = rd_served_by(randd_transfer_reply(transfer));
        }
    }
    if (status != RANDD_END)
        rd_require_ok(client, status);
    randd_transfer_close(transfer);
    return reading;
}

const char *rd_served_by(const randd_reply *reply)
{
    bool gpu = strcmp(reply->backend, "gpu") == 0;
    switch (reply->transport) {
    case RANDD_TRANSPORT_SHM:
        return gpu ? "gpu, shm" : "cpu, shm";
    case RANDD_TRANSPORT_LOCAL:
        return "in-process";
    default:
        return gpu ? "gpu, socket" : "cpu, socket";
    }
}
