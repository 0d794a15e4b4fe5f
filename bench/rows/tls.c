/* Values through TLS, on loopback. */
#include "bench/harness/daemon.h"
#include "bench/harness/filler.h"
#include "bench/harness/readers.h"
#include "bench/peers/aes_gcm.h"
#include "bench/rows/rows.h"

static randd_client *connect_by_tls(uint32_t threads)
{
    const rd_daemon *daemon = rd_shared_daemon_of(RD_DAEMON_TLS);
    const char *identity = daemon->tls_identity;
    return rd_connect_with(daemon->tls_address, (randd_options){.tls_ca = identity,
                                                                .tls_cert = identity,
                                                                .tls_key = identity,
                                                                .threads = threads});
}

static void against_cipher(const rd_row *row, rd_row_result *result)
{
    rd_readers reader;
    rd_compare(row, rd_reader_open(&reader, connect_by_tls(0), RD_NORMAL_F32), rd_aes_gcm(),
               result);
    rd_readers_close(&reader);
}

static void against_one_connection(const rd_row *row, rd_row_result *result)
{
    uint64_t bytes = rd_scaled(row->bytes);
    rd_filler threaded;
    rd_filler single;
    rd_side subject = rd_filler_open(&threaded, connect_by_tls(row->kind), bytes, NULL);
    rd_side peer = rd_filler_open(&single, connect_by_tls(0), bytes, &threaded);
    subject.units = peer.units = 1;
    rd_compare(row, subject, peer, result);
    rd_filler_close(&single);
    rd_filler_close(&threaded);
}

static const rd_row rows[] = {
    {"tls/one-connection", "TLS on loopback, 1 connection, normal f32", "one core's AES-128-GCM",
     .target = {RD_RATIO_AT_LEAST, 0.55}, .measure = against_cipher, .repeats = 7},
    {"tls/8-threads", "TLS on loopback, 1 client with 8 threads, fills of 512 MiB",
     "its one connection", .target = {RD_RATIO_AT_LEAST, 4}, .measure = against_one_connection,
     .kind = 8, .bytes = 512 * RD_MIB},
};

void rd_add_tls_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
