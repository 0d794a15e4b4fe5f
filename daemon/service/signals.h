/* SIGTERM, SIGINT and SIGHUP. A thread of their own takes them, and ends the process if a stop runs
 * late: the others may be in a library's call that takes seconds, or never returns. */
#ifndef RD_DAEMON_SERVICE_SIGNALS_H
#define RD_DAEMON_SERVICE_SIGNALS_H

#include "core/error.h"

typedef struct rd_signal_counts {
    unsigned stops, reloads;
} rd_signal_counts;

/* Call it before any other thread starts. wake is called after each signal. Errors: SYSTEM. */
randd_status rd_signals_start(void (*wake)(void *), void *context, rd_error *error);
/* No call of wake follows. A stop's deadline still holds. */
void rd_signals_detach(void);
rd_signal_counts rd_signals_received(void);

/* The first stop gives the process this long and half a second, and a later one the half second. */
void rd_signals_set_drain(uint64_t milliseconds);
/* Begins a stop, if none has begun, that is a failure even if it runs late. */
void rd_signals_stop_as_failure(void);

#endif
