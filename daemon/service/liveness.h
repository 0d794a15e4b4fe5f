/* Finds a stuck loop by asking each to answer. While nobody asks, no loop is woken. */
#ifndef RD_DAEMON_SERVICE_LIVENESS_H
#define RD_DAEMON_SERVICE_LIVENESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rd_liveness rd_liveness;

/* wake_loops must make every loop call rd_liveness_answer soon. NULL when out of memory. */
rd_liveness *rd_liveness_new(unsigned loops, void (*wake_loops)(void *context), void *context);
void rd_liveness_free(rd_liveness *liveness);

/* Costs one atomic load when no probe is pending, so a loop may call it on every wake-up. */
void rd_liveness_answer(rd_liveness *liveness, unsigned loop);

/* Whether every loop answers in time; if not, stuck is the first that did not. */
bool rd_liveness_probe(rd_liveness *liveness, uint64_t timeout_us, unsigned *stuck);

/* Sleeps, and returns false as soon as rd_liveness_end has been called. */
bool rd_liveness_pause(rd_liveness *liveness, uint64_t microseconds);

/* Makes current and future pauses and probes return at once. Such probes succeed. */
void rd_liveness_end(rd_liveness *liveness);

#endif
