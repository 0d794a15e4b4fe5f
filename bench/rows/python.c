/* The Python package's public calls, beside NumPy's and PyTorch's. */
#include "bench/peers/python.h"
#include "bench/harness/cores.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/rows/rows.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_THREADS = 16
};

/* A small call's kind. */
enum {
    ONLY_LOCAL,
    DAEMON_THEN_LOCAL
};

static void compare_calls(const rd_row *row, rd_python_calls ours, rd_python_calls peer,
                          rd_row_result *result)
{
    rd_side subject = rd_python_side(&ours);
    rd_compare(row, subject, rd_python_side(&peer), result);
}

static void small_against_numpy(const rd_row *row, rd_row_result *result)
{
    char *ours = row->kind == ONLY_LOCAL
                     ? rd_new_text("%s local", row->work)
                     : rd_new_text("%s %s,local", row->work, rd_shared_daemon()->unix_address);
    char *theirs = rd_new_text("%s numpy", row->work);
    compare_calls(row, (rd_python_calls){"small_calls", ours, row->bytes, .per_second = 1e6},
                  (rd_python_calls){"small_calls", theirs, row->bytes, .per_second = 1e6}, result);
    free(theirs);
    free(ours);
}

static void daemon_against_numpy(const rd_row *row, rd_row_result *result)
{
    const rd_daemon *daemon = rd_shared_daemon();
    if (!daemon->has_gpu)
        result->target.kind = RD_NO_TARGET;
    uint64_t bytes = rd_scaled(row->bytes);
    compare_calls(row, (rd_python_calls){"client_randd", daemon->unix_address, .bytes = bytes},
                  (rd_python_calls){"peer_numpy", row->work, .bytes = bytes}, result);
}

static void threads_against_one(const rd_row *row, rd_row_result *result)
{
    unsigned threads = MIN(rd_core_count(), MAX_THREADS);
    result->target.bound *= (double)threads / MAX_THREADS;
    char *many = rd_new_text("%u", threads);
    uint64_t bytes = rd_scaled(row->bytes);
    compare_calls(row, (rd_python_calls){"client_threads", many, .bytes = bytes},
                  (rd_python_calls){"client_threads", "1", .bytes = bytes}, result);
    free(many);
}

static void tensor_against_torch(const rd_row *row, rd_row_result *result)
{
    uint64_t bytes = rd_scaled(row->bytes);
    compare_calls(row, (rd_python_calls){"client_tensors", "fill randd", .bytes = bytes},
                  (rd_python_calls){"client_tensors", "fill torch", .bytes = bytes}, result);
}

static void steps_against_torch(const rd_row *row, rd_row_result *result)
{
    uint64_t bytes = rd_scaled(row->bytes);
    compare_calls(row, (rd_python_calls){"client_tensors", "steps randd", bytes, .per_second = 1},
                  (rd_python_calls){"client_tensors", "steps torch", bytes, .per_second = 1},
                  result);
}

#define ROW(row, title, peer, unit, bound, how) \
    "python/" row, title, peer, unit, {RD_RATIO_AT_LEAST, bound}, how

#define SMALL_WITH(row, title, bound, method, values, servers)                       \
    {                                                                                \
        ROW(row, title, "NumPy", "Mcalls/s", bound, small_against_numpy),            \
            .work = (method), .bytes = (values) * sizeof(double), .kind = (servers), \
            .slice = 0.02, .repeats = 15                                             \
    }

#define SMALL(row, title, bound, method, values)                                               \
    SMALL_WITH(row, title, bound, method, values, ONLY_LOCAL),                                 \
        SMALL_WITH(row "-daemon", title ", with a daemon listed first", bound, method, values, \
                   DAEMON_THEN_LOCAL)

#define TENSOR(power, bound)                                                                     \
    {                                                                                            \
        ROW("cuda-2p" #power, "2^" #power " normals f32 into a CUDA tensor, synchronised",       \
            "torch.randn", "GB/s", bound, tensor_against_torch),                                 \
            .bytes = sizeof(float) << (power), .slice = 0.02, .repeats = 9, .extra_deadlines = 3 \
    }

static const rd_row rows[] = {
    SMALL("standard-1", "standard_normal()", 0.7, "standard_normal", 1),
    SMALL("normal-1", "normal(loc, scale)", 0.7, "normal", 1),
    SMALL("standard-10", "standard_normal(10)", 0.7, "standard_normal", 10),
    SMALL("normal-10", "normal(loc, scale, 10)", 0.7, "normal", 10),
    SMALL("standard-1000", "standard_normal(1000)", 2, "standard_normal", 1000),
    {ROW("normal-f32", "Through the daemon, normal f32 into an existing 64 MiB array", "NumPy",
         "GB/s", 20, daemon_against_numpy),
     .work = RD_NORMAL_F32, .bytes = 64 * RD_MIB, .repeats = 3, .slice = 0.04,
     .extra_deadlines = 1},
    {ROW("threads", "1 GiB of normal f32 into an array from local, with up to 16 threads",
         "one thread", "GB/s", 8, threads_against_one),
     .bytes = RD_GIB, .slice = 0.01, .extra_deadlines = 1},
    TENSOR(10, 0.7),
    TENSOR(24, 1.2),
    TENSOR(28, 1.2),
    {ROW("cuda-steps", "50 steps of a 2048 x 2048 product plus noise, in f32",
         "the same with torch.randn", "steps/s", 1, steps_against_torch),
     .bytes = sizeof(float) * 2048 * 2048, .repeats = 9, .extra_deadlines = 3},
};

void rd_add_python_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
