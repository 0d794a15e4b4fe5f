#include "daemon/service/signals.h"

#include "core/clock.h"
#include "daemon/service/log.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    FLUSH_MS = 100,
    GRACE_MS = 500 /* the kernel needs the rest of a second to take a GPU's context apart */
};

/* Signals are the process's, so this state is too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*wake_owner)(void *);
static void *owner;
static sigset_t taken;
static atomic_uint stops, reloads;
static _Atomic uint64_t drain_ms;
static atomic_int exit_status = EXIT_SUCCESS;

static void *take_signals(void *unused)
{
    (void)unused;
    uint64_t deadline = UINT64_MAX;
    for (uint64_t now; (now = rd_nanoseconds()) < deadline;) {
        uint64_t left = deadline - now;
        struct timespec timeout = {(time_t)(left / RD_SECOND), (long)(left % RD_SECOND)};
        int number = sigtimedwait(&taken, NULL, deadline == UINT64_MAX ? NULL : &timeout);
        if (number == SIGHUP) {
            atomic_fetch_add(&reloads, 1);
        } else if (number > 0) {
            uint64_t drain = atomic_fetch_add(&stops, 1) == 0 ? atomic_load(&drain_ms) : 0;
            uint64_t latest = rd_nanoseconds() + (drain + GRACE_MS) * RD_MILLISECOND;
            deadline = MIN(deadline, latest);
        }
        pthread_mutex_lock(&lock);
        if (wake_owner)
            wake_owner(owner);
        pthread_mutex_unlock(&lock);
    }
    rd_log_line(RD_LOG_WARNING, "exiting without waiting for work that cannot be interrupted");
    rd_log_flush(FLUSH_MS);
    _exit(atomic_load(&exit_status));
}

randd_status rd_signals_start(void (*wake)(void *), void *context, rd_error *error)
{
    wake_owner = wake;
    owner = context;
    /* The calls that would raise these fail instead. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Threads inherit the mask. */
    sigemptyset(&taken);
    sigaddset(&taken, SIGTERM);
    sigaddset(&taken, SIGINT);
    sigaddset(&taken, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &taken, NULL);
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, take_signals, NULL);
    if (failure)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    pthread_setname_np(thread, "randd-signals");
    pthread_detach(thread);
    return RANDD_OK;
}

void rd_signals_detach(void)
{
    pthread_mutex_lock(&lock);
    wake_owner = NULL;
    pthread_mutex_unlock(&lock);
}

rd_signal_counts rd_signals_received(void)
{
    return (rd_signal_counts){atomic_load(&stops), atomic_load(&reloads)};
}

void rd_signals_set_drain(uint64_t milliseconds)
{
    atomic_store(&drain_ms, milliseconds);
}

void rd_signals_stop_as_failure(void)
{
    atomic_store(&exit_status, EXIT_FAILURE);
    if (atomic_load(&stops) == 0)
        kill(getpid(), SIGTERM);
}
