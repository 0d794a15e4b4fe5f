#include "gpu/needs.h"

#include "gpu/joint.h"

#define RD_DISTRIBUTION(name, kind) extern const rd_gpu_kernels rd_##name##_kernels;
#include "core/catalogue.def"
#undef RD_DISTRIBUTION

static const rd_gpu_kernels *const all_kernels[] = {
#define RD_DISTRIBUTION(name, kind) &rd_##name##_kernels,
#include "core/catalogue.def"
#undef RD_DISTRIBUTION
};

const rd_gpu_kernels *rd_kernels_of(const rd_plan *plan)
{
    return plan->engine->quasi ? &rd_sobol_kernels : all_kernels[plan->catalogue_index];
}

bool rd_launch_needs_scratch(const rd_plan *plan)
{
    const rd_gpu_kernels *kernels = rd_kernels_of(plan);
    if (kernels->describe_joint)
        return rd_joint_needs_scratch(plan, kernels->describe_joint(plan));
    bool is_general =
        rd_layout_is_scattered(&plan->layout) || plan->per_value || rd_dtype_is_narrow(plan->dtype);
    return plan->dims > RD_MAX_TILED_DIMS || (plan->engine->serial && is_general);
}
