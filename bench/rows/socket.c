/* Long reads on a socket. */
#include "bench/gpu/gpu.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/readers.h"
#include "bench/peers/bare_socket.h"
#include "bench/peers/python.h"
#include "bench/rows/rows.h"

#include <math.h>
#include <stdlib.h>

static rd_side open_readers(rd_readers *readers, const rd_row *row, const char *work)
{
    const rd_daemon *daemon = rd_shared_daemon();
    return rd_readers_open(readers, row->tcp ? daemon->tcp_address : daemon->unix_address,
                           RANDD_TRANSPORT_SOCKET, row->clients, work);
}

static void compare_readers(const rd_row *row, rd_side peer, rd_row_result *result)
{
    rd_readers readers;
    rd_compare(row, open_readers(&readers, row, RD_NORMAL_F32), peer, result);
    rd_readers_close(&readers);
}

static void against_bare_socket(const rd_row *row, rd_row_result *result)
{
    rd_bare_socket *bare = rd_bare_socket_open(row->tcp, row->clients);
    compare_readers(row, rd_bare_readers(bare), result);
    rd_bare_socket_close(bare);
}

static void against_flight(const rd_row *row, rd_row_result *result)
{
    char *clients = rd_new_text("%u", row->clients);
    rd_python_calls flight = {"peer_flight", clients, .bytes = 4 * RD_MIB};
    compare_readers(row, rd_python_side(&flight), result);
    free(clients);
}

/* Making a generator is left out on both sides: a long read pays for it once. */
static void against_default_engine(const rd_row *row, rd_row_result *result)
{
    const char *missing = rd_curand_missing();
    if (missing) {
        rd_mark_missing(&result->subject, missing);
        return;
    }
    bool has_gpu = rd_shared_daemon()->has_gpu;
    if (!has_gpu)
        result->target.kind = RD_NO_TARGET;
    rd_readers library;
    rd_readers philox;
    rd_side subject = open_readers(&library, row, row->work);
    rd_side peer = open_readers(&philox, row, RD_NORMAL_F32);
    library.work.reference = rd_curand_checksum;
    library.from_first_block = philox.from_first_block = true;
    /* Sizing by trial would make many generators, and some take seconds. */
    subject.units = peer.units =
        (has_gpu && !rd_bench.quick ? row->bytes : row->bytes / 32) / RD_READ_UNIT;
    rd_compare(row, subject, peer, result);
    rd_readers_close(&library);
    rd_readers_close(&philox);
}

static double milliseconds_of(const char *activity)
{
    char *name = rd_new_text("randd_%s_seconds_total", activity);
    double seconds = rd_daemon_metric(rd_shared_daemon(), name);
    free(name);
    return 1e3 * seconds;
}

/* The daemon's own timing. The shorter activity is the most that could be hidden in the other. */
static void measure_overlap(const rd_row *row, rd_row_result *result)
{
    rd_readers readers;
    rd_side side = open_readers(&readers, row, RD_NORMAL_F32);
    for (unsigned i = 0; i < row->repeats; i++) {
        double generating = -milliseconds_of("generating");
        double writing = -milliseconds_of("writing");
        double both = -milliseconds_of("overlap");
        rd_trial trial = side.run(side.self, rd_scaled(row->bytes / RD_READ_UNIT), 0);
        generating += milliseconds_of("generating");
        writing += milliseconds_of("writing");
        rd_record(&result->subject, both + milliseconds_of("overlap"));
        rd_record(&result->peer, fmin(generating, writing));
        rd_note(&result->subject, "%s; generating %.1f and writing %.1f of %.1f ms", trial.note,
                generating, writing, 1e3 * trial.seconds);
        rd_work_check(trial.work, trial.extent, trial.checksum);
    }
    rd_readers_close(&readers);
}

#define BARE_WRITE "a bare write of uncached bytes"

static const rd_row rows[] = {
    {"socket/unix-1", "Unix socket, 1 client, normal f32", BARE_WRITE,
     .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = against_bare_socket, .clients = 1},
    {"socket/unix-8", "Unix socket, 8 clients, normal f32", BARE_WRITE,
     .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = against_bare_socket, .clients = 8},
    {"socket/tcp-1", "TCP loopback, 1 client, normal f32", BARE_WRITE,
     .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = against_bare_socket, .clients = 1, .tcp = true},
    {"socket/tcp-8", "TCP loopback, 8 clients, normal f32", BARE_WRITE,
     .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = against_bare_socket, .clients = 8, .tcp = true},
    {"socket/overlap", "Time spent generating and writing at once, 256 MiB to 1 client",
     "the shorter of the two", "ms", .target = {RD_RATIO_AT_LEAST, 0.5}, .measure = measure_overlap,
     .clients = 1, .bytes = 256 * RD_MIB, .repeats = 3},
    {"flight/tcp-1", "TCP loopback, 1 client, normal f32", "Arrow Flight, ready bytes",
     .measure = against_flight, .clients = 1, .tcp = true, .repeats = 3, .extra_deadlines = 1},
    {"flight/tcp-8", "TCP loopback, 8 clients, normal f32", "Arrow Flight, ready bytes",
     .measure = against_flight, .clients = 8, .tcp = true, .repeats = 3, .extra_deadlines = 1},
};

static void add_curand_row(const char *name, const char *work)
{
    rd_add_row((rd_row){
        rd_new_text("library/%s", name), rd_new_text("Unix socket, 1 client, %s", work),
        "philox normal f32", .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = against_default_engine,
        .work = work, .clients = 1, .bytes = 256 * RD_MIB, .repeats = 3, .extra_deadlines = 2});
}

static void add_curand_engines(void)
{
    for (const rd_engine *engine = rd_engines; engine < rd_engines + RD_ENGINE_COUNT; engine++)
        if (!engine->portable)
            add_curand_row(engine->name, rd_new_text(RD_NORMAL_F32 " engine=%s", engine->name));
    add_curand_row("sobol-3d", RD_NORMAL_F32 " dims=3 engine=curand-sobol32");
    add_curand_row("poisson", "poisson lambda=20 engine=curand-xorwow");
}

static void add_client_sweep(void)
{
    static const unsigned counts[] = {1, 2, 4, 8, 16, 64, 256, 1000};
    for (size_t i = 0; i < RD_LENGTH(counts) && !(rd_bench.quick && counts[i] > 16); i++)
        rd_add_row((rd_row){rd_new_text("clients/%u", counts[i]),
                            rd_new_text("Unix socket, normal f32, clients: %u", counts[i]),
                            BARE_WRITE, .measure = against_bare_socket, .clients = counts[i],
                            .slice = 0.04, .repeats = 3, .extra_deadlines = counts[i] / 256});
}

void rd_add_socket_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
    add_curand_engines();
    add_client_sweep();
}
