/* Runs rows in a worker process, so that one which fails, crashes or hangs takes only the worker
 * and its daemons with it. A new worker then carries on at the next row. */
#ifndef RD_BENCH_SUPERVISOR_H
#define RD_BENCH_SUPERVISOR_H

#include <stdbool.h>

/* Reports each chosen row. False if any failed, or if a signal cut the run short. */
bool rd_run_chosen_rows(void);

#endif
