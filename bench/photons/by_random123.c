#include "bench/photons/photons.h"

#include <Random123/philox.h>

typedef struct source {
    philox4x32_key_t key;
    philox4x32_ctr_t counter;
    uint64_t spare;
    bool has_spare;
} source;

/* Two from each block, with 53 bits as randd's have. */
RD_INLINE double next_uniform(source *random)
{
    uint64_t bits = random->spare;
    if (!random->has_spare) {
        philox4x32_ctr_t block = philox4x32(random->counter, random->key);
        random->counter.v[0]++;
        bits = (uint64_t)block.v[1] << 32 | block.v[0];
        random->spare = (uint64_t)block.v[3] << 32 | block.v[2];
    }
    random->has_spare = !random->has_spare;
    return (double)(int64_t)(bits >> 11 | 1) * 0x1p-53;
}

RD_INLINE void next_two_uniforms(source *random, double *x, double *y)
{
    *x = next_uniform(random);
    *y = next_uniform(random);
}

#include "bench/photons/textbook.h"

#include "bench/photons/loop.h"

void rd_photons_by_random123(uint64_t seed, size_t count, double *out)
{
    for (size_t photon = 0; photon < count; photon++) {
        source random = {.key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}},
                         .counter = {{0, 0, (uint32_t)photon, (uint32_t)(photon >> 32)}}};
        out[photon] = follow_photon(&random);
    }
}
