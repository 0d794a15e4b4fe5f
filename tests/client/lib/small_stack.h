/* Runs a function on a thread with little stack. */
#ifndef RD_TESTS_CLIENT_SMALL_STACK_H
#define RD_TESTS_CLIENT_SMALL_STACK_H

#include <pthread.h>
#include <unistd.h>

enum {
    /* librandd must work in 64 KiB, and leave some of that to its caller. */
    SMALL_STACK_BYTES = 48 << 10,
    /* So that a large frame cannot step over it into other memory. */
    SMALL_STACK_GUARD_BYTES = 1 << 20
};

/* Returns an exit status: 0 if the function returned NULL. */
static inline int run_on_small_stack(void *(*function)(void *))
{
#ifdef RD_SANITIZED /* whose frames are larger */
    return function(NULL) != NULL;
#else
    long least = sysconf(_SC_THREAD_STACK_MIN); /* 128 KiB on aarch64 */
    pthread_attr_t small;
    pthread_t thread;
    void *result;
    return pthread_attr_init(&small) ||
           pthread_attr_setstacksize(&small,
                                     least > SMALL_STACK_BYTES ? least : SMALL_STACK_BYTES) ||
           pthread_attr_setguardsize(&small, SMALL_STACK_GUARD_BYTES) ||
           pthread_create(&thread, &small, function, NULL) || pthread_join(thread, &result) ||
           result;
#endif
}

#endif
