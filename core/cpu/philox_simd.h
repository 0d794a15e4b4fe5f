/* Philox over the vector primitives that the including file defines, because compilers vectorise
 * its 32 x 32 -> 64 bit products badly.
 *
 * A vector's even and odd words are multiplied apart. One shuffle then gathers the high halves and
 * another the low, but both swap the middle two of every four words. A round feeds words 2 and 3
 * into words 0 and 1 and the reverse, so if words 2 and 3 start swapped, every word keeps its
 * order. */
#include "core/cpu/counters.h"

enum {
    VECTOR_LANES = sizeof(vector) / sizeof(uint32_t)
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

RD_INLINE void finish_rounds(group *groups, size_t count, int first_round, const round_keys *keys,
                             size_t lane, rd_planes out)
{
    RD_UNROLL
    for (int round = first_round; round < RD_PHILOX_ROUNDS; round++) {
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
            store(&rd_plane(out, word)[lane + g * VECTOR_LANES],
                  word < 2 ? groups[g].w[word] : swap_middles(groups[g].w[word]));
    }
}

/* Consecutive blocks differ only in word 0, so one product of each of the first two rounds is the
 * same for all. These are what that leaves to be mixed into the other product. */
typedef struct {
    vector round0_word2, round1_word0, round1_word2, round1_word3;
} shared_terms;

RD_INLINE shared_terms shared_terms_of(rd_quad counter, uint32_t key0, uint32_t key1)
{
    uint64_t second = (uint64_t)RD_PHILOX_M1 * counter.w[2];
    uint64_t first = (uint64_t)RD_PHILOX_M0 * ((uint32_t)(second >> 32) ^ counter.w[1] ^ key0);
    return (shared_terms){
        broadcast(counter.w[3] ^ key1), broadcast((uint32_t)second ^ (key0 + RD_PHILOX_W0)),
        broadcast((uint32_t)(first >> 32) ^ (key1 + RD_PHILOX_W1)), broadcast((uint32_t)first)};
}

RD_INLINE void sequence_step(size_t count, const round_keys *keys, const shared_terms *shared,
                             vector *blocks, size_t lane, rd_planes out)
{
    group groups[MAX_GROUPS];
    RD_UNROLL
    for (size_t g = 0; g < count; g++) {
        product first = swapped_product(*blocks, RD_PHILOX_M0);
        *blocks = add(*blocks, broadcast(VECTOR_LANES));
        product second = swapped_product(xor2(first.high, shared->round0_word2), RD_PHILOX_M1);
        groups[g] = (group){{xor2(second.high, shared->round1_word0), second.low,
                             xor2(first.low, shared->round1_word2), shared->round1_word3}};
    }
    finish_rounds(groups, count, 2, keys, lane, out);
}

/* As much as most samplers write for a step's lanes. */
RD_INLINE void prefetch_step(rd_destination destination, size_t lane)
{
    size_t first = lane * sizeof(rd_quad), bytes = MAX_GROUPS * sizeof(group);
    if (first + bytes > destination.bytes)
        return;
    RD_UNROLL
    for (size_t line = 0; line < bytes / RD_LINE_BYTES; line++)
        __builtin_prefetch(destination.start + first + line * RD_LINE_BYTES);
}

static void sequence(uint64_t seed, uint64_t stream, uint64_t block, size_t lanes, rd_planes out,
                     rd_destination destination)
{
    uint32_t key0 = (uint32_t)seed, key1 = (uint32_t)(seed >> 32);
    round_keys keys;
    expand_key(&keys, key0, key1);
    shared_terms shared = shared_terms_of(rd_philox_counter(stream, block), key0, key1);
    vector blocks = count_from((uint32_t)block);
    size_t lane = 0;
    for (; lane + (size_t)(MAX_GROUPS - 1) * VECTOR_LANES < lanes;
         lane += (size_t)MAX_GROUPS * VECTOR_LANES) {
        prefetch_step(destination, lane);
        sequence_step(MAX_GROUPS, &keys, &shared, &blocks, lane, out);
    }
    for (; lane < lanes; lane += VECTOR_LANES)
        sequence_step(1, &keys, &shared, &blocks, lane, out);
}

RD_INLINE void encrypt_step(size_t count, const round_keys *keys, rd_planes counters, size_t lane,
                            rd_planes out)
{
    group groups[MAX_GROUPS];
    RD_UNROLL
    for (size_t g = 0; g < count; g++) {
        RD_UNROLL
        for (int word = 0; word < 4; word++) {
            vector words = load(&rd_plane(counters, word)[lane + g * VECTOR_LANES]);
            groups[g].w[word] = word < 2 ? words : swap_middles(words);
        }
    }
    finish_rounds(groups, count, 0, keys, lane, out);
}

static void encrypt_lanes(rd_planes counters, uint32_t key0, uint32_t key1, size_t lanes,
                          rd_planes out)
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
