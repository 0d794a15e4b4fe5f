/* Deadlines, in milliseconds of the monotonic clock. */
#ifndef RD_CLIENT_COMMON_CLOCK_H
#define RD_CLIENT_COMMON_CLOCK_H

#include <stdint.h>
#include <time.h>

#define RD_NEVER INT64_MAX

typedef int64_t rd_time;

static inline rd_time rd_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (rd_time)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline rd_time rd_sooner(rd_time a, rd_time b)
{
    return a < b ? a : b;
}

#endif
