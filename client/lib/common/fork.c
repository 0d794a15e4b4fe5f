#include "client/lib/common/fork.h"

#include <pthread.h>

unsigned rd_fork_depth;

/* A waiting fork goes first, or busy threads could delay it for ever. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void rd_fork_delay(void)
{
    pthread_rwlock_rdlock(&gate);
}

void rd_fork_allow(void)
{
    pthread_rwlock_unlock(&gate);
}

static void prepare(void)
{
    pthread_rwlock_wrlock(&gate);
}

static void enter_child(void)
{
    /* The lock still names the parent's threads, so it cannot be unlocked. */
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    rd_fork_depth++;
}

static void watch_forks(void)
{
    pthread_atfork(prepare, rd_fork_allow, enter_child);
}

unsigned rd_fork_stamp(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return rd_fork_depth;
}
