/* Where a joint value gets its words. A branch is Philox with the draw, and the branch's number, as
 * its counter. The key never changes, so a vector loop may mix any branches of any draws. */
#ifndef RD_SAMPLE_COMMON_BRANCH_H
#define RD_SAMPLE_COMMON_BRANCH_H

#include <randd/sample/philox.h>

#define RD_BRANCH_KEY_LOW 0U
#define RD_BRANCH_KEY_HIGH 0x72650000U

RD_INLINE rd_quad rd_branch_counter(rd_quad draw, uint32_t number)
{
    draw.w[0] ^= number;
    return draw;
}

RD_INLINE rd_quad rd_branch(rd_quad draw, uint32_t number)
{
    return rd_philox(rd_branch_counter(draw, number), RD_BRANCH_KEY_LOW, RD_BRANCH_KEY_HIGH);
}

#endif
