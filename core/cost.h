/* What a plan's values cost to make, roughly, for those who cut work into pieces. The unit is a
 * byte of a plain sampler's output, which takes a core about a quarter of a nanosecond. */
#ifndef RD_CORE_COST_H
#define RD_CORE_COST_H

#include "core/plan.h"

enum {
    RD_SET_UP_COST = 64,  /* of a value that has its own parameters */
    RD_ROW_COST = 16,     /* of finding a scattered row */
    RD_KEY_COST = 256,    /* of a row's keys to a permutation */
    RD_SCRAMBLE_COST = 8, /* of a row's scramble, for each bit and dimension */
    RD_SEEK_COST = 32768, /* of a serial engine's jump to one */
};

enum {
    RD_SMALL_BYTES = 64 << 10 /* made in about the time that a daemon's answer would take to come */
};

/* What its arrays, its layout and a joint sampler add to each value. */
static inline uint64_t rd_plan_surcharge(const rd_plan *plan)
{
    uint64_t row = plan->engine->serial ? RD_SEEK_COST : RD_ROW_COST;
    bool scattered = rd_layout_is_scattered(&plan->layout);
    if (plan->epoch || plan->engine->quasi) {
        /* Few dimensions leave the scramble's vector loops mostly empty. */
        row += plan->epoch ? RD_KEY_COST
                           : (uint64_t)RD_SCRAMBLE_COST * plan->sobol.bits * (plan->dims + 10);
        scattered = plan->total > plan->layout.row_values;
    }
    return plan->choice.surcharge + (plan->per_value ? RD_SET_UP_COST : 0) +
           (scattered && plan->layout.row_values ? row / plan->layout.row_values : 0);
}

/* Of one value. It is at least value_bytes: a narrow value is made as a wide one. */
static inline uint64_t rd_plan_cost(const rd_plan *plan)
{
    return plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype)) + rd_plan_surcharge(plan);
}

/* A value's own arithmetic, in plain scalars. A vector that has a matrix costs its square. */
static inline uint64_t rd_plan_scalars(const rd_plan *plan)
{
    bool folds = rd_plan_variant(plan)->kind == RD_VECTOR && plan->dims > 1;
    return plan->dims + (folds ? plan->choice.table_bytes / 64 : 0);
}

/* A core's time for a value, in plain scalars. */
static inline uint64_t rd_plan_work(const rd_plan *plan)
{
    return rd_plan_scalars(plan) + rd_plan_surcharge(plan) / sizeof(double);
}

/* How many times longer than most its kernel takes over a byte. Only a large matrix, a long
 * weighted sample, or short rows that each need a seek, give over 1. */
static inline uint64_t rd_kernel_slowness(const rd_plan *plan)
{
    return (rd_plan_scalars(plan) / 16 + rd_plan_surcharge(plan) / 256) / plan->dims + 1;
}

#endif
