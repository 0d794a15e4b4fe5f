#include "daemon/workers/split.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_PARTS = 4
};

typedef struct {
    rd_job *whole;
    unsigned count;
    atomic_uint running;
    rd_job parts[MAX_PARTS];
} split_job;

static void on_part_done(rd_job *part)
{
    split_job *split = part->submitter;
    if (atomic_fetch_sub(&split->running, 1) != 1)
        return;
    rd_job *whole = split->whole;
    whole->error.status = RANDD_OK;
    whole->started = part->started;
    whole->finished = part->finished;
    for (const rd_job *each = split->parts; each < split->parts + split->count; each++) {
        whole->started = MIN(whole->started, each->started);
        if (each->error.status != RANDD_OK)
            whole->error = each->error;
    }
    free(split);
    whole->done(whole);
}

void rd_split_submit(rd_worker_pool *pool, rd_job *job, size_t part_bytes)
{
    const rd_fill_job *fill = &job->fill;
    size_t value_bytes = fill->plan->value_bytes;
    uint64_t wanted = (fill->count * value_bytes + part_bytes / 2) / part_bytes;
    unsigned count = (unsigned)MIN(MIN(wanted, fill->count), MAX_PARTS);
    split_job *split = count > 1 ? malloc(sizeof *split) : NULL;
    if (!split) {
        rd_worker_pool_submit(pool, job);
        return;
    }
    split->whole = job;
    split->count = count;
    atomic_init(&split->running, count);
    uint64_t values = rd_values_in(fill->count / count * value_bytes, fill->plan);
    for (unsigned i = 0; i < count; i++) {
        rd_job *part = &split->parts[i];
        *part = (rd_job){
            .fill = *fill, .tenant = job->tenant, .done = on_part_done, .submitter = split};
        part->fill.first += i * values;
        part->fill.out = (char *)fill->out + i * values * value_bytes;
        part->fill.count = i + 1 < count ? values : fill->count - i * values;
        rd_worker_pool_submit(pool, part);
    }
}
