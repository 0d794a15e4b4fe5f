/* The source behind the address local: values made in this process, on the thread that uses it. */
#ifndef RD_CLIENT_SOURCES_CPU_H
#define RD_CLIENT_SOURCES_CPU_H

#include "client/lib/sources/source.h"
#include "core/cpu/generate.h"

typedef struct rd_cpu_source {
    rd_source source;
    rd_isa isa;
    rd_error isa_error;
} rd_cpu_source;

void rd_cpu_source_init(rd_cpu_source *cpu);
/* Sets refusal if it cannot serve this job, which has a plan. */
void rd_cpu_source_check(const rd_cpu_source *cpu, const rd_job *job, rd_error *refusal);

#endif
