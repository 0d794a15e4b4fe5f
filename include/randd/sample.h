/* randd's samplers, one value at a time, for your own loops and CUDA kernels. They give the bytes
 * that the daemon gives, on any GPU or CPU. They are for simulation: not for keys or tokens.
 *
 *   randd_rng rng = randd_rng_make(seed, stream);
 *   double path = randd_rng_exponential(&rng, 1 / mu);
 *   float noise = randd_rng_normal_f32(&rng, 0, 1);
 *   double direction[3];
 *   randd_rng_sphere(&rng, direction);
 *
 *   int64_t births = randd_poisson_at(seed, 0, cell, birth_rate);
 *   int64_t deaths = randd_poisson_at(seed, 1, cell, death_rate);
 *   uint64_t place = randd_permutation_at(seed, epoch, item, items);
 *
 * Each scalar distribution NAME of the catalogue has two functions, which take its parameters in
 * order, and two more for each other wide dtype, with NAME_f32 or NAME_i32 for NAME:
 *
 *   randd_rng_NAME(&rng, ...)                gives what a cursor gives for the same calls
 *   randd_NAME_at(seed, stream, index, ...)  has no state; each index may have its own parameters
 *
 * Two _at functions on one stream share their words, as two requests do, and so are not
 * independent. Give each its own stream, and keep a randd_rng off those streams too.
 *
 * A bad parameter gives NaN, or an integer with every bit set: -1 for a count. It moves nothing,
 * and on a randd_rng sets the flag that randd_rng_failed reads.
 *
 * A thread must round to nearest, which is the default. If it flushes subnormal numbers to zero,
 * values can differ where a parameter or a value is tiny. On a GPU no flag matters.
 *
 * It needs only the C library's libm. randd_sample(3) has the rest. functions.h, directions.h,
 * shuffle.h and rng.h in sample/ have the functions; names in rd_ and RD_ are private. */
#ifndef RANDD_SAMPLE_H
#define RANDD_SAMPLE_H

#include <randd/sample/flags.h>

/* These warnings are matters of style, on which code that is both C and C++ has no choice. */
#if defined __GNUC__ && !defined __CUDACC_RTC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdouble-promotion" /* gcc sees one in __builtin_constant_p */
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Wshadow" /* of the program's own globals */
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif
#endif

#include <randd/sample/directions.h>
#include <randd/sample/functions.h>
#include <randd/sample/shuffle.h>

#if defined __GNUC__ && !defined __CUDACC_RTC__
#pragma GCC diagnostic pop
#endif

#ifdef __cplusplus
namespace randd
{

/* A UniformRandomBitGenerator, for std::shuffle and <random>. What those make of its bits depends
 * on the C++ library. */
struct bit_generator {
    using result_type = uint64_t;

    randd_rng rng;

    RD_EVERYWHERE explicit bit_generator(uint64_t seed, uint64_t stream = 0)
        : rng(randd_rng_make(seed, stream))
    {
    }

    RD_EVERYWHERE explicit bit_generator(const randd_rng &start) : rng(start)
    {
    }

    RD_EVERYWHERE static constexpr result_type(min)()
    {
        return 0;
    }

    RD_EVERYWHERE static constexpr result_type(max)()
    {
        return RD_U64_MAX;
    }

    RD_EVERYWHERE result_type operator()()
    {
        return randd_rng_bits_u64(&rng);
    }
};

} // namespace randd
#endif

#endif
