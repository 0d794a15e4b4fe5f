#include "core/engine.h"

#include "core/names.h"

#include <string.h>

#define PORTABLE .last_value = UINT64_MAX, .portable = true, .seeded = true
/* Keeps cuRAND's own 64-bit offset, which counts up to two words a value, from wrapping. */
#define CURAND .last_value = (UINT64_C(1) << 62) - 1, .name_bits = 63
/* 32-bit Sobol would wrap silently. */
#define SOBOL32 .last_value = UINT32_MAX, .name_bits = 63
#define NEAR_SEEDS " Nearby seeds give related first values."

/* clang-format off */
const rd_engine rd_engines[RD_ENGINE_COUNT] = {
    {"philox", RD_PHILOX, "Philox4x32-10, as in cuRAND's device API. The fastest, and the default.",
     PORTABLE, .last_stream = UINT64_MAX, .name_bits = 63},
    {"xorwow", RD_XORWOW, "XORWOW, as in cuRAND's device API. Vary the stream, not the seed.",
     PORTABLE, .last_stream = UINT64_MAX, .name_bits = 63, .serial = &rd_xorwow_engine},
    {"mrg32k3a", RD_MRG32K3A,
     "MRG32k3a, as in cuRAND's device API. Vary the stream, not the seed. Resolves nothing finer "
     "than 2^-32.",
     PORTABLE, .last_stream = (UINT64_C(1) << RD_MRG_STREAM_BITS) - 1, .name_bits = 50,
     .coarse = true, .serial = &rd_mrg_engine, .seed_is_dead = rd_mrg_seed_is_dead},
    {"curand-default", RD_CURAND_DEFAULT, "libcurand's default generator." NEAR_SEEDS,
     CURAND, .seeded = true},
    {"curand-xorwow", RD_CURAND_XORWOW, "libcurand's XORWOW generator." NEAR_SEEDS,
     CURAND, .seeded = true},
    {"curand-mrg32k3a", RD_CURAND_MRG32K3A, "libcurand's MRG32k3a generator." NEAR_SEEDS,
     CURAND, .seeded = true, .seed_is_dead = rd_mrg_seed_is_dead},
    {"curand-mtgp32", RD_CURAND_MTGP32, "libcurand's MTGP32 generator.", CURAND, .seeded = true},
    {"curand-mt19937", RD_CURAND_MT19937, "libcurand's MT19937 generator.", CURAND, .seeded = true},
    {"curand-philox", RD_CURAND_PHILOX, "libcurand's Philox4x32-10 generator.",
     CURAND, .seeded = true},
    {"curand-sobol32", RD_CURAND_SOBOL32, "libcurand's 32-bit Sobol generator.", SOBOL32},
    {"curand-sobol64", RD_CURAND_SOBOL64, "libcurand's 64-bit Sobol generator.", CURAND},
    {"curand-scrambled-sobol32", RD_CURAND_SCRAMBLED_SOBOL32,
     "libcurand's scrambled 32-bit Sobol generator.", SOBOL32},
    {"curand-scrambled-sobol64", RD_CURAND_SCRAMBLED_SOBOL64,
     "libcurand's scrambled 64-bit Sobol generator.", CURAND},
    {"sobol", RD_SOBOL,
     "Sobol points with Joe and Kuo's direction numbers. Each stream is another scramble.",
     .last_value = (UINT64_C(1) << RD_SOBOL_DIGITS) - 1, .portable = true, .seeded = true,
     .quasi = true, .last_stream = UINT64_MAX, .name_bits = 63},
};
/* clang-format on */

const rd_engine *rd_engine_find(const char *name)
{
    if (!name || !*name)
        return &rd_engines[RD_PHILOX];
    for (int id = 0; id < RD_ENGINE_COUNT; id++)
        if (strcmp(name, rd_engines[id].name) == 0)
            return &rd_engines[id];
    return NULL;
}

randd_status rd_engine_require(const char *name, const rd_engine **engine, rd_error *error)
{
    *engine = rd_engine_find(name);
    if (*engine)
        return RANDD_OK;
    rd_names known = {.given = name};
    for (int id = 0; id < RD_ENGINE_COUNT; id++)
        rd_names_add(&known, rd_engines[id].name);
    return rd_fail(error, RANDD_ERR_UNKNOWN_NAME, "unknown engine '%.64s'; %sthe engines are: %s",
                   name, known.hint, known.list);
}

void rd_engines_warm_up(void)
{
    for (int id = 0; id < RD_ENGINE_COUNT; id++)
        if (rd_engines[id].serial)
            rd_engines[id].serial->jumps();
}
