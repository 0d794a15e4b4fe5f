/* The photon loop on one core. Each function follows photons 0 to count - 1, which have a stream
 * each, and writes one number for each. */
#ifndef RD_BENCH_PHOTONS_H
#define RD_BENCH_PHOTONS_H

#include <randd/sample/inline.h>

enum {
    RD_PHOTON_STEPS = 32
};

typedef void rd_photon_loop(uint64_t seed, size_t count, double *out);

#ifndef __cplusplus
rd_photon_loop rd_photons_by_header, rd_photons_by_cursor, rd_photons_by_random123;
/* By a request for each value, to check the others. */
rd_photon_loop rd_photons_by_request;
#endif

#endif
