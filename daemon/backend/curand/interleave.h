/* Turns cuRAND's output into randd's, one element at a time, on the host or the GPU. */
#ifndef RD_DAEMON_BACKEND_CURAND_ARRANGE_H
#define RD_DAEMON_BACKEND_CURAND_ARRANGE_H

#include "core/inline.h"
#include "daemon/backend/curand/platform.h"

RD_INLINE void rd_curand_arrange(rd_curand_layout layout, uint32_t value, uint32_t dimension,
                                 const void *raw, void *arranged)
{
    uint32_t from = dimension * layout.count + value;
    uint32_t to = value * layout.dims + dimension;
    if (layout.raw_is_wide)
        ((uint64_t *)arranged)[to] = ((const uint64_t *)raw)[from];
    else if (layout.is_wide)
        ((uint64_t *)arranged)[to] = ((const uint32_t *)raw)[from];
    else
        ((uint32_t *)arranged)[to] = ((const uint32_t *)raw)[from];
}

#endif
