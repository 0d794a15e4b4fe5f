#include "core/engines/mrg32k3a.h"

#include <pthread.h>

static rd_mrg_jump jumps[RD_MRG_JUMP_COUNT];
static pthread_once_t jumps_built = PTHREAD_ONCE_INIT;

static void multiply(const uint32_t matrix[3][3], uint32_t terms[3], uint64_t modulus)
{
    uint64_t x = terms[0], y = terms[1], z = terms[2];
    for (int row = 0; row < 3; row++) {
        uint64_t sum = matrix[row][0] * x % modulus;
        sum = (sum + matrix[row][1] * y) % modulus;
        terms[row] = (uint32_t)((sum + matrix[row][2] * z) % modulus);
    }
}

/* Moves by times the distance of powers[0], where each jump in powers is twice the last. */
static void skip(rd_mrg *state, const rd_mrg_jump *powers, uint64_t times)
{
    for (; times; times >>= 1, powers++)
        if (times & 1) {
            multiply(powers->first, state->first, RD_MRG_M1);
            multiply(powers->second, state->second, RD_MRG_M2);
        }
}

static void square(const uint32_t matrix[3][3], uint32_t squared[3][3], uint64_t modulus)
{
    for (int column = 0; column < 3; column++) {
        uint32_t terms[3] = {matrix[0][column], matrix[1][column], matrix[2][column]};
        multiply(matrix, terms, modulus);
        for (int row = 0; row < 3; row++)
            squared[row][column] = terms[row];
    }
}

static void build_jumps(void)
{
    jumps[0] = (rd_mrg_jump){{{0, 1, 0}, {0, 0, 1}, {RD_MRG_M1 - RD_MRG_A13, RD_MRG_A12, 0}},
                             {{0, 1, 0}, {0, 0, 1}, {RD_MRG_M2 - RD_MRG_A23, 0, RD_MRG_A21}}};
    for (int n = 1; n < RD_MRG_JUMP_COUNT; n++) {
        const rd_mrg_jump *half = &jumps[n - 1];
        square(half->first, jumps[n].first, RD_MRG_M1);
        square(half->second, jumps[n].second, RD_MRG_M2);
    }
}

static const void *all_jumps(void)
{
    pthread_once(&jumps_built, build_jumps);
    return jumps;
}

static rd_mrg seeded(uint64_t seed)
{
    uint64_t low = UINT64_C(12345) * (seed ? (uint32_t)seed ^ 0x55555555U : 1);
    uint64_t high = UINT64_C(12345) * (seed ? (uint32_t)(seed >> 32) ^ 0xAAAAAAAAU : 1);
    return (rd_mrg){{low % RD_MRG_M1, high % RD_MRG_M1, low % RD_MRG_M1},
                    {high % RD_MRG_M2, low % RD_MRG_M2, high % RD_MRG_M2}};
}

bool rd_mrg_seed_is_dead(uint64_t seed)
{
    rd_mrg state = seeded(seed);
    return (state.first[0] | state.first[1]) == 0 || (state.second[0] | state.second[1]) == 0;
}

static void advance(void *state, uint64_t streams, uint64_t words)
{
    skip(state, all_jumps(), words);
    skip(state, jumps + RD_MRG_STREAM_LOG2, streams);
}

static void seek(void *state, uint64_t seed, uint64_t stream, uint64_t word)
{
    *(rd_mrg *)state = seeded(seed);
    advance(state, stream, word);
}

static void read_words(void *state, size_t count, uint32_t *restrict words)
{
    for (size_t i = 0; i < count; i++)
        words[i] = rd_mrg_next(state);
}

static void read_quads(void *state, size_t quads, uint32_t *restrict planes, size_t pitch)
{
    rd_mrg local = *(rd_mrg *)state;
    for (size_t i = 0; i < quads; i++)
        for (size_t j = 0; j < 4; j++)
            planes[j * pitch + i] = rd_mrg_next(&local);
    *(rd_mrg *)state = local;
}

const rd_serial_engine rd_mrg_engine = {seek, advance, read_words, read_quads, all_jumps};
