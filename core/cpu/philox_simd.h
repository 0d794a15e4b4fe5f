/* Philox over the vector primitives that the including file defines, because compilers vectorise
 * its 32 x 32 -> 64 bit products badly.
 *
 * A vector's even and odd words are multiplied apart. One shuffle then gathers the high halves and
 * another the low, but both swap the middle two of every four words. A round feeds words 2 and 3
 * into words 0 and 1 and the reverse, so if words 2 and 3 start swapped, every word keeps its
 * order. */
#include "core/cpu/tile.h"

enum {
    VECTOR_LANES = sizeof(vector) / sizeof(uint32_t),
    MAX_GROUPS = 3 /* in flight, to hide the multiplier's latency */
};

typedef struct {
    vector w[4];
} group;

typedef struct {
    vector high, low;
} product;

typedef struct {
    vector key0[RD_PHILOX_ROUNDS], key1[RD_PHILOX_ROUNDS];
} round_keys;

RD_INLINE vector swap_middles(vector a)
{
    return PICK(a, a, _MM_SHUFFLE(3, 1, 2, 0));
}

RD_INLINE product swapped_product(vector a, uint32_t factor)
{
    vector even = multiply(a, broadcast(factor));
    vector odd = multiply(odd_words(a), broadcast(factor));
    return (product){PICK(even, odd, _MM_SHUFFLE(3, 1, 3, 1)),
                     PICK(even, odd, _MM_SHUFFLE(2, 0, 2, 0))};
}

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
            product first = swapped_product(w[0], RD_PHILOX_M0);
            product second = swapped_product(w[2], RD_PHILOX_M1);
            w[0] = xor3(second.high, w[1], keys->key0[round]);
            w[1] = second.low;
            w[2] = xor3(first.high, w[3], keys->key1[round]);
            w[3] = first.low;
        }
    }
    RD_UNROLL
    for (size_t g = 0; g < count; g++) {
        RD_UNROLL
        for (int word = 0; word < 4; word++)
            store(&out[word][lane + g * VECTOR_LANES],
                  word < 2 ? groups[g].w[word] : swap_middles(groups[g].w[word]));
    }
}

RD_INLINE void sequence_step(size_t count, const round_keys *keys, uint64_t stream, uint64_t block,
                             size_t lane, rd_plane *out)
{
    group groups[MAX_GROUPS];
    RD_UNROLL
    for (size_t g = 0; g < count; g++)
        groups[g] = (group){{count_from((uint32_t)(block + lane + g * VECTOR_LANES)),
                             broadcast((uint32_t)(block >> 32)), broadcast((uint32_t)stream),
                             broadcast((uint32_t)(stream >> 32))}};
    encrypt_and_store(groups, count, keys, lane, out);
}

static void sequence(uint64_t seed, uint64_t stream, uint64_t block, size_t lanes, rd_plane *out)
{
    round_keys keys;
    expand_key(&keys, (uint32_t)seed, (uint32_t)(seed >> 32));
    size_t lane = 0;
    for (; lane + (size_t)(MAX_GROUPS - 1) * VECTOR_LANES < lanes;
         lane += (size_t)MAX_GROUPS * VECTOR_LANES)
        sequence_step(MAX_GROUPS, &keys, stream, block, lane, out);
    for (; lane < lanes; lane += VECTOR_LANES)
        sequence_step(1, &keys, stream, block, lane, out);
}

RD_INLINE void encrypt_step(size_t count, const round_keys *keys, rd_plane *counters, size_t lane,
                            rd_plane *out)
{
    group groups[MAX_GROUPS];
    RD_UNROLL
    for (size_t g = 0; g < count; g++) {
        RD_UNROLL
        for (int word = 0; word < 4; word++) {
            vector words = load(&counters[word][lane + g * VECTOR_LANES]);
            groups[g].w[word] = word < 2 ? words : swap_middles(words);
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
    for (; lane + (size_t)(MAX_GROUPS - 1) * VECTOR_LANES < lanes;
         lane += (size_t)MAX_GROUPS * VECTOR_LANES)
        encrypt_step(MAX_GROUPS, &keys, counters, lane, out);
    for (; lane < lanes; lane += VECTOR_LANES)
        encrypt_step(1, &keys, counters, lane, out);
}
