/* The monotonic clock. */
#ifndef RD_CORE_CLOCK_H
#define RD_CORE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define RD_MICROSECOND UINT64_C(1000)
#define RD_MILLISECOND (1000 * RD_MICROSECOND)
#define RD_SECOND (1000 * RD_MILLISECOND)

static inline uint64_t rd_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * RD_SECOND + (uint64_t)now.tv_nsec;
}

/* Gives false once rd_nanoseconds has reached the deadline. */
static inline bool rd_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock,
                                 uint64_t deadline)
{
    struct timespec until = {(time_t)(deadline / RD_SECOND), (long)(deadline % RD_SECOND)};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) == 0;
}

/* The client's deadlines are in milliseconds. */
typedef int64_t rd_time;
#define RD_NEVER INT64_MAX

static inline rd_time rd_now(void)
{
    return (rd_time)(rd_nanoseconds() / RD_MILLISECOND);
}

static inline rd_time rd_sooner(rd_time a, rd_time b)
{
    return a < b ? a : b;
}

#endif
