#ifndef RD_DAEMON_BACKEND_CLOCK_H
#define RD_DAEMON_BACKEND_CLOCK_H

#include <stdint.h>
#include <time.h>

#define RD_MILLISECOND UINT64_C(1000000)
#define RD_SECOND (1000 * RD_MILLISECOND)

static inline uint64_t rd_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * RD_SECOND + (uint64_t)now.tv_nsec;
}

#endif
