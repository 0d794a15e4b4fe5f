/* The engines that a request can name. */
#ifndef RD_CORE_ENGINE_H
#define RD_CORE_ENGINE_H

#include "core/engines/mrg32k3a.h"
#include "core/engines/sobol.h"
#include "core/engines/xorwow.h"
#include "core/error.h"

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
    RD_SOBOL,
    RD_ENGINE_COUNT
} rd_engine_id;

typedef struct rd_engine {
    const char *name;
    rd_engine_id id;
    const char *summary;
    uint64_t last_stream;
    uint64_t last_value; /* of a stream, unless its words end sooner */
    unsigned name_bits;  /* of a stream name's hash that are kept */
    bool portable;       /* false: one of libcurand's own generators */
    bool seeded;
    bool quasi;                          /* a portable engine that gives points, and no words */
    bool coarse;                         /* it resolves nothing finer than 2^-32 */
    const rd_serial_engine *serial;      /* of a portable engine that is not counter-based */
    bool (*seed_is_dead)(uint64_t seed); /* NULL: every seed will do */
} rd_engine;

extern const rd_engine rd_engines[RD_ENGINE_COUNT];

/* A serial engine's state, with its address. Zeroed, it is not known. */
typedef struct rd_serial_position {
    bool known;
    uint64_t stream, word;
    union {
        rd_xorwow xorwow;
        rd_mrg mrg;
    } state;
} rd_serial_position;

/* NULL or "" gives the default engine; an unknown name gives NULL. */
const rd_engine *rd_engine_find(const char *name);
/* The same, with an error: UNKNOWN_NAME. */
randd_status rd_engine_require(const char *name, const rd_engine **engine, rd_error *error);

/* Builds the serial engines' jump tables now (milliseconds) rather than on first use. */
void rd_engines_warm_up(void);

#endif
