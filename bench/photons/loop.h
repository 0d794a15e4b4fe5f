/* The photon loop, for any source of values. Before it, a file defines the type source, and:
 *
 *   double next_exponential(source *, double scale)
 *   void next_direction(source *, double out[3])
 *   double next_uniform(source *)
 *   double next_gamma(source *, double shape, double scale)
 *
 * Its own arithmetic has no product that feeds a sum, so equal values give equal results. */
#include "bench/photons/photons.h"

/* A number that depends on every value that the photon drew. */
RD_INLINE double follow_photon(source *random)
{
    double energy = 1, x = 0, y = 0, z = 0, direction[3] = {0, 0, 1};
    for (int step = 0; step < RD_PHOTON_STEPS; step++) {
        double path = next_exponential(random, 1.5 + energy + direction[2]);
        next_direction(random, direction);
        x += path + direction[0];
        y += direction[1];
        z += direction[2];
        if (next_uniform(random) < 0.125)
            energy = next_gamma(random, 0.75 + (energy < 4 ? energy : 4), 0.5);
    }
    return x + y + z;
}
