/* What one or two cores can do. */
#include "bench/harness/client.h"
#include "bench/harness/cores.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/filler.h"
#include "bench/harness/readers.h"
#include "bench/peers/mkl.h"
#include "bench/peers/python.h"
#include "bench/rows/rows.h"
#include "core/cpu/generate.h"

typedef struct generator {
    rd_plan plan;
    rd_isa isa;
} generator;

static void generate(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)variant;
    const generator *job = calls->self;
    uint64_t count = calls->bytes / job->plan.value_bytes;
    rd_error error;
    if (rd_generate(&job->plan, job->isa, index * count, count, calls->buffer, &error))
        rd_fail_row("%s", error.message);
}

static rd_isa isa_of(unsigned kind)
{
    rd_isa isa = kind;
    rd_error error;
    if (kind == RD_BEST_ISA && rd_isa_choose(&isa, &error))
        rd_fail_row("%s", error.message);
    return isa;
}

static void against_mkl(const rd_row *row, rd_row_result *result)
{
    generator job = {.isa = isa_of(RD_BEST_ISA)};
    rd_work work;
    rd_work_parse(&work, row->work);
    rd_work_plan(&work, rd_work_extent(&work, 1024 * RD_GIB), &job.plan);
    rd_calls ours = {generate, &job, &work, RD_CALL_BYTES, .note = rd_isa_name(job.isa)};
    rd_calls mkl = {.bytes = RD_CALL_BYTES};
    rd_compare(row, rd_calls_side(&ours), rd_mkl_side(row->kind, &mkl), result);
    rd_calls_close(&ours);
    rd_calls_close(&mkl);
    rd_plan_release(&job.plan);
}

void rd_compare_core_with_python(const rd_row *row, const char *module, rd_row_result *result)
{
    rd_isa isa = isa_of(row->kind);
    if (!rd_isa_available(isa)) {
        rd_mark_missing(&result->subject, "this processor lacks the instruction set");
        return;
    }
    rd_filler ours;
    rd_python_calls peer = {module, row->work, .bytes = row->bytes};
    rd_compare(row, rd_filler_open_work(&ours, rd_connect_local(isa), row->work, row->bytes),
               rd_python_side(&peer), result);
    rd_note(&result->subject, "%s", rd_isa_name(isa));
    rd_filler_close(&ours);
}

void rd_measure_core_against_numpy(const rd_row *row, rd_row_result *result)
{
    rd_compare_core_with_python(row, "peer_numpy", result);
}

/* The daemon and the client's thread inherit the two cores; Python has started before that. */
static void two_cores_against_numpy(const rd_row *row, rd_row_result *result)
{
    rd_python_calls numpy = {"peer_numpy", row->work, .bytes = RD_CALL_BYTES};
    rd_side peer = rd_python_side(&numpy);
    cpu_set_t allowed = rd_use_two_cores();
    rd_daemon daemon = rd_daemon_start(RD_DAEMON_CPU);
    rd_readers readers;
    rd_compare(row, rd_readers_open(&readers, daemon.unix_address, row->transport, 1, row->work),
               peer, result);
    rd_readers_close(&readers);
    rd_daemon_stop(&daemon);
    rd_use_cores(&allowed);
}

static void require_drawn(const randd_cursor *cursor, randd_status status)
{
    if (status != RANDD_OK)
        rd_fail_row("%s", randd_cursor_message(cursor));
}

static randd_cursor *cursor_for(const rd_calls *calls, uint64_t index)
{
    if (index == 0)
        require_drawn(calls->self, randd_cursor_set_stream(calls->self, 0));
    return calls->self;
}

static void draw_singly(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)variant;
    randd_cursor *cursor = cursor_for(calls, index);
    double *values = calls->buffer;
    for (size_t i = 0; i < RD_CALL_BYTES / sizeof *values; i++)
        require_drawn(cursor, randd_next_normal(cursor, 0, 1, &values[i]));
}

static void draw_in_bulk(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)variant;
    randd_cursor *cursor = cursor_for(calls, index);
    require_drawn(cursor,
                  randd_normal_f64(cursor, 0, 1, calls->buffer, RD_CALL_BYTES / sizeof(double)));
}

static void singly_against_bulk(const rd_row *row, rd_row_result *result)
{
    randd_cursor *cursor = randd_cursor_open(
        NULL, &(randd_cursor_options){.size = sizeof(randd_cursor_options), .seed = RD_BENCH_SEED});
    rd_require(cursor != NULL, "randd_cursor_open");
    rd_work works[2];
    rd_work_parse(&works[0], row->work);
    rd_work_parse(&works[1], row->work);
    rd_calls singly = {draw_singly, cursor, &works[0], RD_CALL_BYTES, .statistic = row->statistic};
    rd_calls bulk = {draw_in_bulk, cursor, &works[1], RD_CALL_BYTES, .statistic = row->statistic};
    rd_compare(row, rd_calls_side(&singly), rd_calls_side(&bulk), result);
    rd_calls_close(&singly);
    rd_calls_close(&bulk);
    randd_cursor_close(cursor);
}

#define AGAINST_MKL(row, title, what, mkl_work)                                       \
    {                                                                                 \
        "core/" row, "One core, " title, "Intel MKL's Philox",                        \
            .target = {RD_RATIO_AT_LEAST, 1}, .measure = against_mkl, .work = (what), \
            .kind = (mkl_work), .slice = 0.01, .repeats = 9                           \
    }

static const rd_row rows[] = {
    AGAINST_MKL("uniform-f32", "uniform f32", RD_UNIFORM_F32, RD_MKL_UNIFORM_F32),
    AGAINST_MKL("normal-f32", "normal f32", RD_NORMAL_F32, RD_MKL_NORMAL_F32),
    AGAINST_MKL("normal-f64", "normal f64", RD_NORMAL_F64, RD_MKL_NORMAL_F64),
    AGAINST_MKL("gamma-f64", "gamma(2.5) f64", RD_GAMMA_F64, RD_MKL_GAMMA_F64),
    {"core/avx2-normal-f32", "One core, AVX2, normal f32", "NumPy",
     .target = {RD_RATIO_AT_LEAST, 6}, .measure = rd_measure_core_against_numpy,
     .work = RD_NORMAL_F32, .kind = RD_ISA_AVX2, .bytes = RD_CALL_BYTES, .slice = 0.01,
     .repeats = 9},
    {"core/two-core-daemon", "One Unix client, --backend cpu, normal f32, on two cores", "NumPy",
     .target = {RD_RATIO_AT_LEAST, 4}, .measure = two_cores_against_numpy, .work = RD_NORMAL_F32,
     .slice = 0.05},
    {"core/cursor", "One normal f64 at a time from an in-process cursor", "the same in bulk", "ns",
     .target = {RD_RATIO_AT_MOST, 10}, .measure = singly_against_bulk, .work = RD_NORMAL_F64,
     .statistic = RD_NANOSECONDS_PER_F64, .slice = 0.01, .repeats = 9},
};

void rd_add_core_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
