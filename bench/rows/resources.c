/* What the daemon costs when idle, and how time grows with the job. */
#include "bench/harness/failure.h"
#include "bench/harness/process.h"
#include "bench/harness/readers.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"
#include "bench/harness/wire.h"
#include "bench/rows/rows.h"

#include <stdlib.h>
#include <unistd.h>

static void idle_connections(const rd_row *row, rd_row_result *result)
{
    const unsigned spare_descriptors = 200;
    unsigned count = (unsigned)rd_scaled(row->clients);
    if (sysconf(_SC_OPEN_MAX) < count + spare_descriptors) {
        rd_mark_missing(&result->subject, "the hard limit on open files is too low");
        return;
    }
    rd_daemon daemon = rd_daemon_start(RD_DAEMON_DEFAULT);
    /* Wait for the readiness probe to close, or it would count against the connection limit. */
    while (rd_daemon_metric(&daemon, "randd_connections") > 0)
        rd_pause(0.005);
    double before = rd_resident_mib(daemon.pid);
    int *sockets = rd_allocate(count * sizeof *sockets);
    for (unsigned i = 0; i < count; i++)
        sockets[i] = rd_handshake(rd_connect_unix(daemon.unix_path));
    rd_record(&result->subject, rd_resident_mib(daemon.pid) - before);
    rd_disconnect(&daemon, sockets, count);
    free(sockets);
    rd_daemon_stop(&daemon);
}

/* The daemon's CPU use when idle after some work, with its client still connected. */
static void idle_cpu(const rd_row *row, rd_row_result *result)
{
    const rd_daemon *daemon = rd_shared_daemon();
    rd_readers readers;
    rd_side side =
        rd_readers_open(&readers, daemon->unix_address, RANDD_TRANSPORT_AUTO, 1, RD_NORMAL_F32);
    side.run(side.self, rd_scaled(64), 0);
    for (unsigned i = 0; i < row->repeats; i++) {
        double start = rd_seconds_now();
        double before = rd_cpu_seconds(daemon->pid);
        rd_pause(rd_bench.quick ? row->slice / 8 : row->slice);
        rd_record(&result->subject,
                  100 * (rd_cpu_seconds(daemon->pid) - before) / (rd_seconds_now() - start));
    }
    rd_readers_close(&readers);
}

typedef struct job {
    rd_work work;
    rd_extent extent;
    randd_client *client;
    double *weights;
} job;

static rd_trial run_job(void *self, uint64_t units, unsigned variant)
{
    (void)units;
    (void)variant;
    job *state = self;
    randd_request request = rd_work_request(&state->work, state->extent);
    double start = rd_seconds_now();
    rd_reading reading = rd_read(state->client, &request, 0);
    double seconds = rd_seconds_now() - start;
    return (rd_trial){seconds,      1e3 * seconds, reading.route,
                      &state->work, state->extent, reading.checksum};
}

/* If the work has an array parameter, the array grows too: one element for each value. */
static rd_side open_job(job *state, const char *work, uint64_t bytes)
{
    rd_work_parse(&state->work, work);
    state->extent = rd_work_extent(&state->work, bytes);
    state->client = rd_connect(rd_shared_daemon()->unix_address, RANDD_TRANSPORT_SOCKET);
    state->weights = NULL;
    randd_param *param = state->work.params;
    if (param->type == RANDD_PARAM_ARRAY) {
        state->weights = rd_allocate(state->extent.count * sizeof(double));
        for (uint64_t i = 0; i < state->extent.count; i++)
            state->weights[i] = (double)(1 + i % 7);
        *param = randd_param_array(param->name, state->weights, state->extent.count);
    }
    return (rd_side){.run = run_job, .self = state, .units = 1};
}

static void close_job(job *state)
{
    randd_close(state->client);
    free(state->weights);
}

static void against_a_tenth(const rd_row *row, rd_row_result *result)
{
    job large;
    job small;
    rd_compare(row, open_job(&large, row->work, rd_scaled(row->bytes)),
               open_job(&small, row->work, rd_scaled(row->bytes) / 10), result);
    close_job(&large);
    close_job(&small);
}

/* Ten times the time, and a tenth more for noise. */
#define TEN_TIMES(row, title, what, size)                                                 \
    {                                                                                     \
        "scale/" row, "Time of " title, "a tenth of it", "ms",                            \
            .target = {RD_RATIO_AT_MOST, 11}, .measure = against_a_tenth, .work = (what), \
            .bytes = (size)                                                               \
    }

static const rd_row rows[] = {
    TEN_TIMES("time-values", "80 million normal f32 on a socket", RD_NORMAL_F32, 320000000),
    TEN_TIMES("time-rows", "10 million rows of 4", RD_SHORT_ROWS, 160000000),
    TEN_TIMES("time-weights", "a million values from a million weights", "categorical weights=1,1",
              8000000),
    {"memory/idle-connections", "What 10,000 idle connections add to the daemon", NULL, "MiB",
     .target = {RD_FIGURE_AT_MOST, 64}, .measure = idle_connections, .clients = 10000},
    {"idle/cpu", "An idle daemon's share of one core", NULL, "%",
     .target = {RD_FIGURE_AT_MOST, 0.1}, .measure = idle_cpu, .slice = 0.4, .repeats = 3},
};

void rd_add_resource_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
