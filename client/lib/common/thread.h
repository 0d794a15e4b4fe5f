/* Starts the library's own threads. */
#ifndef RD_CLIENT_COMMON_THREAD_H
#define RD_CLIENT_COMMON_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* It blocks all signals, which are the program's. False if the system refuses. */
static inline bool rd_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result == 0;
}

#endif
