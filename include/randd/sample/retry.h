/* The retry rule: which words each attempt at a draw gets.
 *
 * Words come in blocks of four. A scalar's first block is the draw itself. Every other block is a
 * spill: Philox, with the draw as its counter, and a key that names the block and the attempt. So
 * retries take nothing from the stream, and can be made in any order. */
#ifndef RD_SAMPLE_RETRY_H
#define RD_SAMPLE_RETRY_H

#include <randd/sample/distribution.h>
#include <randd/sample/philox.h>

/* An attempt must succeed at least 24% of the time, so that this is reached less than 2^-100. */
#define RD_MAX_ATTEMPTS 256U

#define RD_SPILL_TAG 0x72640000U

typedef struct rd_spill_key {
    uint32_t low, high;
} rd_spill_key;

RD_INLINE uint32_t rd_blocks_of(rd_variant variant)
{
    return (variant.words + 3) / 4;
}

/* The blocks from this one on are spills. */
RD_INLINE uint32_t rd_first_spill(rd_variant variant, uint32_t attempt)
{
    return attempt == 0 && variant.kind != RD_VECTOR;
}

RD_INLINE rd_spill_key rd_spill_key_of(rd_variant variant, uint32_t group, uint32_t attempt,
                                       uint32_t block)
{
    rd_spill_key key = {group * rd_blocks_of(variant) + block, RD_SPILL_TAG | attempt};
    return key;
}

/* Words 4 n to 4 n + 3 of an attempt. The CPU's tiles make them for many draws at a time. */
RD_INLINE rd_quad rd_attempt_block(rd_variant variant, rd_quad draw, uint32_t group,
                                   uint32_t attempt, uint32_t n)
{
    rd_quad block = draw;
    if (n >= rd_first_spill(variant, attempt)) {
        rd_spill_key key = rd_spill_key_of(variant, group, attempt, n);
        block = rd_philox(draw, key.low, key.high);
    }
    return block;
}

#endif
