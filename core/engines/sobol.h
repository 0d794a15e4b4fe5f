/* Sobol points, for the CPU and the GPU. A coordinate is RD_SOBOL_DIGITS binary digits, held as an
 * integer. A scramble is linear, so scrambling the direction numbers scrambles every point. */
#ifndef RD_CORE_ENGINES_SOBOL_H
#define RD_CORE_ENGINES_SOBOL_H

#include <randd/sample/math/basic.h>
#include <randd/sample/philox.h>

enum {
    RD_SOBOL_DIGITS = 52,
    RD_SOBOL_MAX_DIMS = 21201
};

/* What a plan needs for its points. */
typedef struct rd_sobol {
    uint32_t entry; /* among the engine's */
    uint32_t bits;  /* of the last point's number, and at least 1 */
    bool scrambled;
    size_t table_offset; /* of the direction numbers, which follow the distribution's own table */
} rd_sobol;

/* Writes direction number b of dimension j to out[b * dims + j], for b below bits. It has only its
 * first b + 1 digits set. */
void rd_sobol_directions(uint32_t dims, uint32_t bits, uint64_t *out);

RD_INLINE uint64_t rd_gray_code(uint64_t point)
{
    return point ^ point >> 1;
}

/* With the seed as the key, this gives a dimension's random numbers 2 pair and 2 pair + 1. The
 * counter is past the end of Philox's own stream, so the two engines share nothing. */
RD_INLINE rd_quad rd_scramble_counter(uint64_t stream, uint32_t dimension, uint32_t pair)
{
    return rd_philox_counter(stream, (uint64_t)(1U << 31 | dimension) << 32 | pair);
}

/* Random number 0 is the digital shift. */
RD_INLINE uint64_t rd_scramble_number(uint32_t low, uint32_t high)
{
    return ((uint64_t)high << 32 | low) >> (64 - RD_SOBOL_DIGITS);
}

/* What one digit adds to the scrambled digits, given random number digit + 1. */
RD_INLINE uint64_t rd_scramble_digit(uint64_t digits, uint32_t digit, uint64_t random)
{
    const uint64_t column = (1ULL << RD_SOBOL_DIGITS | random) >> (digit + 1);
    return column & (0 - (digits >> (RD_SOBOL_DIGITS - 1 - digit) & 1));
}

/* The middle of the digits' cell: an odd multiple of 2^-53. */
RD_INLINE double rd_sobol_uniform(uint64_t digits)
{
    return rd_from_bits(rd_bits(1.0) | digits) - (1 - RD_POW2(-53));
}

#endif
