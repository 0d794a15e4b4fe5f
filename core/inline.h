/* What lets one header serve gcc, clang and nvcc. */
#ifndef RD_CORE_INLINE_H
#define RD_CORE_INLINE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define RD_INLINE static __device__ __forceinline__
#define RD_UNROLL _Pragma("unroll")
#else
#define RD_INLINE static inline __attribute__((always_inline, unused))
/* Before a loop of constant length inside a sampler, so that the loop around it can vectorise. */
#define RD_UNROLL _Pragma("GCC unroll 128")
#endif

#endif
