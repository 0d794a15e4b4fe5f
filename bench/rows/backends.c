/* The choice of back end, and sharing the GPU with a training job. */
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/filler.h"
#include "bench/harness/readers.h"
#include "bench/harness/threads.h"
#include "bench/peers/training.h"
#include "bench/rows/rows.h"

/* Torch's import is slow, and falls to whichever row needs the job first. */
enum {
    TRAINING_DEADLINES = 4
};

typedef struct delivered {
    double gpu, all;
} delivered;

/* One client's long read, with the job running or paused. */
typedef struct long_read {
    const rd_daemon *daemon;
    rd_readers readers;
    rd_side side;
    bool beside_job;
    delivered bytes;
    double seconds;
} long_read;

/* Adds the daemon's counts to sum, or with a sign of -1 takes them away. */
static void count_delivered(const rd_daemon *daemon, double sign, delivered *sum)
{
    sum->gpu += sign * rd_daemon_metric(daemon, "randd_bytes_total{backend=\"gpu\"");
    sum->all += sign * rd_daemon_metric(daemon, "randd_bytes_total");
}

static double gpu_percent(delivered bytes)
{
    return 100 * bytes.gpu / bytes.all;
}

static bool can_run(bool needs_job, rd_row_result *result)
{
    const char *missing = rd_shared_daemon()->has_gpu ? NULL : "the daemon has no GPU";
    if (!missing && needs_job)
        missing = rd_training_missing();
    if (missing)
        rd_mark_missing(&result->subject, missing);
    return !missing;
}

/* ---- A long read and the job ---- */

static void open_read(long_read *read, const rd_row *row, bool beside_job)
{
    *read = (long_read){.daemon = rd_shared_daemon_of(row->kind), .beside_job = beside_job};
    read->side = rd_readers_open(&read->readers, read->daemon->unix_address, RANDD_TRANSPORT_SHM, 1,
                                 RD_NORMAL_F32);
}

static void close_read(long_read *read, rd_figures *figures)
{
    double percent = gpu_percent(read->bytes);
    rd_note(figures, "read at %.3g GB/s, %.0f%% made by the GPU and %.0f%% by the CPU",
            read->bytes.all / read->seconds / 1e9, percent, 100 - percent);
    rd_readers_close(&read->readers);
}

static void forget_warm_up(long_read *read)
{
    read->bytes = (delivered){0};
    read->seconds = 0;
}

static rd_trial time_read(void *self, uint64_t units, unsigned variant)
{
    long_read *read = self;
    if (read->beside_job)
        rd_training_run();
    else
        rd_training_pause();
    /* Untimed, so that neither side pays for what the daemon has learnt from the other. */
    read->side.run(read->side.self, (units + 3) / 4, variant);

    count_delivered(read->daemon, -1, &read->bytes);
    rd_trial trial = read->side.run(read->side.self, units, variant);
    count_delivered(read->daemon, 1, &read->bytes);
    read->seconds += trial.seconds;
    return trial;
}

static void read_against_idle_gpu(const rd_row *row, rd_row_result *result)
{
    if (!can_run(true, result))
        return;
    /* Two clients, since each keeps the reference checksum of one length. */
    long_read busy;
    long_read idle;
    open_read(&busy, row, true);
    open_read(&idle, row, false);
    rd_contender both[] = {{{.run = time_read, .self = &busy}, &result->subject, 0},
                           {{.run = time_read, .self = &idle}, &result->peer, 0}};
    rd_warm_up(row, both, 2);
    forget_warm_up(&busy);
    forget_warm_up(&idle);
    rd_take_turns(row, both, 2);
    rd_training_pause();
    close_read(&busy, &result->subject);
    close_read(&idle, &result->peer);
}

static rd_trial time_job_beside_read(void *self, uint64_t units, unsigned variant)
{
    long_read *read = self;
    count_delivered(read->daemon, -1, &read->bytes);
    rd_training_run();
    rd_trial trial = read->side.run(read->side.self, units, variant);
    trial.figure = rd_training_rate();
    count_delivered(read->daemon, 1, &read->bytes);
    read->seconds += trial.seconds;
    return trial;
}

static rd_trial time_job_alone(void *self, uint64_t milliseconds, unsigned variant)
{
    (void)self;
    (void)variant;
    double seconds = 1e-3 * (double)milliseconds;
    rd_training_run();
    rd_pause(seconds);
    return (rd_trial){.seconds = seconds, .figure = rd_training_rate()};
}

/* The job runs throughout, so that both sides find the GPU equally hot. */
static void job_against_being_alone(const rd_row *row, rd_row_result *result)
{
    if (!can_run(true, result))
        return;
    long_read read;
    open_read(&read, row, true);
    rd_contender both[] = {{{.run = time_job_beside_read, .self = &read}, &result->subject, 0},
                           {{.run = time_job_alone}, &result->peer, 0}};
    rd_warm_up(row, both, 2);
    forget_warm_up(&read);
    rd_take_turns(row, both, 2);
    rd_training_pause();
    close_read(&read, &result->subject);
}

static const rd_row busy_rows[] = {
    {"busy/read", "Shared memory, 1 client, normal f32, beside a training job",
     "the same on an idle GPU", .target = {RD_RATIO_AT_LEAST, 0.8},
     .measure = read_against_idle_gpu},
    {"busy/job", "The training job beside that client", "the job alone", "matmul/s",
     .target = {RD_RATIO_AT_LEAST, 0.95}, .measure = job_against_being_alone},
    {"busy/read-gpu", "Shared memory, 1 client, normal f32, --backend gpu, beside a training job",
     "the same on an idle GPU", .measure = read_against_idle_gpu, .kind = RD_DAEMON_GPU,
     .repeats = 3},
    {"busy/job-gpu", "The training job beside that client, --backend gpu", "the job alone",
     "matmul/s", .measure = job_against_being_alone, .kind = RD_DAEMON_GPU, .repeats = 3},
};

/* ---- auto against the fixed back ends ---- */

/* The default transport makes its ring only after 16 MiB, which a warm-up may not reach. */
static void start_ring(rd_filler *filler)
{
    randd_request request =
        rd_work_request(&filler->work, rd_work_extent(&filler->work, 16 * RD_MIB));
    for (int i = 0; i < 2; i++)
        rd_read(filler->client, &request, 0);
}

static void auto_against_better_backend(const rd_row *row, rd_row_result *result)
{
    static const rd_daemon_kind kinds[] = {RD_DAEMON_DEFAULT, RD_DAEMON_CPU, RD_DAEMON_GPU};
    bool beside_job = row->kind;
    if (!can_run(beside_job, result))
        return;
    rd_figures automatic = {0};
    rd_figures cpu = {0};
    rd_figures gpu = {0};
    rd_contender sides[] = {{.figures = &automatic}, {.figures = &cpu}, {.figures = &gpu}};
    rd_filler fillers[RD_LENGTH(kinds)];
    for (size_t i = 0; i < RD_LENGTH(kinds); i++) {
        randd_client *client =
            rd_connect(rd_shared_daemon_of(kinds[i])->unix_address, RANDD_TRANSPORT_AUTO);
        sides[i].side = rd_filler_open(&fillers[i], client, row->bytes, i ? fillers : NULL);
        start_ring(&fillers[i]);
        /* One such request outlasts a repeat, so sizing would only take time. */
        if (row->bytes == RD_GIB && rd_bench.effort <= 1)
            sides[i].side.units = 1;
    }

    if (beside_job)
        rd_training_run();
    rd_warm_up(row, sides, RD_LENGTH(sides));
    delivered bytes = {0};
    count_delivered(rd_shared_daemon(), -1, &bytes);
    rd_take_turns(row, sides, RD_LENGTH(sides));
    count_delivered(rd_shared_daemon(), 1, &bytes);
    if (beside_job)
        rd_training_pause();

    result->subject = automatic;
    result->peer = rd_median(&cpu) >= rd_median(&gpu) ? cpu : gpu;
    rd_note(&result->subject, "%.0f%% made by the GPU", gpu_percent(bytes));
    rd_note(&result->peer, "cpu %.3g, gpu %.3g GB/s", rd_median(&cpu), rd_median(&gpu));
    for (size_t i = 0; i < RD_LENGTH(kinds); i++)
        rd_filler_close(&fillers[i]);
}

static void add_auto_group(bool beside_job)
{
    const char *state = beside_job ? "busy" : "idle";
    for (uint64_t bytes = 4 * RD_KIB; bytes <= rd_scaled(RD_GIB); bytes *= 4)
        rd_add_row((rd_row){
            rd_new_text("auto-%s/%s", state, rd_size_text(bytes, "")),
            rd_new_text("--backend auto, requests of %s, GPU %s", rd_size_text(bytes, " "), state),
            "the better of cpu and gpu", .target = {RD_RATIO_AT_LEAST, 0.85},
            .measure = auto_against_better_backend, .kind = beside_job, .bytes = bytes,
            .slice = 0.015,
            .repeats = bytes == RD_GIB        ? 3
                       : bytes >= 64 * RD_MIB ? 5
                                              : 9,
            .extra_deadlines = TRAINING_DEADLINES});
}

void rd_add_backend_rows(void)
{
    add_auto_group(false);
    add_auto_group(true);
    for (size_t i = 0; i < RD_LENGTH(busy_rows); i++) {
        rd_row row = busy_rows[i];
        row.slice = 0.4;
        row.extra_deadlines = TRAINING_DEADLINES;
        rd_add_row(row);
    }
}
