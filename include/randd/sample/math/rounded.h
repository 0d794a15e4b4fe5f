/* The correctly rounded operations that a caller's compiler flags would otherwise change.
 *
 * A compiler may fuse a product with a later sum, even the caller's own. nvcc and NVRTC may also
 * flush f32 subnormal numbers, as CuPy always has them do, and estimate f32 quotients and roots.
 * A build that rules all that out defines RD_EXACT_FLAGS, and gets operators that can vectorise. */
#ifndef RD_SAMPLE_MATH_ROUNDED_H
#define RD_SAMPLE_MATH_ROUNDED_H

#include <randd/sample/inline.h>

#ifdef __x86_64__
#define RD_HIDE(x) __asm__("" : "+x"(x))
#elif defined __aarch64__
#define RD_HIDE(x) __asm__("" : "+w"(x))
#else
#define RD_HIDE(x) __asm__("" : "+m"(x))
#endif

/* x, with no trace of the operation that made it, and still a constant if it was one. */
RD_INLINE double rd_opaque(double x)
{
#ifdef __CUDA_ARCH__
    /* The assembler would see through an empty asm. This changes only a NaN, into another. */
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t upper = (int32_t)(bits >> 32);
    bits = (uint64_t)(upper < RD_I32_MAX ? upper : RD_I32_MAX - 1) << 32 | (uint32_t)bits;
    memcpy(&x, &bits, sizeof x);
#else
    if (!__builtin_constant_p(x))
        RD_HIDE(x);
#endif
    return x;
}

/* Only a host compiler needs this. */
RD_INLINE float rd_opaquef(float x)
{
#ifndef __CUDA_ARCH__
    if (!__builtin_constant_p(x))
        RD_HIDE(x);
#endif
    return x;
}

#if defined __CUDA_ARCH__ && !defined RD_EXACT_FLAGS
#define RD_IN_PTX
#endif

/* With no -mfma, fma is a call into libm, which makes a sampler several times slower. Asking the
 * processor each time costs one predictable branch. */
#if defined __x86_64__ && !defined __FMA__ && !defined __CUDA_ARCH__ && !defined RD_EXACT_FLAGS
#define RD_FMA_IF_PRESENT(instruction, a, b, c)                                               \
    if (!(__builtin_constant_p(a) & __builtin_constant_p(b)) &&                               \
        __builtin_expect(__builtin_cpu_supports("fma"), 1)) {                                 \
        __asm__ volatile(instruction " {%2, %1, %0|%0, %1, %2}" : "+x"(a) : "x"(b), "xm"(c)); \
        return a;                                                                             \
    }
#else
#define RD_FMA_IF_PRESENT(instruction, a, b, c)
#endif

RD_INLINE double rd_fma(double a, double b, double c)
{
    RD_FMA_IF_PRESENT("vfmadd213sd", a, b, c)
    return fma(a, b, c);
}

RD_INLINE float rd_fmaf(float a, float b, float c)
{
#ifdef RD_IN_PTX
    asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
    return a;
#else
    RD_FMA_IF_PRESENT("vfmadd213ss", a, b, c)
    return fmaf(a, b, c);
#endif
}

/* For every product of reals but 2 x, which is exact. */
RD_INLINE double rd_mul(double a, double b)
{
#ifdef RD_EXACT_FLAGS
    return a * b;
#elif defined RD_IN_PTX
    return __dmul_rn(a, b);
#else
    return rd_opaque(a * b);
#endif
}

RD_INLINE float rd_mulf(float a, float b)
{
#ifdef RD_EXACT_FLAGS
    return a * b;
#elif defined RD_IN_PTX
    asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return rd_opaquef(a * b);
#endif
}

RD_INLINE float rd_divf(float a, float b)
{
#ifdef RD_IN_PTX
    asm("div.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a / b;
#endif
}

RD_INLINE double rd_sqrt(double x)
{
    return sqrt(x);
}

RD_INLINE float rd_sqrtf(float x)
{
#ifdef RD_IN_PTX
    asm("sqrt.rn.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return sqrtf(x);
#endif
}

/* Unlike fminf, it agrees everywhere on zeros and NaN: it gives b. */
RD_INLINE float rd_minf(float a, float b)
{
#ifdef RD_IN_PTX
    asm("{.reg .pred p; setp.lt.f32 p, %0, %1; selp.f32 %0, %0, %1, p;}" : "+f"(a) : "f"(b));
    return a;
#else
    return a < b ? a : b;
#endif
}

RD_INLINE float rd_narrow(double x)
{
#ifdef RD_EXACT_FLAGS
    return (float)x;
#elif defined RD_IN_PTX
    float narrow;
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(narrow) : "d"(x));
    return narrow;
#else
    return rd_opaquef((float)x);
#endif
}

RD_INLINE double rd_widen(float x)
{
#ifdef RD_IN_PTX
    double wide;
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
    return wide;
#else
    return (double)x;
#endif
}

/* A number from a caller, who may have just multiplied for it. -0 becomes 0. */
RD_INLINE double rd_given(double x)
{
    return rd_opaque(x) + 0.0;
}

#endif
