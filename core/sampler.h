/* The contract between a distribution's file and the CPU and GPU code that runs it.
 *
 * A file in core/distributions/ is compiled once per instruction set, once for the GPU, and once
 * with RD_DESCRIBE for its catalogue entry. It lists its samplers, each with the struct of its
 * constants, its element type and two sizes:
 *
 *   #define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
 *       DIRECT(name, constants, element, words, elements) ...
 *
 * DIRECT(name, C, T, words, elements): a draw is 1, 2 or 4 words.
 *     void name(const C *c, const uint32_t *w, T *out);
 *   With words = 8, 12 or 16 the draw is 4, and w[4n..4n+3] is rd_spill(draw, n, 0) for n > 0.
 *
 * RD_STAGED(DIRECT, name, C, T, words, elements): the same, for a draw of 4 words whose long chain
 *   of dependent operations would stall the CPU. That runs it as two loops, so name must equal
 *   name_tail(c, w, name_head(w), out), where the head is a double.
 *
 * REJECTING(name, C, T, words, elements): a draw is 4 words, and words is 4, 8, 12 or 16.
 *     bool name(const C *c, const uint32_t *w, T *out);   one attempt; true accepts out
 *     void name_give_up(const C *c, T *out);              after RD_MAX_ATTEMPTS rejections
 *   Attempt a gets rd_spill(draw, n, a) as w[4n..4n+3], but for attempt 0 w[0..3] is the draw.
 *
 * VECTOR(name, C, T, words, group): a draw is 4 words and gives one vector of plan->dims elements.
 *   Its raw components are made in groups, each by its own attempts; attempt a of group g gets
 *   rd_spill(draw, g * words / 4 + n, a). Element j is then finished from a fold over them.
 *     bool name(const C *c, uint32_t g, const uint32_t *w, double *raw);
 *     void name_give_up(const C *c, uint32_t g, double *raw);
 *     uint32_t name_terms(const C *c, uint32_t j);   element j folds raw 0 to terms - 1, from a
 *                                                    zeroed rd_fold; 0: it shares element 0's fold
 *     rd_fold name_fold(const C *c, uint32_t j, uint32_t i, rd_fold so_far, double raw_i);
 *     T name_finish(const C *c, uint32_t j, rd_fold fold, double raw_j);
 *
 * The CPU runs each function over a tile of draws in a loop that the compiler must vectorise, and
 * gathers rejected draws into new tiles: so no branches, and no loops that cannot be unrolled. Only
 * correctly rounded operations are allowed, in prepare too. */
#ifndef RD_CORE_SAMPLER_H
#define RD_CORE_SAMPLER_H

#include "core/engines/philox.h"
#include "core/inline.h"

/* An attempt must succeed at least 24% of the time, so that this is reached less than 2^-100. */
#define RD_MAX_ATTEMPTS 256U

#define RD_SPILL_TAG 0x72640000U

/* The most words and output bytes that a sampler has for one quad. */
#define RD_MAX_SAMPLER_WORDS 16
#define RD_MAX_QUAD_BYTES 32

typedef enum rd_sampler_kind {
    RD_DIRECT,
    RD_REJECTING,
    RD_VECTOR
} rd_sampler_kind;

/* How many draws a sampler with this many words makes from one quad. */
#define RD_DRAWS_PER_QUAD(words) ((words) < 4 ? 4 / (words) : 1)
#define RD_QUAD_BYTES(T, words, elements) (sizeof(T) * (elements)*RD_DRAWS_PER_QUAD(words))

#define RD_STAGED(DIRECT, ...) DIRECT(__VA_ARGS__)

#define RD_JOIN_EXPANDED(a, b) a##_##b
#define RD_JOIN(a, b) RD_JOIN_EXPANDED(a, b)

typedef struct rd_fold {
    double sum, peak;
} rd_fold;

/* Four more words for a draw. */
RD_INLINE rd_quad rd_spill(rd_quad draw, uint32_t component, uint32_t block)
{
    return rd_philox(draw, component, RD_SPILL_TAG | block);
}

#ifdef RD_DESCRIBE
#include "core/plan.h"

/* For prepare: picks a sampler and gives its constants, zeroed, to fill in. Set plan->dims first if
 * values are vectors. RD_DECLARE_SAMPLERS must stand between RD_SAMPLERS and the first use. */
#define RD_USE(plan, name) rd_use_##name(plan)

#define RD_SAMPLER_INDEX(name, C, T, words, elements) rd_index_of_##name,
#define RD_SAMPLER_USE(name, C, T, words, elements)                                         \
    _Static_assert(sizeof(C) <= RD_CONSTANTS_BYTES, "constants too large");                 \
    typedef C rd_constants_of_##name;                                                       \
    static inline rd_constants_of_##name *rd_use_##name(rd_plan *plan)                      \
    {                                                                                       \
        return rd_plan_use_sampler(plan, rd_index_of_##name, (words), elements, sizeof(C)); \
    }
#define RD_VECTOR_USE(name, C, T, words, group) RD_SAMPLER_USE(name, C, T, 4, plan->dims)
#define RD_DECLARE_SAMPLERS                                               \
    enum {                                                                \
        RD_SAMPLERS(RD_SAMPLER_INDEX, RD_SAMPLER_INDEX, RD_SAMPLER_INDEX) \
    };                                                                    \
    RD_SAMPLERS(RD_SAMPLER_USE, RD_SAMPLER_USE, RD_VECTOR_USE)
#endif

#endif
