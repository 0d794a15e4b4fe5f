/* A progress bar on stderr, for work that turns out to be long. */
#ifndef RD_CLIENT_CLI_PROGRESS_H
#define RD_CLIENT_CLI_PROGRESS_H

#include "core/clock.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    RD_PROGRESS_TICK_MS = 200
};

typedef struct rd_progress {
    bool wanted;
    bool showing;
    uint64_t total; /* values; 0: endless */
    rd_time began;
    rd_time next_showing;
} rd_progress;

/* It stays hidden unless stderr is a terminal and the values' descriptor is not. */
void rd_progress_begin(rd_progress *progress, uint64_t total, int values_descriptor);
void rd_progress_update(rd_progress *progress, uint64_t done);
void rd_progress_erase(rd_progress *progress);

#endif
