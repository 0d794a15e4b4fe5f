/* A library inherits its caller's rounding mode and flush-to-zero, and either would change values.
 *
 * Compilers may move arithmetic across these calls, so keep it in a function that is not inlined.
 */
#ifndef RD_CORE_FP_MODE_H
#define RD_CORE_FP_MODE_H

#ifdef __x86_64__
#include <xmmintrin.h>

/* The control bits alone: much quicker than the whole environment, which includes the x87's. */
typedef unsigned rd_fp_mode;

enum {
    RD_MXCSR_DEFAULT = 0x1F80,
    RD_MXCSR_FLAGS = 0x3F
};

static inline rd_fp_mode rd_fp_mode_enter(void)
{
    rd_fp_mode saved = _mm_getcsr();
    if ((saved & ~RD_MXCSR_FLAGS) != RD_MXCSR_DEFAULT)
        _mm_setcsr(RD_MXCSR_DEFAULT);
    return saved;
}

static inline void rd_fp_mode_leave(const rd_fp_mode *saved)
{
    if ((*saved & ~RD_MXCSR_FLAGS) != RD_MXCSR_DEFAULT)
        _mm_setcsr(*saved);
}

#else
#include <fenv.h>

typedef fenv_t rd_fp_mode;

static inline rd_fp_mode rd_fp_mode_enter(void)
{
    rd_fp_mode saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void rd_fp_mode_leave(const rd_fp_mode *saved)
{
    fesetenv(saved);
}
#endif

#define RD_NOINLINE __attribute__((noinline))

#endif
