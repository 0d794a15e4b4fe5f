/* Numbers a distribution's samplers from 0: each variant's widths, the widest first. */
#ifndef RD_TESTS_SUPPORT_SAMPLERS_H
#define RD_TESTS_SUPPORT_SAMPLERS_H

#include "core/plan.h"

static inline uint32_t samplers_before(const rd_distribution *distribution, uint32_t variant)
{
    uint32_t count = 0;
    for (uint32_t earlier = 0; earlier < variant; earlier++)
        for (uint32_t width = 0; width < RD_WIDTHS; width++)
            count += rd_sampler_dtype(distribution, earlier, width) != RD_DTYPE_NONE;
    return count;
}

static inline uint32_t sampler_count(const rd_distribution *distribution)
{
    return samplers_before(distribution, RD_MAX_VARIANTS);
}

static inline uint32_t sampler_of(const rd_plan *plan)
{
    uint32_t index = samplers_before(plan->distribution, plan->choice.variant);
    for (uint32_t width = rd_width_of(plan->dtype) + 1; width < RD_WIDTHS; width++)
        index += rd_sampler_dtype(plan->distribution, plan->choice.variant, width) != RD_DTYPE_NONE;
    return index;
}

#endif
