/* Tells a forked child from its parent with no system call. */
#ifndef RD_CLIENT_COMMON_FORK_H
#define RD_CLIENT_COMMON_FORK_H

#include <stdbool.h>

/* Written only in a child that has just been forked, and so has one thread. */
extern unsigned rd_fork_depth __attribute__((visibility("hidden")));

/* The stamp for a handle that is made now. */
unsigned rd_fork_stamp(void);

static inline bool rd_forked_since(unsigned stamp)
{
    return stamp != rd_fork_depth;
}

#endif
