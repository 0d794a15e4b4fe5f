#include "bench/harness/threads.h"

#include "bench/harness/failure.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

typedef struct runner {
    void (*job)(void *self, unsigned index);
    void *self;
    unsigned index;
    pthread_barrier_t *gate;
    pthread_t thread;
    double start, end;
} runner;

double rd_clock_seconds(clockid_t clock)
{
    struct timespec time;
    rd_require(clock_gettime(clock, &time) == 0, "clock_gettime");
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double rd_seconds_now(void)
{
    return rd_clock_seconds(CLOCK_MONOTONIC);
}

void rd_pause(double seconds)
{
    struct timespec time = {(time_t)seconds, (long)(1e9 * (seconds - floor(seconds)))};
    nanosleep(&time, NULL);
}

pthread_t rd_start_thread(void *(*body)(void *argument), void *argument)
{
    pthread_t thread;
    errno = pthread_create(&thread, NULL, body, argument);
    rd_require(errno == 0, "pthread_create");
    return thread;
}

static void *run(void *argument)
{
    runner *me = argument;
    pthread_barrier_wait(me->gate);
    me->start = rd_seconds_now();
    me->job(me->self, me->index);
    me->end = rd_seconds_now();
    /* A thread's exit unmaps its stack, which would disturb those that still run. */
    pthread_barrier_wait(me->gate);
    return NULL;
}

double rd_run_together(unsigned count, void (*job)(void *self, unsigned index), void *self)
{
    pthread_barrier_t gate;
    pthread_barrier_init(&gate, NULL, count);
    runner *runners = rd_allocate(count * sizeof *runners);
    for (unsigned i = 0; i < count; i++) {
        runners[i] = (runner){.job = job, .self = self, .index = i, .gate = &gate};
        runners[i].thread = rd_start_thread(run, &runners[i]);
    }
    double start = INFINITY;
    double end = 0;
    for (unsigned i = 0; i < count; i++) {
        pthread_join(runners[i].thread, NULL);
        start = fmin(start, runners[i].start);
        end = fmax(end, runners[i].end);
    }
    free(runners);
    pthread_barrier_destroy(&gate);
    return end - start;
}
