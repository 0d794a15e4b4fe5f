#include "daemon/backend/cpu.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    rd_backend backend;
    rd_isa isa;
    char description[48];
} cpu_backend;

static randd_status fill(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                         rd_error *error)
{
    (void)worker;
    rd_scratch scratch;
    return rd_generate_in(&scratch, sizeof scratch, job->plan, ((cpu_backend *)backend)->isa,
                          job->first, job->count, job->out, error);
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
