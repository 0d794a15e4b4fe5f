/* Wraps the samplers of one distribution, RD_NAME, in loops for one instruction set, RD_ISA. The
 * build includes this after the distribution's file. */
#include "core/cpu/tile.h"

#include <string.h>

#ifdef __clang__
#define RD_INDEPENDENT_LANES
#elif RD_STEP > 1 && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
/* Two vectors at a time hide each other's latency. */
#define RD_INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 2")
#else
#define RD_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements. */

/* Runs statement for each lane, with the lane's words in w. gcc 11 misplaces a _Pragma that is in a
 * macro's argument, so the statement must hold none. */
#define RD_EACH_LANE(words, statement)                                                             \
    RD_INDEPENDENT_LANES                                                                           \
    for (size_t lane = 0; lane < lanes; lane++) {                                                  \
        uint32_t w[RD_MAX_SAMPLER_WORDS];                                                          \
        RD_UNROLL                                                                                  \
        for (size_t i = 0; i < (size_t)(words) * RD_DRAWS_PER_QUAD(words); i++)                    \
            w[i] = planes[i * pitch + lane];                                                       \
        statement;                                                                                 \
    }

#define RD_NO_HEADS(name, words)
#define RD_HEADS(name, words)                                                                      \
    _Alignas(64) double heads[RD_TILE_LANES];                                                      \
    RD_EACH_LANE(words, heads[lane] = name##_head(w))

/* The local copy of the constants tells the compiler that no store changes them. */
#define RD_RUN_AFTER(FIRST_PASS, name, C, T, words, elements, statement)                           \
    _Static_assert((words) <= RD_MAX_SAMPLER_WORDS && ((words) <= 2 || (words) % 4 == 0) &&        \
                   RD_QUAD_BYTES(T, words, elements) <= RD_MAX_QUAD_BYTES,                         \
                   #name " does not fit a tile");                                                  \
    static void run_##name(const void *constants, uint32_t group, const uint32_t *restrict planes, \
                           size_t pitch, size_t lanes, void *restrict tile,                        \
                           uint32_t *restrict rejected)                                            \
    {                                                                                              \
        (void)group;                                                                               \
        (void)rejected;                                                                            \
        const C c = *(const C *)constants;                                                         \
        lanes = rd_round_up(lanes, RD_STEP);                                                       \
        FIRST_PASS(name, words)                                                                    \
        RD_EACH_LANE(words,                                                                        \
                     T *out = (T *)tile + lane * (elements) * RD_DRAWS_PER_QUAD(words);            \
                     statement)                                                                    \
    }
#define RD_RUN(...) RD_RUN_AFTER(RD_NO_HEADS, __VA_ARGS__)

#define RD_DIRECT_LOOPS(name, C, T, words, elements)                                               \
    RD_INLINE void quad_##name(const C *c, const uint32_t *w, T *out)                              \
    {                                                                                              \
        RD_UNROLL                                                                                  \
        for (size_t draw = 0; draw < RD_DRAWS_PER_QUAD(words); draw++)                             \
            name(c, w + draw * (words), out + draw * (elements));                                  \
    }                                                                                              \
    RD_RUN(name, C, T, words, elements, quad_##name(&c, w, out))

#undef RD_STAGED
#define RD_STAGED(DIRECT, ...) DIRECT##_STAGED(__VA_ARGS__)

#define RD_DIRECT_LOOPS_STAGED(name, C, T, words, elements)                                        \
    _Static_assert(RD_DRAWS_PER_QUAD(words) == 1, #name " has too few words to be staged");        \
    RD_RUN_AFTER(RD_HEADS, name, C, T, words, elements, name##_tail(&c, w, heads[lane], out))

#define RD_REJECTING_LOOPS(name, C, T, words, elements)                                            \
    RD_RUN(name, C, T, words, elements, rejected[lane] = !name(&c, w, out))                        \
    static void give_up_##name(const void *constants, uint32_t group, void *out)                   \
    {                                                                                              \
        (void)group;                                                                               \
        name##_give_up(constants, out);                                                            \
    }

/* gcc would unroll so short a loop into scalars before it tried to vectorise it. */
#define RD_EACH_VECTOR(v) _Pragma("GCC unroll 4") for (size_t v = 0; v < RD_FOLD_LANES; v++)

#define RD_VECTOR_LOOPS(name, C, T, words, elements)                                               \
    RD_RUN(name, C, double, words, elements, rejected[lane] = !name(&c, group, w, out))            \
    static void give_up_##name(const void *constants, uint32_t group, void *out)                   \
    {                                                                                              \
        name##_give_up(constants, group, out);                                                     \
    }                                                                                              \
    static void finish_##name(const void *constants, uint32_t dims, const double *restrict raw,    \
                              size_t vectors, unsigned char *restrict out)                         \
    {                                                                                              \
        const C c = *(const C *)constants;                                                         \
        double first_sums[RD_FOLD_LANES] = {0}, first_peaks[RD_FOLD_LANES] = {0};                  \
        for (uint32_t j = 0; j < dims; j++) {                                                      \
            uint32_t terms = name##_terms(&c, j);                                                  \
            double sums[RD_FOLD_LANES] = {0}, peaks[RD_FOLD_LANES] = {0};                          \
            for (uint32_t i = 0; i < terms; i++)                                                   \
                RD_EACH_VECTOR(v) {                                                                \
                    rd_fold fold = name##_fold(&c, j, i, (rd_fold){sums[v], peaks[v]},             \
                                               raw[(size_t)i * RD_FOLD_LANES + v]);                \
                    sums[v] = fold.sum;                                                            \
                    peaks[v] = fold.peak;                                                          \
                }                                                                                  \
            if (j == 0) {                                                                          \
                memcpy(first_sums, sums, sizeof sums);                                             \
                memcpy(first_peaks, peaks, sizeof peaks);                                          \
            } else if (terms == 0) {                                                               \
                memcpy(sums, first_sums, sizeof sums);                                             \
                memcpy(peaks, first_peaks, sizeof peaks);                                          \
            }                                                                                      \
            T finished[RD_FOLD_LANES];                                                             \
            RD_EACH_VECTOR(v)                                                                      \
                finished[v] = name##_finish(&c, j, (rd_fold){sums[v], peaks[v]},                   \
                                            raw[(size_t)j * RD_FOLD_LANES + v]);                   \
            for (size_t v = 0; v < vectors; v++)                                                   \
                memcpy(out + (v * dims + j) * sizeof(T), &finished[v], sizeof(T));                 \
        }                                                                                          \
    }

#define RD_DIRECT_ENTRY(name, C, T, words, elements) \
    {RD_DIRECT, words, RD_QUAD_BYTES(T, words, elements), run_##name, NULL, NULL},
#define RD_DIRECT_ENTRY_STAGED RD_DIRECT_ENTRY
#define RD_REJECTING_ENTRY(name, C, T, words, elements) \
    {RD_REJECTING, words, RD_QUAD_BYTES(T, words, elements), run_##name, give_up_##name, NULL},
#define RD_VECTOR_ENTRY(name, C, T, words, elements) \
    {RD_VECTOR, words, RD_QUAD_BYTES(double, words, elements), run_##name, give_up_##name, \
     finish_##name},

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

RD_SAMPLERS(RD_DIRECT_LOOPS, RD_REJECTING_LOOPS, RD_VECTOR_LOOPS)

const rd_cpu_sampler RD_JOIN(RD_JOIN(rd_samplers, RD_NAME), RD_ISA)[] = {
    RD_SAMPLERS(RD_DIRECT_ENTRY, RD_REJECTING_ENTRY, RD_VECTOR_ENTRY){0}};
