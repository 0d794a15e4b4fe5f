/* The CPU works on tiles that fit L1: one quad to a lane, and each word of the quads in an array of
 * its own, so that vector code needs no shuffles to load them. */
#ifndef RD_CORE_CPU_TILE_H
#define RD_CORE_CPU_TILE_H

#include "core/cpu/isa.h"
#include "core/plan.h"

#include <stdlib.h>

enum {
    RD_LINE_BYTES = 64,
    RD_TILE_LANES = 512, /* at most */
    RD_FOLD_LANES = 16,  /* vectors that are finished side by side; a multiple of every step */
    /* Of a tile's memory, except for raw components. */
    RD_MAX_LANE_BYTES = 4 * (4 + RD_MAX_ATTEMPT_WORDS) + 2 * RD_MAX_QUAD_BYTES
};

/* Arrays of pitch lanes each, one after another. */
typedef struct rd_planes {
    uint32_t *words;
    size_t pitch;
} rd_planes;

static inline uint32_t *rd_plane(rd_planes planes, size_t index)
{
    return planes.words + index * planes.pitch;
}

static inline rd_planes rd_planes_from(rd_planes planes, size_t index)
{
    return (rd_planes){rd_plane(planes, index), planes.pitch};
}

/* A sampler's loops for one instruction set. To spare them a scalar tail they round lanes up to the
 * set's step; spare lanes hold any words. */
typedef struct rd_cpu_sampler {
    /* Plane i holds the attempt's w[i]. rejected is not written by a direct sampler. */
    void (*run)(const void *constants, uint32_t group, const uint32_t *planes, size_t pitch,
                size_t lanes, void *out, uint32_t *rejected);
    /* For up to RD_FOLD_LANES vectors. Component i of vector v is raw[i * RD_FOLD_LANES + v]. */
    void (*finish)(const void *constants, uint32_t dims, const double *raw, size_t vectors,
                   unsigned char *out);
} rd_cpu_sampler;

/* With a parameter for each value, a lane is one value, and has arguments of its own. */
typedef struct rd_lane_arguments {
    double *reals[RD_MAX_PARAMETERS];
    uint64_t *integers[RD_MAX_PARAMETERS]; /* not for a real parameter */
} rd_lane_arguments;

typedef struct rd_value_lanes {
    rd_lane_arguments arguments;
    const uint32_t *slots; /* as in rd_attempt; only if a draw has two values */
    rd_planes words;       /* of an attempt, staged as for a single value */
} rd_value_lanes;

enum {
    RD_NO_VARIANT = RD_MAX_VARIANTS
};

/* A distribution's loops for those, which round lanes up in the same way. */
typedef struct rd_per_value_loops {
    /* Gives each lane's variant, or RD_NO_VARIANT if its arguments are refused. */
    void (*choose[RD_WIDTHS])(const rd_lane_arguments *arguments, rd_dtype dtype, bool coarse,
                              size_t lanes, uint32_t *variants);
    /* For a narrow dtype: sets the ends, and RD_NO_VARIANT for a lane that it refuses. */
    void (*fit)(const rd_lane_arguments *arguments, rd_dtype dtype, size_t lanes, rd_ends *ends,
                uint32_t *variants);
    void (*run[RD_MAX_VARIANTS][RD_WIDTHS])(const rd_value_lanes *in, size_t lanes, void *out,
                                            uint32_t *rejected);
    /* For a lane that run has rejected for the last time. */
    rd_result (*settle)(const rd_value_lanes *in, rd_dtype dtype, size_t lane);
} rd_per_value_loops;

/* A joint sampler's whole loop: see joint.h. False when out of memory. */
struct rd_joint_job;
typedef bool (*rd_joint_loop)(const struct rd_joint_job *job, rd_range range, void *out);

typedef struct rd_cpu_loops {
    rd_joint_loop joint; /* if it has this, it has no other */
    rd_cpu_sampler samplers[RD_MAX_VARIANTS][RD_WIDTHS];
    rd_result (*fallback)(const void *constants, uint32_t variant);
    const rd_per_value_loops *per_value; /* NULL for vectors */
} rd_cpu_loops;

/* Where a tile's values will go. Fetching it while Philox computes hides the memory's latency. */
typedef struct rd_destination {
    const unsigned char *start;
    size_t bytes;
} rd_destination;

/* Philox on four planes. These too round lanes up. */
typedef struct rd_cpu_philox {
    /* Consecutive blocks of a stream, which must not cross a multiple of 2^32. */
    void (*sequence)(uint64_t seed, uint64_t stream, uint64_t block, size_t lanes, rd_planes out,
                     rd_destination destination);
    /* The counters of the same quads blocks of consecutive streams, row after row. */
    void (*count_rows)(uint64_t stream, uint64_t block, uint32_t quads, size_t lanes,
                       rd_planes out);
    /* Any counters; out may be the same planes. */
    void (*encrypt)(rd_planes counters, uint32_t key0, uint32_t key1, size_t lanes, rd_planes out);
} rd_cpu_philox;

/* The other steps that are built for each instruction set. */
typedef struct rd_cpu_steps {
    /* From 4-byte elements to exactly count narrow ones, which need no alignment. */
    void (*narrow)(rd_dtype dtype, rd_ends ends, const uint32_t *from, size_t count, void *out);
    /* Holds each f32 between ends of its own. */
    void (*keep_within)(const rd_ends *ends, size_t count, uint32_t *values);
    /* rd_box_muller_stage on four planes. It rounds lanes up. */
    void (*stage)(rd_planes quads, uint32_t words, size_t lanes);
    /* out[ways i + j] = from[j][i], for 2 or 4 ways. */
    void (*interleave)(const uint32_t *const *from, uint32_t ways, size_t lanes, uint32_t *out);
    /* Reads count elements as arguments. integers is NULL for a real parameter; otherwise an
     * element that is no 64-bit integer gives a real that is NaN. */
    void (*load)(rd_elements from, size_t first, size_t count, double *reals, uint64_t *integers);
} rd_cpu_steps;

typedef struct rd_cpu_kernels {
    const rd_plan *plan;
    const rd_variant *variant;
    const rd_cpu_loops *loops;
    const rd_cpu_sampler *sampler;
    const rd_cpu_philox *philox;
    const rd_cpu_steps *steps;
    size_t lane_bytes; /* written by run */
    size_t step;       /* a power of two */
} rd_cpu_kernels;

#define RD_STEP_portable 1
#define RD_STEP_avx2 8
#define RD_STEP_avx512 16
#define RD_STEP RD_JOIN(RD_STEP, RD_ISA) /* in code that is built once for each */

extern const rd_cpu_philox rd_philox_portable, rd_philox_avx2, rd_philox_avx512;
extern const rd_cpu_loops rd_sobol_loops_portable, rd_sobol_loops_avx2, rd_sobol_loops_avx512;
extern const rd_cpu_steps rd_steps_portable, rd_steps_avx2, rd_steps_avx512;

void rd_cpu_kernels_init(rd_cpu_kernels *kernels, const rd_plan *plan, rd_isa isa);
/* Writes a lane's fallback as run would. */
void rd_cpu_store_fallback(const rd_cpu_kernels *kernels, void *out);

static inline size_t rd_round_up(size_t lanes, size_t step)
{
    return (lanes + step - 1) & ~(step - 1);
}

/* Gives the spare lanes of four planes a value. */
static inline void rd_tile_pad(rd_planes planes, size_t lanes, size_t step)
{
    for (size_t lane = lanes; lane < rd_round_up(lanes, step); lane++)
        for (int word = 0; word < 4; word++)
            rd_plane(planes, word)[lane] = 0;
}

/* Makes an attempt's words from draws, in planes, and gives the first of theirs. If that is not the
 * fifth of planes, draws must be the first four; otherwise they may also be the attempt's last. */
static inline rd_planes rd_attempt_words(const rd_cpu_philox *philox, rd_variant variant,
                                         rd_planes planes, rd_planes draws, uint32_t group,
                                         uint32_t attempt, size_t lanes)
{
    uint32_t first_spill = rd_first_spill(variant, attempt);
    rd_planes words = rd_planes_from(planes, first_spill ? 0 : 4);
    for (uint32_t n = first_spill; n < rd_blocks_of(variant); n++) {
        rd_spill_key key = rd_spill_key_of(variant, group, attempt, n);
        philox->encrypt(draws, key.low, key.high, lanes, rd_planes_from(words, 4 * (size_t)n));
    }
    return words;
}

/* Lists the lanes whose flag, which is 0 or 1, is set. */
size_t rd_list_lanes(const uint32_t *flags, size_t lanes, uint16_t *list);

/* Gives memory that is aligned to a line: scratch if it fits there, else from the heap, when
 * *allocation is to be freed. NULL when out of memory. */
unsigned char *rd_tile_memory_of(size_t bytes, void *scratch, size_t scratch_bytes,
                                 void **allocation);

/* Cuts working memory into pieces that start on lines. With no start, it only measures. */
typedef struct rd_carver {
    unsigned char *start;
    size_t used;
} rd_carver;

static inline void *rd_carve(rd_carver *memory, size_t bytes)
{
    void *piece = memory->start ? memory->start + memory->used : NULL;
    memory->used += rd_round_up(bytes, RD_LINE_BYTES);
    return piece;
}

static inline rd_planes rd_carve_planes(rd_carver *memory, size_t planes, size_t lanes)
{
    return (rd_planes){rd_carve(memory, planes * lanes * sizeof(uint32_t)), lanes};
}

/* A plan's loops and their working memory, which is only as large as the request needs. */
typedef struct rd_tile {
    rd_cpu_kernels kernels;
    rd_planes planes;       /* the four of the draws, and then an attempt's words */
    unsigned char *values;  /* for what cannot be sampled straight into the output */
    unsigned char *retries; /* the values of a later attempt */
    double *raw;            /* the components of vectors */
    unsigned char *wide;    /* vectors that are yet to be narrowed */
    void *allocation;
} rd_tile;

/* Makes a tile for this many quads, or as many as is best; planes.pitch is then its capacity. It
 * lies in scratch, which is aligned to a line, if it fits there. Errors: NO_MEMORY. */
randd_status rd_tile_open(rd_tile *tile, const rd_plan *plan, rd_isa isa, uint64_t quads,
                          void *scratch, size_t scratch_bytes, rd_error *error);

static inline void rd_tile_close(rd_tile *tile)
{
    if (tile->allocation)
        free(tile->allocation);
}

/* Runs the sampler, retries included, on the tile's draws. out must be aligned for its elements and
 * have room for the spare lanes. */
void rd_tile_sample(const rd_tile *tile, uint32_t group, size_t lanes, void *out);

/* The same for a vector sampler, but out is written exactly and needs no alignment. Both write the
 * sampler's own dtype. */
void rd_tile_sample_vectors(const rd_tile *tile, size_t lanes, unsigned char *out);

#endif
