#include "core/engines/sobol.h"

enum {
    POLYNOMIAL_BITS = 19,
    MAX_DEGREE = POLYNOMIAL_BITS - 1
};

/* A row has the primitive polynomial, and then initial numbers m(1) to m(17), lowest bits first.
 * m(b) is odd and below 2^(b + 1), so it takes b bits. None straddles two words. */
static const uint64_t packed[RD_SOBOL_MAX_DIMS][3] = {
#include "core/engines/sobol-directions.inc"
};

static void make_dimension(const uint64_t *row, uint32_t bits, uint64_t *v)
{
    const uint32_t polynomial = row[0] & ((1U << POLYNOMIAL_BITS) - 1);
    const uint32_t degree = 31 - (uint32_t)__builtin_clz(polynomial);
    uint32_t b = 0;
    /* The first dimension, of degree 0, has every m equal to 1. */
    for (uint32_t at = POLYNOMIAL_BITS; b < bits && (b < degree || degree == 0); at += b++) {
        at += at % 64 + b > 64 ? 64 - at % 64 : 0;
        uint64_t half = b < MAX_DEGREE ? row[at / 64] >> at % 64 & ((1U << b) - 1) : 0;
        v[b] = (2 * half + 1) << (RD_SOBOL_DIGITS - 1 - b);
    }
    for (; b < bits; b++) {
        uint64_t sum = v[b - degree] >> degree;
        for (uint32_t power = 0; power < degree; power++)
            sum ^= v[b - degree + power] & (0 - (uint64_t)(polynomial >> power & 1));
        v[b] = sum;
    }
}

void rd_sobol_directions(uint32_t dims, uint32_t bits, uint64_t *out)
{
    for (uint32_t j = 0; j < dims; j++) {
        uint64_t v[RD_SOBOL_DIGITS];
        make_dimension(packed[j], bits, v);
        for (uint32_t b = 0; b < bits; b++)
            out[(size_t)b * dims + j] = v[b];
    }
}
