/* The clock, and threads that start together. */
#ifndef RD_BENCH_THREADS_H
#define RD_BENCH_THREADS_H

#include <pthread.h>
#include <time.h>

double rd_clock_seconds(clockid_t clock);
double rd_seconds_now(void);
void rd_pause(double seconds);

pthread_t rd_start_thread(void *(*body)(void *argument), void *argument);

/* Runs job once on each of count threads, and gives the seconds from the first start to the last
 * end. */
double rd_run_together(unsigned count, void (*job)(void *self, unsigned index), void *self);

#endif
