/* Decides whether an idle loop keeps polling for a moment instead of sleeping. A client that asks
 * again at once then finds it running, which saves half the round trip. When polling catches
 * nothing the loop backs off, so slow clients and busy hosts pay almost nothing. */
#ifndef RD_DAEMON_IO_BUSY_POLL_H
#define RD_DAEMON_IO_BUSY_POLL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rd_busy_poll {
    uint64_t until; /* nanoseconds; 0: not polling */
    unsigned skips_left, next_skips;
} rd_busy_poll;

typedef enum rd_expectation {
    RD_EXPECT_NOTHING,
    RD_EXPECT_REQUEST,  /* a client has all its answers */
    RD_EXPECT_GPU_ARRAY /* a client's GPU stands idle until a block comes back */
} rd_expectation;

void rd_busy_poll_note_work(rd_busy_poll *busy_poll, uint64_t now, rd_expectation expectation);
bool rd_busy_poll_is_active(rd_busy_poll *busy_poll, uint64_t now);

#endif
