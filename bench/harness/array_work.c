#include "bench/harness/array_work.h"

#include "bench/harness/client.h"
#include "bench/harness/cores.h"
#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#include <randd/sample.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static randd_param draw_elements(void *elements, const char *name, rd_spread spread, size_t count,
                                 uint64_t stream)
{
    randd_rng rng = randd_rng_make(RD_BENCH_SEED + 1, stream);
    if (strcmp(spread.law, "integers") == 0) {
        int64_t *integers = elements;
        for (size_t i = 0; i < count; i++)
            integers[i] = randd_rng_integers(&rng, (int64_t)spread.low, (int64_t)spread.high + 1);
        return randd_param_array_i64(name, integers, count);
    }
    bool is_log = strcmp(spread.law, "log") == 0;
    double low = is_log ? log(spread.low) : spread.low,
           high = is_log ? log(spread.high) : spread.high;
    double *reals = elements;
    for (size_t i = 0; i < count; i++) {
        double x = randd_rng_uniform(&rng, low, high);
        reals[i] = is_log ? exp(x) : x;
    }
    return randd_param_array(name, reals, count);
}

void rd_array_work_open(rd_array_work *arrays, const char *text, uint64_t values)
{
    *arrays = (rd_array_work){.values = values};
    rd_work *work = &arrays->work;
    rd_work_parse(work, text);
    arrays->request = rd_work_request(work, (rd_extent){1, values});
    arrays->bytes = values * work->value_bytes;
    for (size_t i = 0; i < work->request.param_count; i++) {
        if (!work->spreads[i].law)
            continue;
        arrays->elements[i] = rd_allocate(values * sizeof(double));
        work->params[i] =
            draw_elements(arrays->elements[i], work->params[i].name, work->spreads[i], values, i);
    }
}

void rd_array_work_close(rd_array_work *arrays)
{
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        free(arrays->elements[i]);
    free(arrays->buffer);
    randd_close(arrays->client);
}

void rd_array_work_check(rd_array_work *arrays, rd_checksum got)
{
    if (!arrays->known.bytes) {
        randd_client *local =
            rd_connect_with("local", (randd_options){.threads = MIN(rd_core_count(), 16)});
        void *expected = rd_allocate(arrays->bytes);
        rd_require_ok(local, randd_fill(local, &arrays->request, expected, arrays->bytes));
        rd_checksum_add(&arrays->known, expected, arrays->bytes, 0);
        free(expected);
        randd_close(local);
    }
    rd_require_checksum(got, arrays->known, "local");
}

static rd_trial run_fills(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    rd_array_work *arrays = self;
    memset(arrays->buffer, 0xFF, arrays->bytes);
    double start = rd_seconds_now();
    for (uint64_t i = 0; i < count; i++)
        rd_require_ok(arrays->client,
                      randd_fill(arrays->client, &arrays->request, arrays->buffer, arrays->bytes));
    rd_trial trial = rd_throughput(count * arrays->values, rd_seconds_now() - start);
    trial.note = rd_served_by(randd_last_reply(arrays->client));
    rd_checksum got = {0};
    rd_checksum_add(&got, arrays->buffer, arrays->bytes, 0);
    rd_array_work_check(arrays, got);
    return trial;
}

rd_side rd_array_work_side(rd_array_work *arrays, randd_client *client)
{
    arrays->client = client;
    arrays->buffer = rd_allocate(arrays->bytes);
    return (rd_side){.run = run_fills, .self = arrays};
}
