/* librandd's calls, for code that fails its row on an error. */
#ifndef RD_BENCH_CLIENT_H
#define RD_BENCH_CLIENT_H

#include "bench/harness/checksum.h"
#include "core/cpu/isa.h"

#include <randd.h>

typedef struct rd_reading {
    rd_checksum checksum;
    const char *route;
    double first_block_time; /* by rd_seconds_now, once it had been read */
    size_t first_block_bytes;
} rd_reading;

randd_client *rd_connect(const char *address, randd_transport transport);
randd_client *rd_connect_with(const char *address, randd_options options);
/* One core, with an instruction set that it has. */
randd_client *rd_connect_local(rd_isa isa);
void rd_require_ok(const randd_client *client, randd_status status);

/* Reads every byte of a request that stands at byte `at` of what will be checked. */
rd_reading rd_read(randd_client *client, const randd_request *request, uint64_t at);

/* The back end and transport, as a constant string. */
const char *rd_served_by(const randd_reply *reply);

#endif
