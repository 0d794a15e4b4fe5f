/* What lets one header serve C, C++ and CUDA. */
#ifndef RD_SAMPLE_INLINE_H
#define RD_SAMPLE_INLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* RD_INLINE is for what runs once for each value, which must vanish into the caller's loop.
 * RD_UNROLL goes before a loop of constant length in there, so that the outer one can vectorise. */
#ifdef __CUDACC__
#define RD_FUNCTION static inline __host__ __device__
#define RD_INLINE static __host__ __device__ __forceinline__
#else
#define RD_FUNCTION static inline __attribute__((unused))
#define RD_INLINE static inline __attribute__((always_inline, unused))
#endif
#ifdef __CUDA_ARCH__
#define RD_UNROLL _Pragma("unroll")
#elif defined __CUDACC__ || defined __clang__
#define RD_UNROLL /* clang would obey before inlining has made the length a constant */
#else
#define RD_UNROLL _Pragma("GCC unroll 128")
#endif

/* Tables, and functions of them, are the host's. Device code reads them in constant expressions. */
#ifdef __cplusplus
#define RD_CONSTEXPR static constexpr __attribute__((unused))
#else
#define RD_CONSTEXPR static __attribute__((unused))
#endif

#endif
