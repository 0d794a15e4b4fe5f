/* Clients that take their values through shared memory. */
#include "bench/gpu/gpu.h"
#include "bench/harness/daemon.h"
#include "bench/harness/readers.h"
#include "bench/peers/bare_ring.h"
#include "bench/rows/rows.h"

static void compare_readers(const rd_row *row, rd_side peer, rd_row_result *result)
{
    rd_readers readers;
    rd_side ours = rd_readers_open(&readers, rd_shared_daemon()->unix_address, RANDD_TRANSPORT_SHM,
                                   row->clients, row->work);
    rd_compare(row, ours, peer, result);
    rd_readers_close(&readers);
}

static void against_pinned_copy(const rd_row *row, rd_row_result *result)
{
    compare_readers(row, rd_pinned_copy(), result);
}

static void against_ring(const rd_row *row, rd_row_result *result)
{
    /* A CPU cannot make values as fast as it copies them. */
    if (rd_gpu_missing())
        result->target.kind = RD_NO_TARGET;
    compare_readers(row, rd_bare_ring(), result);
}

#define FOUR_CLIENTS(row, title, what, kind, bound)                                               \
    {                                                                                             \
        "shm/" row, "Shared memory, 4 clients, " title, "a pinned device-to-host copy",           \
            .target = {kind, bound}, .measure = against_pinned_copy, .work = (what), .clients = 4 \
    }

static const rd_row rows[] = {
    FOUR_CLIENTS("uniform", "uniform f32", RD_UNIFORM_F32, RD_RATIO_AT_LEAST, 0.9),
    FOUR_CLIENTS("normal", "normal f32", RD_NORMAL_F32, RD_RATIO_AT_LEAST, 0.9),
    FOUR_CLIENTS("gamma", "gamma(2.5) f64", RD_GAMMA_F64, RD_RATIO_AT_LEAST, 0.9),
    FOUR_CLIENTS("xorwow", "xorwow uniform f32", RD_UNIFORM_F32 " engine=xorwow", RD_RATIO_AT_LEAST,
                 0.85),
    FOUR_CLIENTS("mrg32k3a", "mrg32k3a uniform f32", RD_UNIFORM_F32 " engine=mrg32k3a",
                 RD_RATIO_AT_LEAST, 0.5),
    FOUR_CLIENTS("short-rows", "normal f32 in rows of 4", RD_SHORT_ROWS, RD_NO_TARGET, 0),
    {"shm/one-client", "Shared memory, 1 client, uniform f32", "a bare two-slot ring",
     .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = against_ring, .work = RD_UNIFORM_F32,
     .clients = 1},
};

void rd_add_shm_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
