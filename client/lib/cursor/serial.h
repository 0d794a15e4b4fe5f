/* Reads xorwow and mrg32k3a a few words at a time, where a jump for each read would cost far more
 * than the words. */
#ifndef RD_CLIENT_CURSOR_SERIAL_H
#define RD_CLIENT_CURSOR_SERIAL_H

#include "core/engine.h"

/* Where the last read began and ended. Zero it when the engine or the seed changes. */
typedef struct rd_serial {
    rd_serial_position start, end;
} rd_serial;

void rd_serial_read(rd_serial *serial, const rd_engine *engine, uint64_t seed, uint64_t stream,
                    uint64_t word, size_t count, uint32_t *words);

#endif
