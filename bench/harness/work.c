#include "bench/harness/work.h"

#include "bench/harness/client.h"
#include "bench/harness/cores.h"
#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static randd_param parse_param(const char *name, char *value, double **spare_numbers)
{
    char *end = NULL;
    long long integer = strtoll(value, &end, 10);
    if (!*end)
        return randd_param_int(name, integer);
    double real = strtod(value, &end);
    if (!*end)
        return randd_param_real(name, real);
    if (*end != ',')
        return randd_param_word(name, value);

    double *array = *spare_numbers;
    while (value)
        *(*spare_numbers)++ = strtod(strsep(&value, ","), NULL);
    return randd_param_array(name, array, (size_t)(*spare_numbers - array));
}

static randd_param parse_series(const char *name, const char *last, double **spare_numbers,
                                const double *end)
{
    long length = strtol(last, NULL, 10);
    if (length > end - *spare_numbers)
        rd_fail_row("%s has too many numbers", name);
    double *array = *spare_numbers;
    for (long number = 1; number <= length; number++)
        *(*spare_numbers)++ = (double)number;
    return randd_param_array(name, array, (size_t)length);
}

static randd_param parse_spread(const char *name, char *value, rd_spread *spread)
{
    spread->law = strsep(&value, ":");
    spread->low = strtod(value, &value);
    spread->high = strtod(value + 1, NULL);
    return randd_param_real(name, spread->low);
}

void rd_work_parse(rd_work *work, const char *text)
{
    memset(work, 0, sizeof *work);
    snprintf(work->text, sizeof work->text, "%s", text);
    char *rest = work->text;
    double *spare_numbers = work->numbers;
    randd_request *request = &work->request;
    *request = (randd_request){
        .size = sizeof *request, .distribution = strsep(&rest, " "), .params = work->params};
    while (rest) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        if (!value || request->param_count == RD_MAX_PARAMETERS)
            rd_fail_row("cannot read the work '%s'", text);
        rd_spread *spread = &work->spreads[request->param_count];
        if (strchr(value, ':'))
            work->params[request->param_count++] = parse_spread(name, value, spread);
        else if (strncmp(value, "1..", 3) == 0)
            work->params[request->param_count++] =
                parse_series(name, value + 3, &spare_numbers, work->numbers + RD_WORK_NUMBERS);
        else if (strcmp(name, "dtype") == 0)
            request->dtype = value;
        else if (strcmp(name, "engine") == 0)
            request->engine = value;
        else if (strcmp(name, "row-length") == 0)
            work->row_length = strtoull(value, NULL, 10);
        else
            work->params[request->param_count++] = parse_param(name, value, &spare_numbers);
    }
    work->engine = rd_engine_find(request->engine);
    request->seed = work->engine && work->engine->seeded ? RD_BENCH_SEED : 0;

    rd_plan plan;
    rd_work_plan(work, (rd_extent){1, 1}, &plan);
    work->value_bytes = plan.value_bytes;
    if (plan.epoch)
        request->flags = RANDD_EPOCHS;
    rd_plan_release(&plan);
}

rd_extent rd_work_extent(const rd_work *work, uint64_t bytes)
{
    uint64_t values = (bytes + work->value_bytes - 1) / work->value_bytes;
    if (work->row_length)
        return (rd_extent){(values + work->row_length - 1) / work->row_length, work->row_length};
    return (rd_extent){1, values};
}

uint64_t rd_work_bytes(const rd_work *work, rd_extent extent)
{
    return extent.streams * extent.count * work->value_bytes;
}

randd_request rd_work_request(const rd_work *work, rd_extent extent)
{
    randd_request request = work->request;
    request.streams = extent.streams;
    request.count = extent.count;
    return request;
}

void rd_work_plan(const rd_work *work, rd_extent extent, rd_plan *plan)
{
    rd_error error;
    randd_request request = rd_work_request(work, extent);
    if (rd_plan_init(plan, &request, &error) || rd_plan_build_table(plan, &error))
        rd_fail_row("%s", error.message);
}

typedef struct reference {
    const rd_work *work;
    rd_extent extent;
    unsigned threads;
    rd_checksum *pieces;
} reference;

/* Each thread takes whole rows if there are many, and otherwise a part of every row. */
static void sum_share(void *self, unsigned index)
{
    reference *job = self;
    rd_extent whole = job->extent;
    bool by_rows = whole.streams >= 4 * (uint64_t)job->threads;
    uint64_t length = by_rows ? whole.streams : whole.count;
    uint64_t first = length * index / job->threads;
    uint64_t share = length * (index + 1) / job->threads - first;

    randd_client *local = rd_connect("local", RANDD_TRANSPORT_AUTO);
    rd_checksum checksum = {0};
    for (uint64_t row = 0; row < (by_rows ? 1 : whole.streams); row++) {
        randd_request request = rd_work_request(job->work, by_rows ? (rd_extent){share, whole.count}
                                                                   : (rd_extent){1, share});
        request.stream = by_rows ? first : row;
        request.offset = by_rows ? 0 : first;
        uint64_t at = (request.stream * whole.count + request.offset) * job->work->value_bytes;
        rd_checksum_merge(&checksum, rd_read(local, &request, at).checksum);
    }
    job->pieces[index] = checksum;
    randd_close(local);
}

static rd_checksum local_checksum(const rd_work *work, rd_extent extent)
{
    reference job = {work, extent, rd_core_count(), NULL};
    job.pieces = rd_allocate(job.threads * sizeof *job.pieces);
    rd_run_together(job.threads, sum_share, &job);
    rd_checksum total = {0};
    for (unsigned i = 0; i < job.threads; i++)
        rd_checksum_merge(&total, job.pieces[i]);
    free(job.pieces);
    return total;
}

void rd_work_check(rd_work *work, rd_extent extent, rd_checksum got)
{
    if (extent.streams != work->known_extent.streams || extent.count != work->known_extent.count) {
        work->known =
            work->reference ? work->reference(work, extent.count) : local_checksum(work, extent);
        work->known_extent = extent;
    }
    rd_require_checksum(got, work->known, work->reference ? "libcurand" : "local");
}

void rd_require_checksum(rd_checksum got, rd_checksum known, const char *source)
{
    if (!rd_checksums_equal(got, known))
        rd_fail_row("wrong bytes: %" PRIu64 " with checksum %08x%08x, where %s gives %" PRIu64
                    " with %08x%08x",
                    got.bytes, got.sum, got.weighted, source, known.bytes, known.sum,
                    known.weighted);
}
