/* Philox over the vector primitives that the including file defines.
 *
 * Compilers vectorise its 32 x 32 -> 64 bit products badly. Here each block has a 64-bit lane whose
 * upper half is ignored, so a product needs no unpacking. A vector of 32-bit lanes thus takes two
 * groups: the even lanes' blocks and the odd lanes'. */
#include "core/cpu/tile.h"

enum {
    VECTOR_LANES = sizeof(vector) / sizeof(uint32_t),
    MAX_GROUPS = 4 /* in flight, to hide the multiplier's latency */
};

typedef struct {
    vector w[4];
} group;

typedef struct {
    vector key0[RD_PHILOX_ROUNDS], key1[RD_PHILOX_ROUNDS];
} round_keys;

RD_INLINE void expand_key(round_keys *keys, uint32_t key0, uint32_t key1)
{
    for (uint32_t round = 0; round < RD_PHILOX_ROUNDS; round++) {
        keys->key0[round] = broadcast(key0 + round * RD_PHILOX_W0);
        keys->key1[round] = broadcast(key1 + round * RD_PHILOX_W1);
    }
}

RD_INLINE void encrypt_and_store(group *groups, size_t count, const round_keys *keys, size_t lane,
                                 rd_plane *out)
{
    RD_UNROLL
    for (int round = 0; round < RD_PHILOX_ROUNDS; round++) {
        RD_UNROLL
        for (size_t g = 0; g < count; g++) {
            vector *w = groups[g].w;
            vector first = multiply(w[0], broadcast(RD_PHILOX_M0));
            vector second = multiply(w[2], broadcast(RD_PHILOX_M1));
            w[0] = xor3(upper_halves(second), w[1], keys->key0[round]);
            w[1] = second;
            w[2] = xor3(upper_halves(first), w[3], keys->key1[round]);
            w[3] = first;
        }
    }
    RD_UNROLL
    for (size_t g = 0; g < count; g += 2) {
        RD_UNROLL
        for (int word = 0; word < 4; word++)
            store(&out[word][lane + g / 2 * VECTOR_LANES],
                  interleave(groups[g].w[word], groups[g + 1].w[word]));
    }
}

RD_INLINE void sequence_step(size_t count, const round_keys *keys, uint64_t stream, uint64_t block,
                             size_t lane, rd_plane *out)
{
    group groups[MAX_GROUPS];
    RD_UNROLL
    for (size_t g = 0; g < count; g++)
        groups[g] = (group){{count_by_twos((uint32_t)(block + lane + g / 2 * VECTOR_LANES + g % 2)),
                             broadcast((uint32_t)(block >> 32)), broadcast((uint32_t)stream),
                             broadcast((uint32_t)(stream >> 32))}};
    encrypt_and_store(groups, count, keys, lane, out);
}

static void sequence(uint64_t seed, uint64_t stream, uint64_t block, size_t lanes, rd_plane *out)
{
    round_keys keys;
    expand_key(&keys, (uint32_t)seed, (uint32_t)(seed >> 32));
    size_t lane = 0;
    for (; lane + VECTOR_LANES < lanes; lane += (size_t)2 * VECTOR_LANES)
        sequence_step(MAX_GROUPS, &keys, stream, block, lane, out);
    if (lane < lanes)
        sequence_step(2, &keys, stream, block, lane, out);
}

RD_INLINE void encrypt_step(size_t count, const round_keys *keys, rd_plane *counters, size_t lane,
                            rd_plane *out)
{
    group groups[MAX_GROUPS];
    RD_UNROLL
    for (size_t g = 0; g < count; g += 2) {
        RD_UNROLL
        for (int word = 0; word < 4; word++) {
            groups[g].w[word] = load(&counters[word][lane + g / 2 * VECTOR_LANES]);
            groups[g + 1].w[word] = upper_halves(groups[g].w[word]);
        }
    }
    encrypt_and_store(groups, count, keys, lane, out);
}

static void encrypt_lanes(rd_plane *counters, uint32_t key0, uint32_t key1, size_t lanes,
                          rd_plane *out)
{
    round_keys keys;
    expand_key(&keys, key0, key1);
    size_t lane = 0;
    for (; lane + VECTOR_LANES < lanes; lane += (size_t)2 * VECTOR_LANES)
        encrypt_step(MAX_GROUPS, &keys, counters, lane, out);
    if (lane < lanes)
        encrypt_step(2, &keys, counters, lane, out);
}
