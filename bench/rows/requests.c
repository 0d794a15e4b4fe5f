/* One request after another from one client: latency, and throughput against size. */
#include "bench/harness/client.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/filler.h"
#include "bench/harness/threads.h"
#include "bench/peers/bare_socket.h"
#include "bench/rows/rows.h"

#include <math.h>
#include <stdatomic.h>

enum {
    SMALL_BYTES = 64,
    BULK_CLIENTS = 4,
    BATCH_REQUESTS = 64,
    /* Enough for a 99th percentile. */
    LATENCY_REQUESTS = 2000
};

typedef struct bulk {
    const char *address;
    pthread_t threads[BULK_CLIENTS];
    pthread_barrier_t flowing;
    atomic_bool stop;
} bulk;

static const char *address_of(const rd_row *row)
{
    return row->tcp ? rd_shared_daemon()->tcp_address : rd_shared_daemon()->unix_address;
}

/* Limits the time of a repeat, so that slow answers give a figure before the row's deadline. */
static rd_side sized_for(const rd_row *row, rd_side side)
{
    if (row->statistic == RD_THROUGHPUT)
        return side;
    rd_calls *calls = side.self;
    calls->max_seconds = 0.5 * rd_bench.effort;
    side.units = rd_scaled((uint64_t)ceil(LATENCY_REQUESTS * rd_bench.effort));
    return side;
}

static rd_side open_filler(rd_filler *job, const rd_row *row, const char *address)
{
    rd_side side = rd_filler_open(job, rd_connect(address, row->transport), row->bytes, NULL);
    job->calls.statistic = row->statistic;
    return sized_for(row, side);
}

static void compare_filler(const rd_row *row, rd_side peer, rd_row_result *result)
{
    rd_filler ours;
    rd_compare(row, open_filler(&ours, row, address_of(row)), peer, result);
    rd_filler_close(&ours);
}

static void against_bare_socket(const rd_row *row, rd_row_result *result)
{
    rd_bare_socket *bare = rd_bare_socket_open(row->tcp, 1);
    rd_calls calls = {.bytes = row->bytes, .statistic = row->statistic};
    compare_filler(row, sized_for(row, rd_bare_requests(bare, &calls)), result);
    rd_calls_close(&calls);
    rd_bare_socket_close(bare);
}

static void against_local(const rd_row *row, rd_row_result *result)
{
    rd_filler local;
    compare_filler(row, open_filler(&local, row, "local"), result);
    rd_filler_close(&local);
}

static void fill_batch(rd_calls *calls, uint64_t index, unsigned in_flight)
{
    rd_filler *job = calls->self;
    randd_request request = job->work.request;
    request.count = SMALL_BYTES / sizeof(float);
    randd_transfer *transfers[BATCH_REQUESTS];
    for (size_t first = 0; first < BATCH_REQUESTS; first += in_flight) {
        for (size_t i = first; i < first + in_flight; i++) {
            request.offset = (index * BATCH_REQUESTS + i) * request.count;
            char *out = (char *)calls->buffer + i * SMALL_BYTES;
            rd_require_ok(job->client,
                          randd_start_fill(job->client, &request, out, SMALL_BYTES, &transfers[i]));
        }
        for (size_t i = first; i < first + in_flight; i++) {
            rd_require_ok(job->client, randd_wait(transfers[i], -1));
            randd_transfer_close(transfers[i]);
        }
    }
}

static void fill_pipelined(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)variant;
    fill_batch(calls, index, BATCH_REQUESTS);
}

static void fill_in_turn(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)variant;
    fill_batch(calls, index, 1);
}

static void pipelined_against_in_turn(const rd_row *row, rd_row_result *result)
{
    rd_filler pipelined;
    rd_filler in_turn;
    rd_side subject = open_filler(&pipelined, row, address_of(row));
    rd_side peer = open_filler(&in_turn, row, address_of(row));
    pipelined.calls.call = fill_pipelined;
    in_turn.calls.call = fill_in_turn;
    subject.units = peer.units = (subject.units + 9) / 10;
    rd_compare(row, subject, peer, result);
    rd_filler_close(&pipelined);
    rd_filler_close(&in_turn);
}

static void *read_in_bulk(void *argument)
{
    bulk *load = argument;
    rd_work work;
    rd_work_parse(&work, RD_NORMAL_F32);
    work.request.flags |= RANDD_ENDLESS;
    randd_client *client = rd_connect(load->address, RANDD_TRANSPORT_SOCKET);
    randd_transfer *transfer = NULL;
    const randd_block *block = NULL;
    rd_require_ok(client, randd_start_read(client, &work.request, &transfer));
    rd_require_ok(client, randd_next_block(transfer, -1, &block));
    pthread_barrier_wait(&load->flowing);
    while (!atomic_load(&load->stop))
        rd_require_ok(client, randd_next_block(transfer, -1, &block));
    randd_transfer_close(transfer);
    randd_close(client);
    return NULL;
}

static void beside_bulk_clients(const rd_row *row, rd_row_result *result)
{
    bulk load = {.address = address_of(row)};
    pthread_barrier_init(&load.flowing, NULL, BULK_CLIENTS + 1);
    for (int i = 0; i < BULK_CLIENTS; i++)
        load.threads[i] = rd_start_thread(read_in_bulk, &load);
    pthread_barrier_wait(&load.flowing);
    compare_filler(row, (rd_side){0}, result);
    atomic_store(&load.stop, true);
    for (int i = 0; i < BULK_CLIENTS; i++)
        pthread_join(load.threads[i], NULL);
    pthread_barrier_destroy(&load.flowing);
}

static void add_latencies(bool tcp)
{
    const char *key = tcp ? "tcp" : "unix";
    const char *socket = tcp ? "TCP loopback" : "Unix socket";
    rd_row row = {rd_new_text("latency/%s-median", key),
                  rd_new_text("64-byte request, %s, median", socket),
                  "a bare round trip",
                  "us",
                  .target = {RD_RATIO_AT_MOST, 1.3},
                  .measure = against_bare_socket,
                  .statistic = RD_MEDIAN_MICROSECONDS,
                  .bytes = SMALL_BYTES,
                  .tcp = tcp};
    rd_add_row(row);

    row.name = rd_new_text("latency/%s-p99", key);
    row.title = rd_new_text("64-byte request, %s, 99th percentile", socket);
    row.statistic = RD_P99_MICROSECONDS;
    row.target.bound = 3;
    rd_add_row(row);

    row.name = rd_new_text("latency/%s-busy", key);
    row.title = rd_new_text("%s, beside 4 bulk clients", row.title);
    row.against = NULL;
    row.target = (rd_target){RD_FIGURE_AT_MOST, 1000};
    row.measure = beside_bulk_clients;
    rd_add_row(row);
}

static void add_size(uint64_t bytes)
{
    rd_row row = {rd_new_text("size-auto/%s", rd_size_text(bytes, "")),
                  rd_new_text("Requests of %s, automatic transport", rd_size_text(bytes, " ")),
                  "local",
                  .measure = against_local,
                  .bytes = bytes,
                  .slice = 0.02,
                  .repeats = 3,
                  .extra_deadlines = (unsigned)(bytes / RD_GIB)};
    rd_add_row(row);

    row.name = rd_new_text("size-socket/%s", rd_size_text(bytes, ""));
    row.title = rd_new_text("Requests of %s, Unix socket", rd_size_text(bytes, " "));
    row.against = "a bare request and reply";
    row.measure = against_bare_socket;
    row.transport = RANDD_TRANSPORT_SOCKET;
    rd_add_row(row);
}

void rd_add_request_rows(void)
{
    add_latencies(false);
    add_latencies(true);
    rd_add_row((rd_row){"latency/pipelined", "64 pipelined 64-byte requests, Unix socket, median",
                        "the same, one at a time", "us", .measure = pipelined_against_in_turn,
                        .statistic = RD_MEDIAN_MICROSECONDS,
                        .bytes = (uint64_t)BATCH_REQUESTS * SMALL_BYTES});
    for (uint64_t bytes = 8; bytes <= rd_scaled(RD_GIB); bytes *= 8)
        add_size(bytes);
}
