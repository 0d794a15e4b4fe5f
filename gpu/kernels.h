/* What the C code that launches kernels knows of them. */
#ifndef RD_GPU_KERNELS_H
#define RD_GPU_KERNELS_H

#include "core/engine.h"
#include "core/sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RD_BLOCK_THREADS = 128,
    RD_DIRECT_QUADS_PER_THREAD = 8,
    RD_REJECTING_QUADS_PER_THREAD = 8,
    RD_SERIAL_QUADS_PER_THREAD = 64 /* of xorwow and mrg32k3a, to pay for the jump to them */
};

/* The quads that one launch samples, one to a lane. */
typedef struct rd_quad_source {
    const rd_quad *stored; /* NULL: consecutive Philox blocks from counter, which does not carry */
    rd_quad counter;
    uint32_t key0, key1;
    uint32_t lanes;
} rd_quad_source;

/* A vector sampler's working memory. */
typedef struct rd_vector_work {
    double *raw; /* component i of a lane is raw[i * lanes + lane] */
    rd_fold *first_folds;
    uint32_t lanes, dims;
} rd_vector_work;

typedef struct rd_gpu_sampler {
    /* (constants, rd_quad_source, void *out), out being aligned to 16 bytes. For a vector sampler
     * it is (constants, rd_quad_source, rd_vector_work), with a thread for each group and lane. */
    const void *sample;
    const void *fold;   /* (constants, rd_vector_work), a thread for each lane */
    const void *finish; /* (constants, rd_vector_work, void *out), a thread for each element */
} rd_gpu_sampler;

/* Of one distribution. */
typedef struct rd_gpu_kernels {
    rd_gpu_sampler (*find)(uint32_t variant, uint32_t width);
} rd_gpu_kernels;

/* Rows of quads, stored one after another. */
typedef struct rd_quad_rows {
    rd_quad *out;
    uint32_t rows, quads;
} rd_quad_rows;

typedef struct rd_gpu_helpers {
    /* (rd_quad_rows, seed, stream, word), a thread for each quad */
    const void *philox_words;
    /* (rd_quad_rows, the first row's state, the engine's jumps in device memory), a thread for each
     * run of RD_SERIAL_QUADS_PER_THREAD */
    const void *(*serial_words)(rd_engine_id engine);
    /* (to, from, units, row_units, pitch_units), a thread for each 4-byte unit */
    const void *copy_rows;
} rd_gpu_helpers;

extern const rd_gpu_helpers rd_gpu_helper_kernels;

#ifdef __cplusplus
}
#endif

#endif
