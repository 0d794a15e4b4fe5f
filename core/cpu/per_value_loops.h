/* One distribution's loops for a parameter for each value, in one instruction set. A lane runs the
 * whole set-up, of which the compiler keeps only what that loop needs. */
#include "core/cpu/lanes.h"

#include <randd/sample/call.h>

#if !RD_HAS_VECTORS

#define HAS_REALS (RD_OF(distribution).dtypes[0] == RD_F64)
#define TAKES_ARRAYS rd_takes_arrays(&RD_OF(distribution))

RD_INLINE void load_arguments(const rd_lane_arguments *from, size_t lane, rd_argument *arguments)
{
    RD_UNROLL
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        const rd_parameter *parameter = &RD_OF(distribution).parameters[i];
        double real = parameter->name ? from->reals[i][lane] + 0.0 : 0; /* never -0 */
        uint64_t integer = parameter->type != RD_REAL ? from->integers[i][lane] : 0;
        arguments[i] = (rd_argument){real, integer, real < 0, NULL, 0};
    }
}

RD_INLINE bool are_in_bounds(const rd_argument *arguments, uint32_t width)
{
    bool within = true;
    RD_UNROLL
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        const rd_parameter *parameter = &RD_OF(distribution).parameters[i];
        bool narrowed = width == 0 && rd_bounds_given(parameter->narrow_bounds);
        within &= rd_in_bounds(narrowed ? parameter->narrow_bounds : parameter->bounds,
                               arguments[i].real);
    }
    return within;
}

RD_INLINE void choose(uint32_t width, const rd_lane_arguments *from, rd_dtype dtype, bool coarse,
                      size_t lanes, uint32_t *restrict variants)
{
    const rd_lane_arguments local = *from;
    if (HAS_REALS)
        dtype = width ? RD_F64 : RD_F32;
    lanes = rd_round_up(lanes, RD_STEP);
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++) {
        rd_argument arguments[RD_MAX_PARAMETERS];
        load_arguments(&local, lane, arguments);
        RD_OF(constants) unused;
        rd_choice choice =
            RD_OF(setup)(&unused, (rd_inputs){arguments, dtype, coarse, true, true, 0});
        bool passes = are_in_bounds(arguments, width) & (choice.verdict == RD_ACCEPTED);
        variants[lane] = passes ? choice.variant : RD_NO_VARIANT;
    }
}

static void choose_32(const rd_lane_arguments *from, rd_dtype dtype, bool coarse, size_t lanes,
                      uint32_t *restrict variants)
{
    if (TAKES_ARRAYS)
        choose(0, from, dtype, coarse, lanes, variants);
}

static void choose_64(const rd_lane_arguments *from, rd_dtype dtype, bool coarse, size_t lanes,
                      uint32_t *restrict variants)
{
    if (TAKES_ARRAYS)
        choose(1, from, dtype, coarse, lanes, variants);
}

RD_INLINE rd_reach reach_of(const rd_lane_arguments *from, size_t lane)
{
    rd_argument arguments[RD_MAX_PARAMETERS];
    load_arguments(from, lane, arguments);
    return RD_OF(reach)(arguments);
}

static void fit(const rd_lane_arguments *from, rd_dtype dtype, size_t lanes, rd_ends *restrict ends,
                uint32_t *restrict variants)
{
    if (!TAKES_ARRAYS)
        return;
    const rd_lane_arguments local = *from;
    const rd_dtype_info info = rd_dtypes[dtype];
    lanes = rd_round_up(lanes, RD_STEP);
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++)
        variants[lane] =
            rd_narrow_room(&info, reach_of(&local, lane)) >= 0 ? variants[lane] : RD_NO_VARIANT;
    if (!HAS_REALS)
        return;
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++) {
        rd_ends found = rd_narrow_ends(&info, reach_of(&local, lane));
        ends[lane].lowest = found.lowest;
        ends[lane].highest = found.highest;
    }
    for (size_t lane = 0; lane < lanes; lane++)
        variants[lane] = ends[lane].lowest <= ends[lane].highest ? variants[lane] : RD_NO_VARIANT;
}

RD_INLINE void run_each(uint32_t index, rd_dtype dtype, const rd_value_lanes *in, size_t lanes,
                        unsigned char *restrict out, uint32_t *restrict rejected)
{
    const rd_variant variant = RD_OF(distribution).variants[index];
    const rd_value_lanes local = *in;
    lanes = rd_round_up(lanes, RD_STEP);
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++) {
        rd_argument arguments[RD_MAX_PARAMETERS];
        uint32_t w[RD_MAX_ATTEMPT_WORDS], slot = variant.elements == 2 ? local.slots[lane] : 0;
        load_arguments(&local.arguments, lane, arguments);
        load_lane(local.words.words + lane, local.words.pitch, variant.words, w);
        RD_OF(constants) c = RD_ZEROED;
        RD_OF(setup)(&c, (rd_inputs){arguments, dtype, false, true, true, slot});
        rd_result result = RD_OF(attempt)(&c, (rd_attempt){index, 0, w, NULL, true, slot, true});
        rd_store(dtype, rd_pick(result, slot), 1, out + lane * rd_dtype_bytes(dtype));
        rejected[lane] = !result.accepted;
    }
}

static rd_result settle(const rd_value_lanes *in, rd_dtype dtype, size_t lane)
{
#if RD_CAN_REJECT
    rd_argument arguments[RD_MAX_PARAMETERS];
    load_arguments(&in->arguments, lane, arguments);
    RD_OF(constants) c = RD_ZEROED;
    uint32_t index = RD_OF(setup)(&c, (rd_inputs){arguments, dtype, false, true, true, 0}).variant;
    const rd_variant variant = RD_OF(distribution).variants[index];
    if (variant.kind != RD_DIRECT)
        return RD_OF(fallback)(&c, index);
    uint32_t w[RD_MAX_ATTEMPT_WORDS] = {0};
    load_lane(in->words.words + lane, in->words.pitch, 4, w);
    return RD_OF(attempt)(&c, (rd_attempt){index, 0, w, NULL, true, 0, false});
#else
    (void)in, (void)dtype, (void)lane;
    return rd_no_value();
#endif
}

#define RUN_EACH(variant, width, name)                                           \
    static void name(const rd_value_lanes *in, size_t lanes, void *restrict out, \
                     uint32_t *restrict rejected)                                \
    {                                                                            \
        rd_dtype dtype = rd_sampler_dtype(&RD_OF(distribution), variant, width); \
        if (dtype && TAKES_ARRAYS)                                               \
            run_each(variant, dtype, in, lanes, out, rejected);                  \
    }

RUN_EACH(0, 0, run_each_0_32)
RUN_EACH(0, 1, run_each_0_64)
RUN_EACH(1, 0, run_each_1_32)
RUN_EACH(1, 1, run_each_1_64)
RUN_EACH(2, 0, run_each_2_32)
RUN_EACH(2, 1, run_each_2_64)
RUN_EACH(3, 0, run_each_3_32)
RUN_EACH(3, 1, run_each_3_64)
RUN_EACH(4, 0, run_each_4_32)
RUN_EACH(4, 1, run_each_4_64)
RUN_EACH(5, 0, run_each_5_32)
RUN_EACH(5, 1, run_each_5_64)

static const rd_per_value_loops per_value_loops = {
    .choose = {choose_32, choose_64},
    .fit = fit,
    .run = {{run_each_0_32, run_each_0_64},
            {run_each_1_32, run_each_1_64},
            {run_each_2_32, run_each_2_64},
            {run_each_3_32, run_each_3_64},
            {run_each_4_32, run_each_4_64},
            {run_each_5_32, run_each_5_64}},
    .settle = settle,
};

#endif
