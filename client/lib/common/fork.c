#include "client/lib/common/fork.h"

#include <pthread.h>

unsigned rd_fork_depth;

static void enter_child(void)
{
    rd_fork_depth++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, enter_child);
}

unsigned rd_fork_stamp(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return rd_fork_depth;
}
