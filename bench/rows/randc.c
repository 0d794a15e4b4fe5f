/* The command-line client, as a whole process: its speed, and the memory of a long request. */
#include "bench/harness/compare.h"
#include "bench/harness/cores.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/process.h"
#include "bench/harness/threads.h"
#include "bench/rows/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct command {
    const rd_daemon *daemon;
    const char *transport;
} command;

typedef enum process {
    DAEMON,
    RANDC,
    PROCESS_COUNT
} process;

static pid_t start_randc(const command *how, uint64_t bytes, int *output)
{
    char *program = rd_new_text("%s/randc", rd_bench.programs);
    char *count = rd_new_text("%" PRIu64, bytes / sizeof(float));
    char *seed = rd_new_text("%d", RD_BENCH_SEED);
    const char *const arguments[] = {
        program,       "uniform",      "--dtype",  "f32", "--count",  count,
        "--seed",      seed,           "--format", "raw", "--server", how->daemon->unix_address,
        "--transport", how->transport, NULL};
    pid_t pid = rd_spawn(arguments, output);
    free(program);
    free(count);
    free(seed);
    return pid;
}

/* What goes to /dev/null cannot be checked, so the same command is also run into a socket. */
static void check_output(const command *how)
{
    static char buffer[256 * RD_KIB];
    uint64_t bytes = rd_scaled(256 * RD_MIB);
    int channel = -1;
    pid_t pid = start_randc(how, bytes, &channel);
    FILE *output = fdopen(channel, "r");
    rd_require(output != NULL, "fdopen");
    rd_checksum checksum = {0};
    for (size_t got; (got = fread(buffer, 1, sizeof buffer, output));)
        rd_checksum_add(&checksum, buffer, got, checksum.bytes);
    fclose(output);
    rd_await(pid, "randc");
    rd_work work;
    rd_work_parse(&work, RD_UNIFORM_F32);
    rd_work_check(&work, rd_work_extent(&work, bytes), checksum);
}

static rd_trial run_randc(void *self, uint64_t units, unsigned variant)
{
    (void)variant;
    uint64_t bytes = units * rd_scaled(64 * RD_MIB);
    double start = rd_seconds_now();
    rd_await(start_randc(self, bytes, NULL), "randc");
    return rd_throughput(bytes, rd_seconds_now() - start);
}

static void compare_transports(const rd_row *row, const rd_daemon *daemon, rd_row_result *result)
{
    command shm = {daemon, "shm"};
    command socket = {daemon, "socket"};
    check_output(&shm);
    check_output(&socket);
    rd_compare(row, (rd_side){.run = run_randc, .self = &shm},
               (rd_side){.run = run_randc, .self = &socket}, result);
}

static void on_all_cores(const rd_row *row, rd_row_result *result)
{
    if (!rd_shared_daemon()->has_gpu)
        result->target.kind = RD_NO_TARGET;
    compare_transports(row, rd_shared_daemon(), result);
}

static void on_two_cores(const rd_row *row, rd_row_result *result)
{
    cpu_set_t allowed = rd_use_two_cores();
    rd_daemon daemon = rd_daemon_start(RD_DAEMON_CPU);
    compare_transports(row, &daemon, result);
    rd_daemon_stop(&daemon);
    rd_use_cores(&allowed);
}

/* Polls randc's peak memory, because the peak that wait4 gives includes its parent's. */
static void find_peaks(const command *how, uint64_t bytes, double peaks[PROCESS_COUNT])
{
    pid_t pid = start_randc(how, bytes, NULL);
    peaks[DAEMON] = peaks[RANDC] = 0;
    do {
        rd_pause(0.001);
        peaks[RANDC] = fmax(peaks[RANDC], rd_peak_mib(pid));
        peaks[DAEMON] = fmax(peaks[DAEMON], rd_peak_mib(how->daemon->pid));
    } while (!rd_has_ended(pid, "randc"));
}

/* One pair of requests to a fresh daemon gives the rows of both the daemon and randc. */
static void long_against_short(const rd_row *row, rd_row_result *result)
{
    static double short_peaks[PROCESS_COUNT];
    static double long_peaks[PROCESS_COUNT];
    static uint64_t measured_bytes;
    if (measured_bytes != row->bytes) {
        rd_daemon daemon = rd_daemon_start(RD_DAEMON_DEFAULT);
        command how = {&daemon, row->transport == RANDD_TRANSPORT_SOCKET ? "socket" : "auto"};
        find_peaks(&how, rd_scaled(row->bytes / row->growth), short_peaks);
        find_peaks(&how, rd_scaled(row->bytes), long_peaks);
        rd_daemon_stop(&daemon);
        measured_bytes = row->bytes;
    }
    rd_record(&result->subject, long_peaks[row->kind]);
    rd_record(&result->peer, short_peaks[row->kind]);
}

static const rd_row rows[] = {
    {"randc/shm", "randc --transport shm, uniform f32 to /dev/null", "--transport socket",
     .target = {RD_RATIO_AT_LEAST, 4}, .measure = on_all_cores, .slice = 0.3, .repeats = 3},
    {"randc/shm-two-cores", "randc --transport shm, from --backend cpu, on two cores",
     "--transport socket", .target = {RD_RATIO_AT_LEAST, 1.1}, .measure = on_two_cores,
     .slice = 0.2, .repeats = 3},
    {"memory/100-gib-daemon", "Peak of the daemon, one request of 100 GiB", "one of 1 GiB", "MiB",
     .target = {RD_RATIO_AT_MOST, 1.05}, .measure = long_against_short, .bytes = 100 * RD_GIB,
     .growth = 100, .kind = DAEMON, .extra_deadlines = 5},
    {"memory/100-gib-randc", "Peak of randc, one request of 100 GiB", "one of 1 GiB", "MiB",
     .target = {RD_RATIO_AT_MOST, 1.05}, .measure = long_against_short, .bytes = 100 * RD_GIB,
     .growth = 100, .kind = RANDC, .extra_deadlines = 5},
    {"scale/memory-daemon", "Peak of the daemon, 2.5 GiB on a socket", "a tenth of it", "MiB",
     .target = {RD_RATIO_AT_MOST, 10}, .measure = long_against_short, .bytes = 2560 * RD_MIB,
     .growth = 10, .kind = DAEMON, .transport = RANDD_TRANSPORT_SOCKET},
    {"scale/memory-randc", "Peak of randc, 2.5 GiB on a socket", "a tenth of it", "MiB",
     .target = {RD_RATIO_AT_MOST, 10}, .measure = long_against_short, .bytes = 2560 * RD_MIB,
     .growth = 10, .kind = RANDC, .transport = RANDD_TRANSPORT_SOCKET},
};

void rd_add_randc_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
