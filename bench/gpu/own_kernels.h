/* Kernels as a user would write them, with <randd/sample.h> and with cuRAND's device API. Thread i
 * draws from stream i, and writes one number. */
#ifndef RD_BENCH_GPU_OWN_KERNELS_H
#define RD_BENCH_GPU_OWN_KERNELS_H

#include <stdint.h>

enum {
    RD_OWN_THREADS = 1 << 21,
    RD_OWN_NORMALS = 256 /* that a thread adds up, in order */
};

typedef enum rd_own_kernel {
    RD_OWN_PHOTONS,
    /* cuRAND's, by how it makes one uniform. A pair always comes from curand_uniform2_double. */
    RD_OWN_PHOTONS_BY_HALVES, /* it keeps the second of a pair for the next */
    RD_OWN_PHOTONS_BY_BLOCKS, /* it drops the second */
    RD_OWN_NORMAL_SUMS,
    RD_OWN_NORMAL_SUMS_BY_CURAND
} rd_own_kernel;

#ifdef __cplusplus
extern "C" {
#endif

/* stream is a cudaStream_t. */
void rd_launch_own_kernel(rd_own_kernel kernel, uint64_t seed, double *out, void *stream);

#ifdef __cplusplus
}
#endif

#endif
