/* Stops the compile under flags that would change the values and that no source can undo. */
#ifndef RD_SAMPLE_FLAGS_H
#define RD_SAMPLE_FLAGS_H

#if defined __FAST_MATH__ || defined __ASSOCIATIVE_MATH__ || defined __RECIPROCAL_MATH__ || \
    defined __NO_SIGNED_ZEROS__ || (defined __FINITE_MATH_ONLY__ && __FINITE_MATH_ONLY__)
#error \
    "randd needs IEEE arithmetic for its exact values: add -fno-fast-math after -ffast-math, -Ofast or their parts"

#elif defined __FLT_EVAL_METHOD__ && __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16
#error \
    "randd needs IEEE arithmetic for its exact values, which the x87 lacks: use -msse2 -mfpmath=sse"

#elif defined __clang__
/* clang has no macro for the parts of -ffast-math, but refuses this pragma under most of them. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(except, on, push) /* randd needs IEEE arithmetic: add -fno-fast-math */
#pragma float_control(pop)
#pragma clang diagnostic pop

/* It ignores that pragma on Arm, and allows it with no NaNs. So also see what it would fold. */
#if __has_attribute(error) && !defined __CUDACC__
__attribute__((error("randd needs IEEE arithmetic: add -fno-fast-math"))) void
rd_unsafe_flags(void);
__attribute__((used)) static void rd_check_flags(double x)
{
    if (__builtin_constant_p(x / 3 < x * (1.0 / 3)) || __builtin_constant_p(x + 1 + 1 < x + 2) ||
        __builtin_constant_p(__builtin_isnan(x)))
        rd_unsafe_flags();
}
#endif

#elif defined __GCC_IEC_559 && __GCC_IEC_559 == 0
#if defined __cplusplus || !defined __STRICT_ANSI__
#error \
    "randd needs IEEE arithmetic for its exact values: add -fno-fast-math -fno-single-precision-constant"
#else
/* In ISO C the cause may be only -ffp-contract=fast, which is safe. So see what gcc would fold. */
extern const double rd_unknown;
_Static_assert(sizeof 0.5 == sizeof(double) &&
                   !__builtin_constant_p(rd_unknown / 3 < rd_unknown * (1.0 / 3)) &&
                   !__builtin_constant_p(rd_unknown + 1 + 1 < rd_unknown + 2),
               "randd needs IEEE arithmetic: add -fno-fast-math -fno-single-precision-constant");
#endif
#endif

#endif
