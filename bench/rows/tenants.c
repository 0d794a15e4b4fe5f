/* What a light tenant gets beside one heavy neighbour. */
#include "bench/gpu/gpu.h"
#include "bench/harness/failure.h"
#include "bench/harness/filler.h"
#include "bench/harness/readers.h"
#include "bench/harness/sockets.h"
#include "bench/harness/wire.h"
#include "bench/peers/neighbours.h"
#include "bench/rows/rows.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_ROWS_OF_A_NEIGHBOUR = 3,
    MAX_FILLS_WITHOUT_RING = 16,
    LARGE_REQUESTS = 24,
    SMALL_REQUESTS = 400
};

static const char curand_work[] = RD_NORMAL_F32 " engine=curand-philox";
/* Spreads the small requests over the neighbour's activity. */
static const double small_pause = 250e-6;

/* A neighbour's rows follow one another, and share a daemon that has served no other neighbour. */
static struct {
    rd_daemon daemon;
    rd_crowd *crowd;
    const rd_row *first;
    rd_figures alone[MAX_ROWS_OF_A_NEIGHBOUR];
} scene;

static void fill_by_daemon(rd_calls *calls, uint64_t index, unsigned variant)
{
    rd_filler_call(calls, index, variant);
    const randd_reply *reply = randd_last_reply(((rd_filler *)calls->self)->client);
    if (reply->transport == RANDD_TRANSPORT_LOCAL || reply->failovers)
        rd_fail_row("the light tenant lost its connection");
}

/* The default transport makes a ring only once it has been used enough. */
static void await_ring(rd_filler *filler)
{
    for (unsigned i = 0; i < MAX_FILLS_WITHOUT_RING; i++) {
        fill_by_daemon(&filler->calls, i, 0);
        if (randd_last_reply(filler->client)->transport == RANDD_TRANSPORT_SHM)
            return;
    }
    rd_fail_row("the light tenant got no ring");
}

/* It connects afresh, so beside a neighbour it gets only what that one has left. */
static void measure_light_tenant(const rd_row *row, rd_figures *figures)
{
    rd_filler filler;
    randd_client *client = rd_connect(scene.daemon.unix_address, row->transport);
    rd_contender light = {rd_filler_open(&filler, client, row->bytes, NULL), figures, 0};
    rd_work_parse(&filler.work, row->work);
    filler.work.reference = row->work == curand_work ? rd_curand_checksum : NULL;
    bool large = row->statistic == RD_THROUGHPUT;
    filler.calls.call = fill_by_daemon;
    filler.calls.statistic = row->statistic;
    filler.calls.pause = large ? 0 : small_pause;
    filler.calls.max_seconds = (large ? 0.2 : 1) * rd_bench.effort;
    if (large)
        await_ring(&filler);
    double requests = (large ? LARGE_REQUESTS : SMALL_REQUESTS) * rd_bench.effort;
    light.side.units = rd_scaled((uint64_t)ceil(large ? requests : requests / 8));
    rd_warm_up(row, &light, 1);
    light.side.units = rd_scaled((uint64_t)ceil(requests));

    if (scene.crowd)
        rd_crowd_require_load(scene.crowd, rd_crowd_served(scene.crowd));
    uint64_t served = scene.crowd ? rd_crowd_served(scene.crowd) : 0;
    rd_take_turns(row, &light, 1);
    if (scene.crowd) {
        rd_crowd_require_load(scene.crowd, served);
        char *summary = rd_crowd_summary(scene.crowd);
        rd_note(figures, "%s; the neighbour had %s", filler.calls.note, summary);
        free(summary);
    }
    rd_filler_close(&filler);
}

static const char *reason_missing(const rd_row *row)
{
    const char *reason = rd_neighbour_missing(&rd_neighbours[row->kind]);
    return reason || row->work != curand_work ? reason : rd_curand_missing();
}

/* The neighbour's next row that will run, or NULL. The table ends with another kind of row. */
static const rd_row *next_row(const rd_row *row)
{
    for (const rd_row *next = row + 1; next->measure == row->measure && next->kind == row->kind;
         next++)
        if (rd_is_chosen(next) && !reason_missing(next))
            return next;
    return NULL;
}

/* All the figures alone come first, since a neighbour's work can outlast it. */
static void open_scene(const rd_row *first)
{
    scene.daemon = rd_daemon_start(RD_DAEMON_DEFAULT);
    scene.first = first;
    for (const rd_row *row = first; row; row = next_row(row)) {
        scene.alone[row - first] = (rd_figures){0};
        measure_light_tenant(row, &scene.alone[row - first]);
    }
    scene.crowd = rd_crowd_start(&rd_neighbours[first->kind], &scene.daemon);
}

static void beside_neighbour(const rd_row *row, rd_row_result *result)
{
    const char *missing = reason_missing(row);
    if (missing) {
        rd_mark_missing(&result->subject, missing);
        return;
    }
    if (!scene.crowd)
        open_scene(row);
    result->peer = scene.alone[row - scene.first];
    measure_light_tenant(row, &result->subject);
    if (!next_row(row)) {
        rd_crowd_stop(scene.crowd, &scene.daemon);
        scene.crowd = NULL;
    }
}

static void add(rd_row row, const char *suffix, const char *what)
{
    const rd_neighbour *neighbour = &rd_neighbours[row.kind];
    row.name = rd_new_text("tenant/%s-%s", neighbour->name, suffix);
    row.title = rd_new_text("%s beside a tenant who %s", what, neighbour->deed);
    rd_add_row(row);
}

static void add_neighbour(unsigned index)
{
    rd_row large = {.against = "the same alone",
                    .target = {RD_RATIO_AT_LEAST, 0.4},
                    .measure = beside_neighbour,
                    .repeats = 3,
                    .extra_deadlines = 2,
                    .work = RD_NORMAL_F32,
                    .bytes = 16 * RD_MIB,
                    .kind = index};
    add(large, "16mib", "16 MiB");

    rd_row small = large;
    small.unit = "us";
    small.target = (rd_target){RD_FIGURE_AT_MOST, 2000};
    small.bytes = 64;
    small.transport = RANDD_TRANSPORT_SOCKET;
    small.statistic = RD_P99_MICROSECONDS;
    add(small, "64b", "64 bytes, 99th percentile,");

    large.work = curand_work;
    if (rd_neighbours[index].needs_curand)
        add(large, "curand", "16 MiB of `curand-philox`");
}

static rd_trial run_beside_one_stall(void *self, uint64_t units, unsigned variant)
{
    const rd_side *reader = self;
    const rd_daemon *daemon = rd_shared_daemon();
    int stalled = rd_handshake(rd_connect_tcp(daemon->port, RD_OTHER_HOST));
    rd_send_endless_request(stalled);
    rd_daemon_await_stillness(daemon);
    rd_trial trial = reader->run(reader->self, units, variant);
    rd_disconnect(daemon, &stalled, 1);
    return trial;
}

/* This leaves no work behind, so the sides can take turns, as so close a target needs. */
static void beside_one_stall(const rd_row *row, rd_row_result *result)
{
    rd_readers readers;
    rd_side alone = rd_readers_open(&readers, rd_shared_daemon()->tcp_address,
                                    RANDD_TRANSPORT_SOCKET, 1, RD_NORMAL_F32);
    alone.units = rd_scaled(row->bytes / RD_READ_UNIT);
    rd_side beside = {.run = run_beside_one_stall, .self = &alone, .units = alone.units};
    rd_compare(row, beside, alone, result);
    rd_readers_close(&readers);
}

void rd_add_tenant_rows(void)
{
    for (unsigned i = 0; rd_neighbours[i].name; i++)
        add_neighbour(i);
    rd_add_row((rd_row){"tenant/one-stall", "1 TCP client beside one that has stopped reading",
                        "the same alone", .target = {RD_RATIO_AT_LEAST, 0.9},
                        .measure = beside_one_stall, .clients = 1, .bytes = 256 * RD_MIB});
}
