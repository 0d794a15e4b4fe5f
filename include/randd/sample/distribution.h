/* What a distribution is. distributions/NAME.h defines these, all for host and device:
 *
 *   rd_NAME_constants      a struct; if there is a table, its first member points to that
 *   rd_NAME_distribution   its description, under RD_DESCRIPTIONS: C++17 has no such initialisers
 *
 *   rd_choice rd_NAME_setup(rd_NAME_constants *c, rd_inputs in);
 *     Given numbers within their bounds, checks the rest, chooses a variant and sets the constants
 *     that this reads. It must be quick, so it reads no element of an array unless in.single.
 *   rd_result rd_NAME_attempt(const rd_NAME_constants *c, rd_attempt a);
 *     Turns words into the elements of one draw. retry.h says which words.
 *   rd_reach rd_NAME_reach(const rd_argument *a);
 *     Where its 32-bit values lie, given numbers within their bounds. Narrow dtypes go by this.
 *
 * If a variant can reject, also the result to use after RD_MAX_ATTEMPTS rejections:
 *
 *   rd_result rd_NAME_fallback(const rd_NAME_constants *c, uint32_t variant);
 *
 * If core/quantiles.def lists it, also its quantile, at an odd multiple of 2^-53, for Sobol points:
 *
 *   rd_result rd_NAME_invert(const rd_NAME_constants *c, double u);
 *
 * A vector variant's attempt makes one group of raw components. Element j is then finished from a
 * fold over them, which starts at zero:
 *
 *   uint32_t rd_NAME_terms(const rd_NAME_constants *c, uint32_t j);
 *     Element j folds components 0 to terms - 1. With 0, it shares the fold of element 0.
 *   rd_fold rd_NAME_fold(const rd_NAME_constants *c, rd_term term, rd_fold so_far);
 *   double rd_NAME_finish(const rd_NAME_constants *c, rd_term term, rd_fold fold);
 *
 * A joint variant has no attempt. Its elements or values need one another, so it has steps of its
 * own, and a loop and a kernel that take them. Its words come from common/branch.h.
 *
 * The CPU runs attempt, fold and finish in loops that the compiler must vectorise. So they branch
 * only on the variant, which is a constant there, and have no loop that cannot be unrolled. With a
 * parameter for each value the set-up is in those loops too, so its branches only choose between
 * values. Only correctly rounded operations are allowed, and those that math/rounded.h has must
 * come from there. */
#ifndef RD_SAMPLE_DISTRIBUTION_H
#define RD_SAMPLE_DISTRIBUTION_H

#include <randd/sample/parameter.h>
#include <randd/sample/result.h>

#define RD_JOIN_EXPANDED(a, b) a##_##b
#define RD_JOIN(a, b) RD_JOIN_EXPANDED(a, b)
/* For code that is included once for each distribution: with RD_NAME defined as rd_gamma,
 * RD_OF(attempt) is rd_gamma_attempt. */
#define RD_OF(member) RD_JOIN(RD_NAME, member)

enum {
    RD_MAX_PARAMETERS = 6,
    RD_MAX_DTYPES = 9,
    RD_MAX_VARIANTS = 6,
    RD_MAX_ATTEMPT_WORDS = 16,
    RD_MAX_DIMS = 65536
};

typedef enum rd_variant_kind {
    RD_DIRECT, /* every attempt is accepted */
    RD_REJECTING,
    RD_VECTOR,
    RD_JOINT
} rd_variant_kind;

/* One method of sampling. */
typedef struct rd_variant {
    rd_variant_kind kind;
    uint32_t words;    /* of an attempt: 4, 8, 12 or 16, and for a direct one also 1 or 2 */
    uint32_t elements; /* of an attempt's result */
    uint32_t bytes;    /* of the dtypes that it serves; 0: all */
    uint32_t method;   /* the index of the word that asks for it */
    bool box_muller;   /* it starts from a pair of normals: see common/box_muller.h */
} rd_variant;

typedef struct rd_inputs {
    const rd_argument *arguments; /* in the order of the parameters */
    rd_dtype dtype;
    bool coarse; /* the engine resolves nothing finer than 2^-32 */
    bool single; /* the constants will serve one value, so no table would pay */
    /* With a parameter for each value, they serve only this slot of the draw. Its value must not
     * depend on the draw's other values, whatever their parameters. */
    bool per_value;
    uint32_t slot;
} rd_inputs;

typedef enum rd_verdict {
    RD_ACCEPTED,
    RD_EMPTY, /* the parameters leave no value to draw, so only a count of 0 will do */
    RD_BAD_PARAMETER,
    RD_BAD_ELEMENT,
    RD_UNFINISHED /* only from tabulate */
} rd_verdict;

typedef struct rd_choice {
    uint32_t variant;
    uint32_t dims;                     /* elements in one value */
    uint64_t coupling;                 /* see rd_couplings_clash */
    size_t table_bytes, scratch_bytes; /* for tabulate */
    uint64_t epoch;                    /* of a permutation: the values that share one draw */
    uint64_t surcharge;                /* a joint value's time, in about 1/4 ns of a core */
    rd_verdict verdict;
    const char *parameter, *rule; /* unless accepted: which broke what */
    size_t element;
} rd_choice;

typedef struct rd_attempt {
    uint32_t variant;
    uint32_t group; /* of a vector's components */
    const uint32_t *w;
    const double *square; /* see common/box_muller.h */
    bool single;          /* as in the set-up's inputs */
    uint32_t slot;        /* of that single value in the draw; the others may come out wrong */
    /* The single value is in a vector loop, so nothing may branch. A direct variant may then
     * reject, to ask for the same attempt outside the loop. */
    bool in_lanes;
} rd_attempt;

RD_INLINE bool rd_may_branch(rd_attempt a)
{
    return a.single && !a.in_lanes;
}

typedef struct rd_reach {
    double least, greatest; /* no value lies beyond these, or fewer than 1e-16 do */
    double low, high;       /* the ends of the support, past which no rounding may go */
    bool excludes_high;
} rd_reach;

/* Raw component i, for element j. In finish, i is j. */
typedef struct rd_term {
    uint32_t variant, j, i;
    double raw;
} rd_term;

typedef struct rd_fold {
    double sum, peak;
} rd_fold;

/* Whether two different couplings can share a draw after all. */
typedef bool (*rd_agreement)(uint64_t first, uint64_t second);

/* Checks, listings and docs all come from here. C++ needs the members given in this order. */
typedef struct rd_distribution {
    const char *name;
    const char *summary;
    const char *reach;                              /* of the tails, per dtype and engine */
    rd_dtype dtypes[RD_MAX_DTYPES + 1];             /* the default first; zero-terminated */
    rd_parameter parameters[RD_MAX_PARAMETERS + 1]; /* ends at a NULL name */
    unsigned engines;                               /* a bit for each; 0: those that give words */
    bool is_vector;
    rd_variant variants[RD_MAX_VARIANTS]; /* a spare one has no words */
    /* Fills the table that the set-up asked for, from array elements within their bounds. Table
     * and scratch start zeroed. It may refuse, and has the last word on the variant. Long work is
     * done in steps: after RD_UNFINISHED, call it again with the same table and scratch. */
    rd_choice (*tabulate)(rd_inputs in, void *table, void *scratch);
    rd_agreement couplings_agree; /* NULL: none do */
} rd_distribution;

#define RD_REAL_DTYPES RD_F64, RD_F32, RD_F16, RD_BF16
#define RD_NARROW_INTEGERS RD_I16, RD_I8, RD_U16, RD_U8

RD_INLINE rd_reach rd_reach_of(double least, double greatest)
{
    rd_reach reach = {least, greatest, -RD_INFINITY, RD_INFINITY, false};
    return reach;
}

RD_INLINE rd_reach rd_reach_around(double location, double distance)
{
    return rd_reach_of(location - distance, location + distance);
}

RD_INLINE rd_reach rd_reach_within(rd_reach reach, double low, double high)
{
    rd_reach cut = {rd_max(reach.least, low), rd_min(reach.greatest, high), low, high, false};
    return cut;
}

RD_INLINE rd_choice rd_choose(uint32_t variant)
{
    rd_choice choice = {variant, 1, 0, 0, 0, 0, 0, RD_ACCEPTED, NULL, NULL, 0};
    return choice;
}

RD_INLINE rd_choice rd_unfinished(void)
{
    rd_choice choice = rd_choose(0);
    choice.verdict = RD_UNFINISHED;
    return choice;
}

/* The rule speaks only of the caller's own dtype and engine. */
RD_INLINE rd_choice rd_refuse(const char *parameter, const char *rule)
{
    rd_choice choice = {0, 1, 0, 0, 0, 0, 0, RD_BAD_PARAMETER, parameter, rule, 0};
    return choice;
}

RD_INLINE rd_choice rd_refuse_element(const char *parameter, size_t element, const char *rule)
{
    rd_choice choice = {0, 1, 0, 0, 0, 0, 0, RD_BAD_ELEMENT, parameter, rule, element};
    return choice;
}

RD_INLINE rd_choice rd_refuse_any_value(const char *parameter, const char *rule)
{
    rd_choice choice = {0, 1, 0, 0, 0, 0, 0, RD_EMPTY, parameter, rule, 0};
    return choice;
}

/* Whether the values of one draw are dependent when two sets of parameters each take some of them.
 * A coupling names the way in which parameters tie a draw's values together, and is 0 for none.
 * Checkpoints store it, so its numbers never change. */
RD_INLINE bool rd_couplings_clash(rd_agreement agree, uint64_t first, uint64_t second)
{
    return first != 0 && second != 0 && first != second && !(agree && agree(first, second));
}

#endif
