/* Turns cuRAND's output into randd's, one element at a time, on the host or the GPU. */
#ifndef RD_DAEMON_BACKEND_CURAND_INTERLEAVE_H
#define RD_DAEMON_BACKEND_CURAND_INTERLEAVE_H

#include "daemon/backend/curand/platform.h"

#include <randd/sample/inline.h>

RD_INLINE void rd_curand_interleave(rd_curand_layout layout, uint32_t value, uint32_t dimension,
                                    const void *raw, void *interleaved)
{
    uint32_t from = dimension * layout.count + value;
    uint32_t to = value * layout.dims + dimension;
    if (layout.raw_is_wide)
        ((uint64_t *)interleaved)[to] = ((const uint64_t *)raw)[from];
    else if (layout.is_wide)
        ((uint64_t *)interleaved)[to] = ((const uint32_t *)raw)[from];
    else
        ((uint32_t *)interleaved)[to] = ((const uint32_t *)raw)[from];
}

#endif
