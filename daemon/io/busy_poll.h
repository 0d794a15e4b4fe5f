/* Decides whether a loop that has nothing to do stays awake a moment longer. A client that asks
 * again at once then finds it running, which saves half the round trip. A loop whose vigils are in
 * vain keeps them ever more rarely, so slow clients and busy hosts pay almost nothing. */
#ifndef RD_DAEMON_IO_VIGIL_H
#define RD_DAEMON_IO_VIGIL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rd_vigil {
    uint64_t until; /* nanoseconds; 0: none is being kept */
    unsigned skips_left, next_skips;
} rd_vigil;

typedef enum rd_outlook {
    RD_EXPECT_NOTHING,
    RD_EXPECT_REQUEST,  /* a client has all its answers */
    RD_EXPECT_GPU_ARRAY /* a client's GPU stands idle until a block comes back */
} rd_outlook;

void rd_vigil_note_work(rd_vigil *vigil, uint64_t now, rd_outlook outlook);
bool rd_vigil_goes_on(rd_vigil *vigil, uint64_t now);

#endif
