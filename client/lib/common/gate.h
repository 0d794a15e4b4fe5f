/* Keeps the library's own threads out of the way of fork and exit. They work only inside the gate.
 *
 * A fork waits until none is inside, so the child inherits whole structures, and no lock of
 * OpenSSL's that is held. So does exit, before OpenSSL frees what they use. */
#ifndef RD_CLIENT_COMMON_GATE_H
#define RD_CLIENT_COMMON_GATE_H

#include <stdbool.h>

/* Call it before starting a thread. */
void rd_gate_watch_forks(void);
/* Call it before a thread uses OpenSSL, but after OpenSSL is set up: exit handlers run in reverse.
 */
void rd_gate_watch_exit(void);

void rd_gate_enter(void);
void rd_gate_leave(void);
/* A thread that enters and finds this true must leave its connections alone. */
bool rd_gate_is_exiting(void);

#endif
