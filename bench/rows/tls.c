/* Values through TLS, on loopback. */
#include "bench/harness/daemon.h"
#include "bench/harness/readers.h"
#include "bench/peers/aes_gcm.h"
#include "bench/rows/rows.h"

static randd_client *connect_by_tls(void)
{
    const rd_daemon *daemon = rd_shared_daemon_of(RD_DAEMON_TLS);
    const char *identity = daemon->tls_identity;
    return rd_connect_with(
        daemon->tls_address,
        (randd_options){.tls_ca = identity, .tls_cert = identity, .tls_key = identity});
}

static void against_cipher(const rd_row *row, rd_row_result *result)
{
    rd_readers reader;
    rd_compare(row, rd_reader_open(&reader, connect_by_tls(), RD_NORMAL_F32), rd_aes_gcm(), result);
    rd_readers_close(&reader);
}

static const rd_row rows[] = {
    {"tls/one-connection", "TLS on loopback, 1 connection, normal f32", "one core's AES-128-GCM",
     .target = {RD_RATIO_AT_LEAST, 0.55}, .measure = against_cipher, .repeats = 7},
};

void rd_add_tls_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
