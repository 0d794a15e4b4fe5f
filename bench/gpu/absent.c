/* gpu.h for a build with no CUDA. */
#include "bench/gpu/gpu.h"
#include "bench/harness/failure.h"

static const char reason[] = "built without CUDA";

const char *rd_gpu_missing(void)
{
    return reason;
}

void *rd_gpu_scratch(size_t bytes)
{
    (void)bytes;
    rd_fail_row(reason);
}

void rd_gpu_pin(void *memory, size_t bytes)
{
    (void)memory;
    (void)bytes;
    rd_fail_row(reason);
}

void rd_gpu_copy_to_host(void *host, const void *device, size_t bytes)
{
    (void)host;
    (void)device;
    (void)bytes;
    rd_fail_row(reason);
}

rd_side rd_pinned_copy(void)
{
    return (rd_side){.missing = reason};
}

rd_side rd_kernel_side(const rd_row *row)
{
    (void)row;
    return (rd_side){.missing = reason};
}

rd_side rd_memset_side(const rd_row *row)
{
    (void)row;
    return (rd_side){.missing = reason};
}

rd_side rd_array_kernel_open(rd_array_work *arrays)
{
    (void)arrays;
    rd_fail_row(reason);
}

void rd_array_kernel_close(rd_side side)
{
    (void)side;
}

rd_side rd_curand_side(const rd_row *row, rd_curand_peer call)
{
    (void)row;
    (void)call;
    return (rd_side){.missing = reason};
}

rd_side rd_curand_sobol_side(const rd_row *row)
{
    (void)row;
    return (rd_side){.missing = reason};
}

double rd_time_own_kernel(rd_own_kernel which, uint64_t launches, size_t count, double *out)
{
    (void)which, (void)launches, (void)count, (void)out;
    rd_fail_row(reason);
}

const char *rd_curand_missing(void)
{
    return reason;
}

rd_checksum rd_curand_checksum(const rd_work *work, uint64_t count)
{
    (void)work;
    (void)count;
    rd_fail_row(reason);
}

void rd_measure_hand_off(const rd_row *row, rd_row_result *result)
{
    (void)row;
    rd_mark_missing(&result->subject, reason);
}

void rd_serve_hand_off(void)
{
    rd_fail_row(reason);
}
