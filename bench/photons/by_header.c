#include "bench/photons/header.h"

typedef randd_rng source;
#include "bench/photons/loop.h"

void rd_photons_by_header(uint64_t seed, size_t count, double *out)
{
    for (size_t photon = 0; photon < count; photon++) {
        randd_rng rng = randd_rng_make(seed, photon);
        out[photon] = follow_photon(&rng);
    }
}
