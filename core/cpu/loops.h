/* Makes one distribution's loops for one instruction set, RD_ISA: see core/sampler.h. */
#include "core/cpu/per_value_loops.h"

#include <randd/sample/math/normal.h>

#include <string.h>

RD_INLINE void run(uint32_t index, rd_dtype dtype, const void *constants, uint32_t group,
                   const uint32_t *restrict planes, size_t pitch, size_t lanes,
                   unsigned char *restrict out, uint32_t *restrict rejected)
{
    const rd_variant variant = RD_OF(distribution).variants[index];
    const size_t draws = rd_draws_per_quad(variant);
    const size_t draw_bytes = rd_quad_bytes(variant, dtype) / draws;
    /* A local copy tells the compiler that no store changes them. */
    const RD_OF(constants) c = *(const RD_OF(constants) *)constants;
    _Alignas(RD_LINE_BYTES) double squares[RD_TILE_LANES];
    lanes = rd_round_up(lanes, RD_STEP);
    const bool staged = variant.box_muller && variant.words == 4;
    if (staged) {
        INDEPENDENT_LANES
        for (size_t lane = 0; lane < lanes; lane++) {
            uint32_t w[2];
            load_lane(planes + lane, pitch, 2, w);
            squares[lane] = rd_box_muller_square(w);
        }
    }
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++) {
        uint32_t w[RD_MAX_ATTEMPT_WORDS];
        load_lane(planes + lane, pitch, draws * variant.words, w);
        RD_UNROLL
        for (size_t draw = 0; draw < draws; draw++) {
            /* Without the test, clang keeps the words of a lone draw in memory. */
            rd_attempt attempt = {index,
                                  group,
                                  draws > 1 ? w + draw * variant.words : w,
                                  staged ? &squares[lane] : NULL,
                                  false,
                                  0,
                                  false};
            rd_result result = RD_OF(attempt)(&c, attempt);
            rd_store(rd_attempt_dtype(variant, dtype), result, variant.elements,
                     out + (lane * draws + draw) * draw_bytes);
            if (variant.kind != RD_DIRECT)
                rejected[lane] = !result.accepted;
        }
    }
}

RD_INLINE void finish(uint32_t index, rd_dtype dtype, const void *constants, uint32_t dims,
                      const double *restrict raw, size_t vectors, unsigned char *restrict out)
{
#if RD_HAS_VECTORS
    const RD_OF(constants) c = *(const RD_OF(constants) *)constants;
    const size_t bytes = rd_dtype_bytes(dtype);
    double first_sums[RD_FOLD_LANES] = {0}, first_peaks[RD_FOLD_LANES] = {0};
    for (uint32_t j = 0; j < dims; j++) {
        uint32_t terms = RD_OF(terms)(&c, j);
        double sums[RD_FOLD_LANES] = {0}, peaks[RD_FOLD_LANES] = {0};
        for (uint32_t i = 0; i < terms; i++) {
            /* gcc would unroll so short a loop into scalars before it tried to vectorise it. */
#pragma GCC unroll 4
            for (size_t v = 0; v < RD_FOLD_LANES; v++) {
                rd_term term = {index, j, i, raw[(size_t)i * RD_FOLD_LANES + v]};
                rd_fold fold = RD_OF(fold)(&c, term, (rd_fold){sums[v], peaks[v]});
                sums[v] = fold.sum;
                peaks[v] = fold.peak;
            }
        }
        if (j == 0) {
            memcpy(first_sums, sums, sizeof sums);
            memcpy(first_peaks, peaks, sizeof peaks);
        } else if (terms == 0) {
            memcpy(sums, first_sums, sizeof sums);
            memcpy(peaks, first_peaks, sizeof peaks);
        }
        union {
            float narrow[RD_FOLD_LANES];
            double wide[RD_FOLD_LANES];
        } row;
        unsigned char *finished = (unsigned char *)&row;
#pragma GCC unroll 4
        for (size_t v = 0; v < RD_FOLD_LANES; v++) {
            rd_term term = {index, j, j, raw[(size_t)j * RD_FOLD_LANES + v]};
            double value = RD_OF(finish)(&c, term, (rd_fold){sums[v], peaks[v]});
            rd_store(dtype, rd_real(value), 1, finished + v * bytes);
        }
        for (size_t v = 0; v < vectors; v++)
            memcpy(out + (v * dims + j) * bytes, finished + v * bytes, bytes);
    }
#else
    (void)index, (void)dtype, (void)constants, (void)dims, (void)raw, (void)vectors, (void)out;
#endif
}

#if RD_CAN_REJECT
static rd_result fallback(const void *constants, uint32_t variant)
{
    return RD_OF(fallback)(constants, variant);
}
#endif

/* C's stand-in for a template: run and finish with a constant variant and dtype. */
#define SAMPLER(variant, width, run_name, finish_name)                                           \
    static void run_name(const void *constants, uint32_t group, const uint32_t *restrict planes, \
                         size_t pitch, size_t lanes, void *restrict out,                         \
                         uint32_t *restrict rejected)                                            \
    {                                                                                            \
        rd_dtype dtype = rd_sampler_dtype(&RD_OF(distribution), variant, width);                 \
        if (dtype)                                                                               \
            run(variant, dtype, constants, group, planes, pitch, lanes, out, rejected);          \
    }                                                                                            \
    static void finish_name(const void *constants, uint32_t dims, const double *restrict raw,    \
                            size_t vectors, unsigned char *restrict out)                         \
    {                                                                                            \
        rd_dtype dtype = rd_sampler_dtype(&RD_OF(distribution), variant, width);                 \
        if (dtype && RD_OF(distribution).variants[variant].kind == RD_VECTOR)                    \
            finish(variant, dtype, constants, dims, raw, vectors, out);                          \
    }

SAMPLER(0, 0, run_0_32, finish_0_32)
SAMPLER(0, 1, run_0_64, finish_0_64)
SAMPLER(1, 0, run_1_32, finish_1_32)
SAMPLER(1, 1, run_1_64, finish_1_64)
SAMPLER(2, 0, run_2_32, finish_2_32)
SAMPLER(2, 1, run_2_64, finish_2_64)
SAMPLER(3, 0, run_3_32, finish_3_32)
SAMPLER(3, 1, run_3_64, finish_3_64)
SAMPLER(4, 0, run_4_32, finish_4_32)
SAMPLER(4, 1, run_4_64, finish_4_64)
SAMPLER(5, 0, run_5_32, finish_5_32)
SAMPLER(5, 1, run_5_64, finish_5_64)

_Static_assert(RD_MAX_VARIANTS == 6 && RD_WIDTHS == 2, "a sampler has no loops");

const rd_cpu_loops RD_JOIN(RD_OF(loops), RD_ISA) = {
    .samplers = {{{run_0_32, finish_0_32}, {run_0_64, finish_0_64}},
                 {{run_1_32, finish_1_32}, {run_1_64, finish_1_64}},
                 {{run_2_32, finish_2_32}, {run_2_64, finish_2_64}},
                 {{run_3_32, finish_3_32}, {run_3_64, finish_3_64}},
                 {{run_4_32, finish_4_32}, {run_4_64, finish_4_64}},
                 {{run_5_32, finish_5_32}, {run_5_64, finish_5_64}}},
#if RD_CAN_REJECT
    .fallback = fallback,
#endif
#if !RD_HAS_VECTORS
    .per_value = &per_value_loops,
#endif
};
