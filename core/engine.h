/* The engines that a request can name. */
#ifndef RD_CORE_ENGINE_H
#define RD_CORE_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum rd_engine_id {
    RD_PHILOX,
    RD_XORWOW,
    RD_MRG32K3A,
    RD_CURAND_DEFAULT,
    RD_CURAND_XORWOW,
    RD_CURAND_MRG32K3A,
    RD_CURAND_MTGP32,
    RD_CURAND_MT19937,
    RD_CURAND_PHILOX,
    RD_CURAND_SOBOL32,
    RD_CURAND_SOBOL64,
    RD_CURAND_SCRAMBLED_SOBOL32,
    RD_CURAND_SCRAMBLED_SOBOL64,
    RD_ENGINE_COUNT
} rd_engine_id;

typedef struct rd_engine {
    const char *name;
    const char *summary;
    uint64_t last_stream;
    rd_engine_id id;
    unsigned name_bits; /* of a stream name's hash that are kept */
    bool portable;      /* false: one of libcurand's own generators */
    bool seeded;
} rd_engine;

extern const rd_engine rd_engines[RD_ENGINE_COUNT];

/* NULL or "" gives the default engine; an unknown name gives NULL. */
const rd_engine *rd_engine_find(const char *name);

#endif
