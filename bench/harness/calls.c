#include "bench/harness/calls.h"

#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#include <stdlib.h>

static double figure_of(const rd_calls *calls, double *durations, uint64_t count, double seconds)
{
    uint64_t bytes = count * calls->bytes;
    switch (calls->statistic) {
    case RD_NANOSECONDS_PER_F64:
        return 1e9 * seconds * sizeof(double) / (double)bytes;
    case RD_MEDIAN_MICROSECONDS:
        return 1e6 * rd_quantile(durations, count, 0.5);
    case RD_P99_MICROSECONDS:
        return 1e6 * rd_quantile(durations, count, 0.99);
    default:
        return rd_throughput(bytes, seconds).figure;
    }
}

static rd_trial run_calls(void *self, uint64_t count, unsigned variant)
{
    rd_calls *calls = self;
    rd_trial trial = {.work = calls->work};
    double *durations = rd_allocate(count * sizeof *durations);
    for (uint64_t i = 0; i < count; i++) {
        if (calls->pause > 0)
            rd_pause(calls->pause);
        double start = rd_seconds_now();
        calls->call(calls, i, variant);
        durations[i] = rd_seconds_now() - start;
        trial.seconds += durations[i];
        rd_checksum_add(&trial.checksum, calls->buffer, calls->bytes, i * calls->bytes);
        if (calls->max_seconds > 0 && trial.seconds > calls->max_seconds)
            count = i + 1;
    }
    if (calls->work)
        trial.extent = rd_work_extent(calls->work, count * calls->bytes);
    trial.figure = figure_of(calls, durations, count, trial.seconds);
    trial.note = calls->note;
    free(durations);
    return trial;
}

rd_side rd_calls_side(rd_calls *calls)
{
    if (!calls->borrowed)
        calls->buffer = rd_allocate(calls->bytes);
    return (rd_side){.run = run_calls, .self = calls};
}

void rd_calls_close(rd_calls *calls)
{
    if (!calls->borrowed)
        free(calls->buffer);
}
