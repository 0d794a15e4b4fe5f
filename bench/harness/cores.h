/* The cores that the calling thread, and all that it starts from then on, may run on. */
#ifndef RD_BENCH_CORES_H
#define RD_BENCH_CORES_H

#include <sched.h>

unsigned rd_core_count(void);

/* Gives the cores that were allowed before, for rd_use_cores. */
cpu_set_t rd_use_two_cores(void);
void rd_use_cores(const cpu_set_t *cores);

#endif
