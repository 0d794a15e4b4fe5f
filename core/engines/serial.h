/* Engines that step from one word to the next, and jump to reach an address. */
#ifndef RD_CORE_ENGINES_SERIAL_H
#define RD_CORE_ENGINES_SERIAL_H

#include <stddef.h>
#include <stdint.h>

/* state is the engine's own struct. */
typedef struct rd_serial_engine {
    /* Makes this word the state's next output. */
    void (*seek)(void *state, uint64_t seed, uint64_t stream, uint64_t word);
    /* Moves a state from seek on by so many streams and words. */
    void (*advance)(void *state, uint64_t streams, uint64_t words);
    void (*read)(void *state, size_t count, uint32_t *words);
    /* Word j of quad i goes to planes[j * pitch + i]. */
    void (*read_quads)(void *state, size_t quads, uint32_t *planes, size_t pitch);
    /* A table whose nth jump moves 2^n words. The first call builds it. */
    const void *(*jumps)(void);
} rd_serial_engine;

#endif
