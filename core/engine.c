#include "core/engine.h"

#include "core/engines/mrg32k3a.h"

#include <string.h>

/* clang-format off */
#define PORTABLE(id, name, last_stream, name_bits, summary) \
    [id] = {name, summary, last_stream, id, name_bits, true, true}
#define LIBRARY(id, name, seeded, generator) \
    [id] = {name, "libcurand's " generator, 0, id, 63, false, seeded}
/* clang-format on */
#define NEAR_SEEDS " Nearby seeds give related first values."

const rd_engine rd_engines[RD_ENGINE_COUNT] = {
    PORTABLE(RD_PHILOX, "philox", UINT64_MAX, 63,
             "Philox4x32-10, as in cuRAND's device API. The fastest, and the default."),
    PORTABLE(RD_XORWOW, "xorwow", UINT64_MAX, 63,
             "XORWOW, as in cuRAND's device API. Vary the stream, not the seed."),
    PORTABLE(RD_MRG32K3A, "mrg32k3a", (UINT64_C(1) << RD_MRG_STREAM_BITS) - 1, 50,
             "MRG32k3a, as in cuRAND's device API. Vary the stream, not the seed. Resolves nothing "
             "finer than 2^-32."),
    LIBRARY(RD_CURAND_DEFAULT, "curand-default", true, "default generator." NEAR_SEEDS),
    LIBRARY(RD_CURAND_XORWOW, "curand-xorwow", true, "XORWOW generator." NEAR_SEEDS),
    LIBRARY(RD_CURAND_MRG32K3A, "curand-mrg32k3a", true, "MRG32k3a generator." NEAR_SEEDS),
    LIBRARY(RD_CURAND_MTGP32, "curand-mtgp32", true, "MTGP32 generator."),
    LIBRARY(RD_CURAND_MT19937, "curand-mt19937", true, "MT19937 generator."),
    LIBRARY(RD_CURAND_PHILOX, "curand-philox", true, "Philox4x32-10 generator."),
    LIBRARY(RD_CURAND_SOBOL32, "curand-sobol32", false, "32-bit Sobol generator."),
    LIBRARY(RD_CURAND_SOBOL64, "curand-sobol64", false, "64-bit Sobol generator."),
    LIBRARY(RD_CURAND_SCRAMBLED_SOBOL32, "curand-scrambled-sobol32", false,
            "scrambled 32-bit Sobol generator."),
    LIBRARY(RD_CURAND_SCRAMBLED_SOBOL64, "curand-scrambled-sobol64", false,
            "scrambled 64-bit Sobol generator."),
};

const rd_engine *rd_engine_find(const char *name)
{
    if (!name || !*name)
        return &rd_engines[RD_PHILOX];
    for (int id = 0; id < RD_ENGINE_COUNT; id++)
        if (strcmp(name, rd_engines[id].name) == 0)
            return &rd_engines[id];
    return NULL;
}
