/* A parameter for each value, lists of streams, boxes, narrow dtypes and threads. */
#include "bench/gpu/gpu.h"
#include "bench/harness/client.h"
#include "bench/harness/cores.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/filler.h"
#include "bench/peers/python.h"
#include "bench/rows/rows.h"
#include "core/cpu/isa.h"

#include <stdlib.h>
#include <sys/param.h>

#define POISSON "poisson lambda=log:0.1:1000"
#define GAMMA "gamma shape=uniform:0.2:10"
#define BINOMIAL "binomial n=integers:1:1000 p=uniform:0:1"
#define NORMAL "normal mean=uniform:-1:1 stddev=uniform:0.5:2"

enum {
    CALL_VALUES = 1 << 15, /* as in the other rows of one core */
    DAEMON_VALUES = 1 << 22,
    SCATTERED_STREAMS = 100000,
    SCATTERED_VALUES = 3,
    BOX_ROWS = 4096,
    BOX_COLUMNS = 512,
    ARRAY_SIDE = 65536,
    MAX_THREADS = 16
};

/* A row's kind, in GPU memory. */
enum {
    PYTORCH,
    CUPY
};

static bool has_gpu(rd_row_result *result)
{
    const char *missing = rd_gpu_missing();
    if (missing)
        rd_mark_missing(&result->subject, missing);
    return !missing;
}

static void kernel_against_python(const rd_row *row, rd_row_result *result)
{
    if (!has_gpu(result))
        return;
    rd_array_work arrays;
    rd_work_parse(&arrays.work, row->work);
    rd_array_work_open(&arrays, row->work, rd_scaled(row->bytes) / arrays.work.value_bytes);
    rd_python_calls peer = {row->kind == CUPY ? "arrays_cupy" : "arrays_torch", row->work,
                            .bytes = arrays.values};
    rd_side ours = rd_array_kernel_open(&arrays);
    rd_compare(row, ours, rd_python_side(&peer), result);
    rd_array_kernel_close(ours);
    rd_array_work_close(&arrays);
}

static void against_numpy(const rd_row *row, randd_client *client, uint64_t values,
                          rd_row_result *result)
{
    rd_array_work arrays;
    rd_array_work_open(&arrays, row->work, values);
    rd_python_calls numpy = {"arrays_numpy", row->work, .bytes = values};
    rd_compare(row, rd_array_work_side(&arrays, client), rd_python_side(&numpy), result);
    rd_array_work_close(&arrays);
}

static void core_against_numpy(const rd_row *row, rd_row_result *result)
{
    if (rd_isa_available(RD_ISA_AVX2))
        against_numpy(row, rd_connect_local(RD_ISA_AVX2), CALL_VALUES, result);
    else
        rd_mark_missing(&result->subject, "this processor lacks the instruction set");
}

static void daemon_against_numpy(const rd_row *row, rd_row_result *result)
{
    against_numpy(row, rd_connect(rd_shared_daemon()->unix_address, RANDD_TRANSPORT_AUTO),
                  rd_scaled(DAEMON_VALUES), result);
}

/* Compares two layouts of as many values, and closes them. */
static void compare_on_one_core(const rd_row *row, rd_array_work pair[2], rd_row_result *result)
{
    rd_side sides[2];
    for (size_t i = 0; i < 2; i++)
        sides[i] = rd_array_work_side(&pair[i], rd_connect("local", RANDD_TRANSPORT_AUTO));
    rd_compare(row, sides[0], sides[1], result);
    rd_array_work_close(&pair[0]);
    rd_array_work_close(&pair[1]);
}

static void scattered_against_consecutive(const rd_row *row, rd_row_result *result)
{
    uint64_t *ids = rd_allocate(SCATTERED_STREAMS * sizeof *ids);
    for (size_t i = 0; i < SCATTERED_STREAMS; i++)
        ids[i] = (i + 1) * UINT64_C(0x9E3779B97F4A7C15);
    rd_array_work pair[2];
    for (size_t i = 0; i < 2; i++) {
        rd_array_work_open(&pair[i], row->work, (uint64_t)SCATTERED_STREAMS * SCATTERED_VALUES);
        pair[i].request.streams = SCATTERED_STREAMS;
        pair[i].request.count = SCATTERED_VALUES;
    }
    pair[0].request.stream_ids = ids;
    pair[0].request.stream_id_count = SCATTERED_STREAMS;
    compare_on_one_core(row, pair, result);
    free(ids);
}

static void open_box_and_run(const rd_row *row, rd_array_work pair[2])
{
    static const randd_axis shard[] = {{ARRAY_SIDE, BOX_ROWS, BOX_ROWS + BOX_ROWS},
                                       {ARRAY_SIDE, BOX_COLUMNS, BOX_COLUMNS + BOX_COLUMNS}};
    for (size_t i = 0; i < 2; i++)
        rd_array_work_open(&pair[i], row->work, (uint64_t)BOX_ROWS * BOX_COLUMNS);
    pair[0].request.count = 0;
    pair[0].request.box = shard;
    pair[0].request.axes = RD_LENGTH(shard);
}

static void box_on_one_core(const rd_row *row, rd_row_result *result)
{
    rd_array_work pair[2];
    open_box_and_run(row, pair);
    compare_on_one_core(row, pair, result);
}

static void box_on_the_gpu(const rd_row *row, rd_row_result *result)
{
    if (!has_gpu(result))
        return;
    rd_array_work pair[2];
    open_box_and_run(row, pair);
    rd_side sides[] = {rd_array_kernel_open(&pair[0]), rd_array_kernel_open(&pair[1])};
    rd_compare(row, sides[0], sides[1], result);
    for (size_t i = 0; i < 2; i++) {
        rd_array_kernel_close(sides[i]);
        rd_array_work_close(&pair[i]);
    }
}

static void threads_against_one(const rd_row *row, rd_row_result *result)
{
    unsigned threads = MIN(rd_core_count(), MAX_THREADS);
    result->target.bound *= (double)threads / MAX_THREADS;
    rd_filler many, one;
    uint64_t bytes = rd_scaled(row->bytes);
    rd_side ours = rd_filler_open(
        &many, rd_connect_with("local", (randd_options){.threads = threads}), bytes, NULL);
    rd_compare(row, ours,
               rd_filler_open(&one, rd_connect("local", RANDD_TRANSPORT_AUTO), bytes, &many),
               result);
    rd_note(&result->subject, "%u threads", threads);
    rd_filler_close(&one);
    rd_filler_close(&many);
}

#define ROW(row, title, peer, bound, how, what) \
    "arrays/" row, title, peer, "G/s", {RD_RATIO_AT_LEAST, bound}, how, .work = (what)

#define ON_GPU(row, title, peer, library, bound, what, size)                             \
    {                                                                                    \
        ROW("gpu-" row, "GPU memory, " title, peer, bound, kernel_against_python, what), \
            .kind = (library), .bytes = (size), .slice = 0.01, .extra_deadlines = 3      \
    }

#define ON_CORE(row, title, bound, what)                                                     \
    {                                                                                        \
        ROW("avx2-" row, "One AVX2 core, " title, "NumPy", bound, core_against_numpy, what), \
            .slice = 0.01, .repeats = 9                                                      \
    }

#define BOX_TITLE "a 4096 x 512 box of 65,536 x 65,536 normal f32"

static const rd_row rows[] = {
    ON_GPU("poisson", "Poisson, rates log-uniform from 0.1 to 1000", "CuPy", CUPY, 1, POISSON,
           256 * RD_MIB),
    ON_GPU("gamma", "gamma f64, shapes from 0.2 to 10", "PyTorch _standard_gamma", PYTORCH, 1.2,
           GAMMA, 256 * RD_MIB),
    ON_GPU("binomial", "binomial, n to 1000 and any p", "PyTorch binomial", PYTORCH, 10, BINOMIAL,
           128 * RD_MIB),
    ON_CORE("poisson", "Poisson, rates log-uniform from 0.1 to 1000", 1, POISSON),
    ON_CORE("gamma", "gamma f64, shapes from 0.2 to 10", 1.5, GAMMA),
    ON_CORE("binomial", "binomial, n to 1000 and any p", 1, BINOMIAL),
    ON_CORE("normal", "normal f64, a mean and a stddev for each value", 3, NORMAL),
    {ROW("daemon-poisson", "Through the daemon, Poisson with 2^22 such rates", "NumPy", 8,
         daemon_against_numpy, POISSON)},
    {ROW("scattered", "One core, 3 normals f64 for each of 1e5 scattered streams",
         "consecutive streams", 0.7, scattered_against_consecutive, RD_NORMAL_F64),
     .slice = 0.01, .repeats = 9},
    {ROW("box", "One core, " BOX_TITLE, "as many consecutive values", 0.8, box_on_one_core,
         RD_NORMAL_F32),
     .slice = 0.01, .repeats = 9},
    {ROW("gpu-box", "GPU memory, " BOX_TITLE, "as many consecutive values", 0.8, box_on_the_gpu,
         RD_NORMAL_F32),
     .slice = 0.01, .repeats = 9},
    ON_GPU("bf16", "normal bf16", "PyTorch normal_", PYTORCH, 1.3, "normal dtype=bf16", RD_GIB / 2),
    ON_GPU("bool", "a bool mask", "PyTorch bernoulli_", PYTORCH, 0.9, "bernoulli p=0.5 dtype=bool",
           RD_GIB / 2),
    {"arrays/threads", "1 GiB of normal f32 from local, with up to 16 threads", "one thread",
     .target = {RD_RATIO_AT_LEAST, 8}, .measure = threads_against_one, .bytes = RD_GIB,
     .slice = 0.01},
};

void rd_add_array_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
