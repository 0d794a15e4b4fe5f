/* The last stage of Brownian paths, which Sobol points share. */
#ifndef RD_CORE_CPU_BRIDGE_H
#define RD_CORE_CPU_BRIDGE_H

#include "core/plan.h"

#include <randd/sample/distributions/brownian_path.h>

enum {
    RD_BRIDGE_TILE_POINTS = 1 << 14 /* so that they stay in L2 */
};

/* From the standard normals of some paths, which are pitch apart. x has room for one path's points,
 * and the first of them is 0. */
RD_INLINE void rd_finish_paths(const rd_plan *plan, const double *restrict normals, size_t pitch,
                               size_t paths, double *restrict x, void *restrict out)
{
    const rd_bridge c = *(const rd_bridge *)&plan->constants;
    const bool wide = rd_width_of(plan->dtype);
    for (size_t path = 0; path < paths; path++) {
        for (uint32_t g = 0; g < c.dims; g++)
            x[c.steps[g].middle] = rd_brownian_path_step(&c.steps[g], x, normals[path * pitch + g]);
        if (wide)
            memcpy((double *)out + path * c.dims, x + 1, c.dims * sizeof *x);
        for (size_t j = 0; !wide && j < c.dims; j++)
            ((float *)out)[path * c.dims + j] = rd_narrow(x[j + 1]);
    }
}

#endif
