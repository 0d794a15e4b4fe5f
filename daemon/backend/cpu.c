#include "daemon/backend/cpu.h"

#include "core/clock.h"
#include "core/cost.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* The first piece of a request, which is timed to size the others. */
enum {
    FIRST_PIECE_WORK = 16384,
    FIRST_PIECE_JUMPS = 16
};

typedef struct {
    rd_backend backend;
    rd_isa isa;
    char description[48];
} cpu_backend;

static uint64_t piece_values(const rd_fill_job *job)
{
    const rd_plan *plan = job->plan;
    uint64_t least = FIRST_PIECE_WORK / rd_plan_work(plan);
    if (plan->engine->serial && plan->layout.row_values < least)
        least = MIN(least, FIRST_PIECE_JUMPS * plan->layout.row_values);
    uint64_t paced = atomic_load(job->cpu_pace) * job->turn->length / RD_MILLISECOND;
    uint64_t values = rd_values_in(MAX(least, paced) * plan->value_bytes, plan);
    uint64_t left = job->count - job->turn->done;
    return left < values + values / 2 ? left : values;
}

static randd_status fill(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                         rd_error *error)
{
    (void)worker;
    rd_scratch scratch;
    uint64_t done = job->turn->done, values = piece_values(job), began = rd_nanoseconds();
    if (rd_generate_in(&scratch, sizeof scratch, job->plan, ((cpu_backend *)backend)->isa,
                       job->first + done, values, (char *)job->out + done * job->plan->value_bytes,
                       error) != RANDD_OK)
        return error->status;
    atomic_store(job->cpu_pace, values * RD_MILLISECOND / (rd_nanoseconds() - began + 1));
    return rd_piece_done(job, values);
}

static void close_backend(rd_backend *backend)
{
    free(backend);
}

randd_status rd_cpu_open(rd_isa isa, unsigned workers, rd_backend **backend, rd_error *error)
{
    cpu_backend *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_engines_warm_up();
    snprintf(cpu->description, sizeof cpu->description, "%s, %u thread%s", rd_isa_name(isa),
             workers, workers == 1 ? "" : "s");
    cpu->isa = isa;
    cpu->backend = (rd_backend){
        .description = cpu->description, .workers = workers, .fill = fill, .close = close_backend};
    *backend = &cpu->backend;
    return RANDD_OK;
}
