/* What the C code that launches kernels knows of them. */
#ifndef RD_GPU_KERNELS_H
#define RD_GPU_KERNELS_H

#include "core/sampler.h"
#include "gpu/jumps.h"
#include "gpu/tiling.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RD_BLOCK_WARPS = 4,
    RD_BLOCK_THREADS = RD_BLOCK_WARPS * RD_WARP_THREADS,
    RD_PLAIN_QUADS_PER_THREAD = 8,
    RD_PLAIN_NARROW_VALUES = 8,
    RD_QUADS_PER_SEEK = 16,
    RD_JOINT_SHARED_BYTES = 48 << 10 /* the most that a block gets without asking */
};

typedef union rd_serial_state {
    rd_xorwow xorwow;
    rd_mrg mrg;
} rd_serial_state;

/* Where a rectangle's words start. If it is scattered, stream and word are the request's own. */
typedef struct rd_word_source {
    rd_engine_id engine;
    uint64_t seed, stream, word;
    rd_serial_state state; /* of a serial engine, at that word */
    const rd_gpu_jumps *jumps;
    const rd_quad *stored; /* NULL, or the quads, made already, row after row */

    bool scattered;
    uint32_t quad_values_log2;
    uint64_t row;     /* the rectangle's first */
    rd_layout layout; /* its corner includes the offset */
} rd_word_source;

/* For elements that the host has not checked. A tile with a bad one is left unwritten. */
typedef struct rd_element_check {
    unsigned long long *first_bad; /* lowered to a bad element's position; NULL: no check */
    uint64_t first;                /* the position of the rectangle's first value */
    bool coarse;                   /* as in rd_inputs */
} rd_element_check;

/* What sample_values takes in the place of constants. */
typedef struct rd_value_arguments {
    rd_argument shared[RD_MAX_PARAMETERS];
    rd_elements elements[RD_MAX_PARAMETERS]; /* from the rectangle's first value */
    rd_dtype dtype;                          /* the sampler's */
    rd_variant shape;                        /* of any variant that a value could have */
    rd_dtype_info narrow;
    rd_element_check check;
} rd_value_arguments;

/* Evenly spaced rows of whole Philox blocks, in which the counter's lowest word does not carry. */
typedef struct rd_plain_rows {
    uint64_t seed, stream, block;
    uint32_t quads;
    uint32_t stream_step, block_step; /* from one row to the next */
} rd_plain_rows;

/* The working memory of long vectors, one to a lane. */
typedef struct rd_vector_work {
    const rd_quad *draws; /* NULL: they are those of row */
    rd_plain_rows row;
    double *raw; /* component i of a lane is raw[i * lanes + lane] */
    rd_fold *first_folds;
    uint32_t lanes, dims;
} rd_vector_work;

typedef struct rd_sampler_id {
    uint32_t variant, width;
} rd_sampler_id;

/* Each kernel takes the sampler's constants, and then what is listed. */
typedef struct rd_gpu_sampler {
    /* (rd_sampler_id, rd_word_source, rd_tiling, void *out) */
    const void *tiled;
    /* The same with scattered rows, stored words and narrow dtypes, whose code would slow that one,
     * and with no serial engine. */
    const void *general;
    /* (rd_plain_rows, void *out), each row being aligned to 16 bytes. The grid's y is the row. NULL
     * if the sampler has none. */
    const void *plain;
    /* The same for f16 and bf16, or for 1 and 2 bytes: (rd_plain_rows, void *out, rd_ends). A row's
     * values are a multiple of RD_PLAIN_NARROW_VALUES. */
    const void *narrow_plain[2];
    /* As general, but with rd_value_arguments. */
    const void *per_value;
    /* For vectors that are too long for a tile: */
    const void *components; /* (rd_vector_work), a thread for each group and lane */
    const void *fold;       /* (rd_vector_work), a thread for each lane */
    const void *finish;     /* (rd_vector_work, void *out), a thread for each element */
} rd_gpu_sampler;

/* For each stream, a row with each dimension's digital shift, and then one for each direction
 * number, scrambled. */
typedef struct rd_gpu_points {
    uint64_t *numbers;
    uint64_t first_stream; /* counted among the request's */
    uint32_t bits;
} rd_gpu_points;

/* One launch of a joint kernel. */
typedef struct rd_joint_work {
    rd_word_source source; /* scattered */
    rd_gpu_points points;
    uint64_t first; /* a position */
    uint32_t count, block_values, values_reciprocal;
    uint32_t dims, dims_reciprocal;
    uint32_t value_bytes;     /* of working memory */
    unsigned char *workspace; /* NULL: that is shared memory */
    void *out;
    uint32_t width;
    rd_narrowing narrowing;
} rd_joint_work;

typedef struct rd_gpu_joint {
    const void *kernel;   /* (constants, rd_joint_work) */
    uint32_t value_bytes; /* a multiple of 8 */
    /* A block takes a multiple of the first, up to the second, unless memory is short. */
    uint32_t min_block_values, max_block_values;
    uint32_t blocks_across; /* that take the same values */
} rd_gpu_joint;

/* Of one distribution, which has one of the two. */
typedef struct rd_gpu_kernels {
    rd_gpu_sampler (*find)(rd_sampler_id id);
    rd_gpu_joint (*describe_joint)(const rd_plan *plan);
} rd_gpu_kernels;

typedef struct rd_scramble_work {
    const uint64_t *directions; /* as rd_sobol_directions gives them */
    uint32_t numbers;
    bool scrambled;
} rd_scramble_work;

extern const rd_gpu_kernels rd_sobol_kernels;
/* (rd_joint_work, rd_scramble_work), a thread for each of the work's numbers */
extern const void *const rd_gpu_scramble_kernel;

typedef struct rd_gpu_helpers {
    /* (rd_word_source, rd_tiling, rd_quad *out) */
    const void *store_words;
    /* The same for scattered rows: (rd_word_source, rd_tile_size, rd_quad *out),
     * a thread for each RD_QUADS_PER_SEEK of a row */
    const void *seek_words;
    /* (to, from, units, rd_narrowing), a thread for each 4-byte unit of from */
    const void *copy;
} rd_gpu_helpers;

extern const rd_gpu_helpers rd_gpu_helper_kernels;

#ifdef __cplusplus
}
#endif

#endif
