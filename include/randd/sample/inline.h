/* What lets one header serve C, C++, CUDA and NVRTC. */
#ifndef RD_SAMPLE_INLINE_H
#define RD_SAMPLE_INLINE_H

/* NVRTC has the functions of these headers built in, but not their types and macros. */
#ifdef __CUDACC_RTC__
typedef unsigned char uint8_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#endif

#define RD_I32_MAX 0x7FFFFFFF
#define RD_U32_MAX 0xFFFFFFFFU
#define RD_U64_MAX 0xFFFFFFFFFFFFFFFFU
#define RD_F32_MAX 3.4028234663852886e38
#define RD_F64_MAX 1.7976931348623157e308

/* RD_INLINE is for what runs once for each value, which must vanish into the caller's loop.
 * RD_OUTLINE is for what would only crowd that loop. */
#ifdef __CUDACC__
#define RD_EVERYWHERE __host__ __device__
#define RD_FUNCTION static inline __host__ __device__ __attribute__((unused))
#define RD_INLINE static __host__ __device__ __forceinline__ __attribute__((unused))
#else
#define RD_EVERYWHERE
#define RD_FUNCTION static inline __attribute__((unused))
#ifdef __OPTIMIZE__
#define RD_INLINE static inline __attribute__((always_inline, unused))
#else
#define RD_INLINE RD_FUNCTION /* for the debugger, and for small stack frames */
#endif
#endif
#ifdef __CUDACC__
#define RD_OUTLINE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define RD_OUTLINE static __attribute__((noinline, unused))
#endif
#define RD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* This goes before a loop of constant length, so that the loop around it can vectorise. */
#ifdef __CUDA_ARCH__
#define RD_UNROLL _Pragma("unroll")
#elif defined __CUDACC__ || defined __clang__
#define RD_UNROLL /* clang would obey before inlining has made the length a constant */
#else
#define RD_UNROLL _Pragma("GCC unroll 128")
#endif

/* For a length that is constant before inlining, and too long for clang to unroll unasked. */
#if defined __clang__ && !defined __CUDACC__
#define RD_UNROLL_LONG _Pragma("unroll")
#else
#define RD_UNROLL_LONG RD_UNROLL
#endif

/* Tables, and functions of them, are the host's. Device code reads them in constant expressions. */
#ifdef __cplusplus
#define RD_CONSTEXPR static constexpr __attribute__((unused))
#else
#define RD_CONSTEXPR static __attribute__((unused))
#endif

/* clang-format off */
#ifdef __cplusplus
#define RD_ZEROED {}
#else
#define RD_ZEROED {0}
#endif
/* clang-format on */

#endif
