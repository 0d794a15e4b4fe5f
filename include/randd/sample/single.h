/* Makes one distribution's functions for single values. functions.h includes it once for each, with
 * these defined:
 *
 *   RD_NAME        rd_NAME
 *   RD_CAN_REJECT  whether it has a fallback
 *   RD_BLOCKS      a hex digit for each variant, the first lowest: the blocks of an attempt
 *   RD_AGREEMENT   its couplings_agree */
#include <randd/sample/retry.h>
#include <randd/sample/rng.h>

/* The first attempt that passes. group is that of a vector's components, and else 0. */
RD_INLINE rd_result RD_OF(sample)(const RD_OF(constants) * c, rd_variant_kind kind, uint32_t index,
                                  rd_draw draw, uint32_t group)
{
    const rd_variant variant = {kind, 4 * (RD_BLOCKS >> 4 * index & 15), 0, 0, 0, false};
    rd_quad first = rd_attempt_block(variant, draw.words, group, 0, 0);
    for (uint32_t number = 0;;) {
        uint32_t w[RD_MAX_ATTEMPT_WORDS] = {0};
        RD_UNROLL
        for (uint32_t n = 0; n < RD_MAX_ATTEMPT_WORDS / 4; n++)
            if (n == 0 || n < rd_blocks_of(variant)) {
                rd_quad block = n ? rd_attempt_block(variant, draw.words, group, number, n) : first;
                w[4 * n] = block.w[0];
                w[4 * n + 1] = block.w[1];
                w[4 * n + 2] = block.w[2];
                w[4 * n + 3] = block.w[3];
            }
        const rd_attempt attempt = {index, group, w, NULL, true, draw.slot, false};
        rd_result result = RD_OF(attempt)(c, attempt);
#if RD_CAN_REJECT
        if (RD_UNLIKELY(!result.accepted)) {
            if (++number == RD_MAX_ATTEMPTS)
                return RD_OF(fallback)(c, index);
            /* At the loop's head, clang would make this spill for attempt 0 too. */
            first = rd_attempt_block(variant, draw.words, group, number, 0);
            continue;
        }
#endif
        return result;
    }
}

/* The rng's next value. source is NULL for Philox. */
RD_INLINE rd_result RD_OF(next)(randd_rng *rng, const rd_call *call, const rd_quad_source *source)
{
    const rd_inputs in = {call->arguments, call->dtype, source && source->coarse, true, false, 0};
    RD_OF(constants) c = RD_ZEROED;
    rd_choice choice = call->in_bounds ? RD_OF(setup)(&c, in) : rd_refuse(NULL, NULL);
    rd_draw draw;
    if (RD_UNLIKELY(choice.verdict != RD_ACCEPTED) ||
        !rd_rng_take(rng, call->shape, RD_AGREEMENT, choice.coupling, source, &draw)) {
        rng->failed = 1;
        return rd_no_value();
    }
    return rd_pick(RD_OF(sample)(&c, RD_REJECTING, choice.variant, draw, 0), draw.slot);
}

/* Value index of the request that has a parameter for each value. */
RD_INLINE rd_result RD_OF(at)(uint64_t seed, uint64_t stream, uint64_t index, const rd_call *call)
{
    rd_draw draw;
    if (RD_UNLIKELY(!rd_draw_at(seed, stream, index, call->shape, &draw) || !call->in_bounds))
        return rd_no_value();
    const rd_inputs in = {call->arguments, call->dtype, false, true, true, draw.slot};
    RD_OF(constants) c = RD_ZEROED;
    rd_choice choice = RD_OF(setup)(&c, in);
    if (RD_UNLIKELY(choice.verdict != RD_ACCEPTED))
        return rd_no_value();
    return rd_pick(RD_OF(sample)(&c, RD_REJECTING, choice.variant, draw, 0), draw.slot);
}

#undef RD_NAME
#undef RD_CAN_REJECT
#undef RD_BLOCKS
#undef RD_AGREEMENT
