/* What the loops over lanes share, in code that is built for each instruction set. */
#ifndef RD_CORE_CPU_LANES_H
#define RD_CORE_CPU_LANES_H

#include "core/cpu/tile.h"

#ifdef __clang__
#define INDEPENDENT_LANES
#elif RD_STEP > 1 && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
/* Two vectors at a time hide each other's latency. */
#define INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 2")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

RD_INLINE void load_lane(const uint32_t *planes, size_t pitch, size_t count, uint32_t *w)
{
    RD_UNROLL
    for (size_t i = 0; i < count; i++)
        w[i] = planes[i * pitch];
}

#endif
