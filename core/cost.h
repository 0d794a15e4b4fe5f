/* What a plan's values cost to make, roughly, for those who cut work into pieces. The unit is a
 * byte of a plain sampler's output, which takes a core about a quarter of a nanosecond. */
#ifndef RD_CORE_COST_H
#define RD_CORE_COST_H

#include "core/plan.h"

enum {
    RD_SET_UP_COST = 64,  /* of a value that has its own parameters */
    RD_ROW_COST = 16,     /* of finding a scattered row */
    RD_SEEK_COST = 32768, /* of a serial engine's jump to one */
};

/* What its arrays and layout add to each value. 0 for consecutive values with fixed parameters. */
static inline uint64_t rd_plan_surcharge(const rd_plan *plan)
{
    uint64_t row = plan->engine->serial ? RD_SEEK_COST : RD_ROW_COST;
    bool scattered = rd_layout_is_scattered(&plan->layout) && plan->layout.row_values > 0;
    return (plan->per_value ? RD_SET_UP_COST : 0) + (scattered ? row / plan->layout.row_values : 0);
}

/* Of one value. It is at least value_bytes: a narrow value is made as a wide one. */
static inline uint64_t rd_plan_cost(const rd_plan *plan)
{
    return plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype)) + rd_plan_surcharge(plan);
}

#endif
