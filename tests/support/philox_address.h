/* Finds chosen words in Philox's streams, by running it backwards. */
#ifndef RD_TESTS_SUPPORT_PHILOX_ADDRESS_H
#define RD_TESTS_SUPPORT_PHILOX_ADDRESS_H

#include <randd.h>

#include <string.h>

static inline void philox_decrypt(uint32_t x[4], uint64_t seed)
{
    /* Its multipliers, their inverses modulo 2^32, and the steps of its key. */
    static const uint32_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
    static const uint32_t inverses[] = {0x991A7CDB, 0x6D7CAE67};
    static const uint32_t key_steps[] = {0x9E3779B9, 0xBB67AE85};
    for (uint32_t round = 10; round-- > 0;) {
        uint32_t first = x[3] * inverses[0], third = x[1] * inverses[1];
        x[1] = x[0] ^ (uint32_t)((uint64_t)multipliers[1] * third >> 32) ^
               ((uint32_t)seed + round * key_steps[0]);
        x[3] = x[2] ^ (uint32_t)((uint64_t)multipliers[0] * first >> 32) ^
               ((uint32_t)(seed >> 32) + round * key_steps[1]);
        x[0] = first;
        x[2] = third;
    }
}

/* Gives the request the stream and origin, and the first seed from its own, that start with them.
 */
static inline void philox_address_of(const uint32_t words[4], randd_request *request)
{
    /* With one seed in four, the block is among the 2^62 that a stream has. */
    for (;; request->seed++) {
        uint32_t counter[4];
        memcpy(counter, words, sizeof counter);
        philox_decrypt(counter, request->seed);
        if (counter[1] >> 30 == 0) {
            request->origin = 4 * ((uint64_t)counter[1] << 32 | counter[0]);
            request->stream = (uint64_t)counter[3] << 32 | counter[2];
            return;
        }
    }
}

#endif
