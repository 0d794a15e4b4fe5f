/* A permutation from its definition in docs/streams.md. It shares only Philox with core. */
#ifndef RD_TESTS_CONFORMANCE_PERMUTATION_H
#define RD_TESTS_CONFORMANCE_PERMUTATION_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PERMUTATION_MAX_SWAPPED = 64
};

typedef struct {
    uint64_t n, a, b;
    uint32_t rounds;
    uint32_t keys[PERMUTATION_MAX_SWAPPED];
    uint8_t item_at[PERMUTATION_MAX_SWAPPED], place_of[PERMUTATION_MAX_SWAPPED];
} permutation;

void permutation_init(permutation *made, const uint32_t draw[4], uint64_t n);
uint64_t permutation_value(const permutation *self, uint64_t i, bool inverse);

#endif
