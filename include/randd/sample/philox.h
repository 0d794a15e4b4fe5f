/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), one block at a time. */
#ifndef RD_SAMPLE_PHILOX_H
#define RD_SAMPLE_PHILOX_H

#include <randd/sample/inline.h>

#define RD_PHILOX_ROUNDS 10
#define RD_PHILOX_M0 0xD2511F53U
#define RD_PHILOX_M1 0xCD9E8D57U
#define RD_PHILOX_W0 0x9E3779B9U
#define RD_PHILOX_W1 0xBB67AE85U

typedef struct rd_quad {
    uint32_t w[4];
} rd_quad;

RD_INLINE rd_quad rd_philox(rd_quad x, uint32_t key0, uint32_t key1)
{
    RD_UNROLL
    for (int round = 0; round < RD_PHILOX_ROUNDS; round++) {
        uint64_t first = (uint64_t)RD_PHILOX_M0 * x.w[0];
        uint64_t second = (uint64_t)RD_PHILOX_M1 * x.w[2];
        x.w[0] = (uint32_t)(second >> 32) ^ x.w[1] ^ key0;
        x.w[1] = (uint32_t)second;
        x.w[2] = (uint32_t)(first >> 32) ^ x.w[3] ^ key1;
        x.w[3] = (uint32_t)first;
        key0 += RD_PHILOX_W0;
        key1 += RD_PHILOX_W1;
    }
    return x;
}

/* With the seed as the key, this gives words 4 * block to 4 * block + 3 of a stream. */
RD_INLINE rd_quad rd_philox_counter(uint64_t stream, uint64_t block)
{
    rd_quad counter = {
        {(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)stream, (uint32_t)(stream >> 32)}};
    return counter;
}

#endif
