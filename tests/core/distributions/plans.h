/* Plans and seeded random parameters for this folder's tests. */
#ifndef RD_TESTS_UNIT_COUNTS_PLANS_H
#define RD_TESTS_UNIT_COUNTS_PLANS_H

#include "core/plan.h"

#include <randd/sample/math/uniform.h>
#include <randd/sample/philox.h>

static inline randd_param real_param(const char *name, double value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_REAL, .value.real = value};
}

static inline randd_param array_param(const char *name, const double *values, size_t length)
{
    return (randd_param){
        .name = name, .type = RANDD_PARAM_ARRAY, .value.array = values, .length = length};
}

/* False if the request is refused; else the plan needs rd_plan_release. */
static inline bool make_plan(rd_plan *plan, const char *name, const char *dtype,
                             const randd_param *params, size_t param_count)
{
    randd_request request = {.size = sizeof request,
                             .distribution = name,
                             .dtype = dtype,
                             .params = params,
                             .param_count = param_count,
                             .count = 1};
    rd_error error;
    if (rd_plan_init(plan, &request, &error) == RANDD_OK &&
        rd_plan_build_table(plan, &error) == RANDD_OK)
        return true;
    rd_plan_release(plan);
    return false;
}

static inline double random_fraction(void)
{
    static uint64_t block;
    rd_quad q = rd_philox(rd_philox_counter(0, block++), 1, 0);
    return rd_uniform_open(q.w[0], q.w[1]);
}

/* Even in its logarithm. */
static inline double random_size(double low, double high)
{
    return low * pow(high / low, random_fraction());
}

#endif
