/* The photon loop's values from <randd/sample.h>. */
#include <randd/sample.h>

RD_INLINE double next_exponential(randd_rng *rng, double scale)
{
    return randd_rng_exponential(rng, scale);
}

RD_INLINE void next_direction(randd_rng *rng, double out[3])
{
    randd_rng_sphere(rng, out);
}

RD_INLINE double next_uniform(randd_rng *rng)
{
    return randd_rng_uniform(rng, 0, 1);
}

RD_INLINE double next_gamma(randd_rng *rng, double shape, double scale)
{
    return randd_rng_gamma(rng, shape, scale);
}
