#include "tests/core/conformance/permutation.h"

#include <randd/sample/philox.h>

#include <sys/param.h>

static void shuffle(permutation *made)
{
    for (uint32_t s = 0; s < made->n; s++) {
        uint64_t other = s ? (uint64_t)made->keys[s - 1] * (s + 1) >> 32 : 0;
        made->item_at[s] = made->item_at[other];
        made->item_at[other] = (uint8_t)s;
    }
    for (uint32_t place = 0; place < made->n; place++)
        made->place_of[made->item_at[place]] = (uint8_t)place;
}

void permutation_init(permutation *made, const uint32_t draw[4], uint64_t n)
{
    *made = (permutation){.n = n};
    if (n > PERMUTATION_MAX_SWAPPED) {
        uint32_t e = 64 - (uint32_t)__builtin_clzll(n - 1);
        made->a = UINT64_C(1) << (e == 63 ? 32 : e / 2);
        made->b = howmany(n, made->a);
        made->rounds = 5 + howmany(32, (e - 1) / 2);
    }
    for (uint32_t i = 0; i < (made->rounds ? 2 * made->rounds : n); i += 4) {
        const rd_quad counter = {
            {draw[0] ^ i / 4, draw[1], draw[2] ^ (uint32_t)n, draw[3] ^ (uint32_t)(n >> 32)}};
        const rd_quad branch = rd_philox(counter, 0, 0x72650000);
        for (uint32_t word = 0; word < 4; word++)
            made->keys[i + word] = branch.w[word];
    }
    if (!made->rounds)
        shuffle(made);
}

static uint64_t step(uint64_t half, uint32_t key, uint64_t modulus)
{
    uint32_t y = (uint32_t)half ^ key;
    y = (y ^ y >> 16) * 0x85EBCA6B;
    y = (y ^ y >> 13) * 0xC2B2AE35;
    return y * modulus >> 32;
}

static uint64_t through_network(const permutation *self, uint64_t place, bool inverse)
{
    const uint64_t a = self->a, b = self->b;
    uint64_t q = place / a, r = place % a;
    for (size_t h = 0; !inverse && h < self->rounds; h++) {
        r = (r + step(q, self->keys[2 * h], a)) % a;
        q = (q + step(r, self->keys[2 * h + 1], b)) % b;
    }
    for (size_t h = self->rounds; inverse && h-- > 0;) {
        q = (q + b - step(r, self->keys[2 * h + 1], b)) % b;
        r = (r + a - step(q, self->keys[2 * h], a)) % a;
    }
    return q * a + r;
}

uint64_t permutation_value(const permutation *self, uint64_t i, bool inverse)
{
    if (!self->rounds)
        return inverse ? self->item_at[i] : self->place_of[i];
    do
        i = through_network(self, i, inverse);
    while (i >= self->n);
    return i;
}
