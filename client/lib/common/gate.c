#include "client/lib/common/gate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* A waiting fork goes first, or busy threads could delay it for ever. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_bool exiting;

void rd_gate_enter(void)
{
    pthread_rwlock_rdlock(&gate);
}

void rd_gate_leave(void)
{
    pthread_rwlock_unlock(&gate);
}

bool rd_gate_is_exiting(void)
{
    return atomic_load(&exiting);
}

static void before_fork(void)
{
    pthread_rwlock_wrlock(&gate);
}

static void in_child(void)
{
    /* The lock still names the parent's threads, so it cannot be unlocked. */
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static void register_fork(void)
{
    pthread_atfork(before_fork, rd_gate_leave, in_child);
}

void rd_gate_watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork);
}

static void before_exit(void)
{
    atomic_store(&exiting, true);
    /* A signal handler that exits may have interrupted a call that a thread is waiting for. */
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (pthread_rwlock_timedwrlock(&gate, &limit) == 0)
        pthread_rwlock_unlock(&gate);
}

static void register_exit(void)
{
    atexit(before_exit);
}

void rd_gate_watch_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_exit);
}
