/* The shift register is linear over GF(2), so a jump is a product with a 160 x 160 bit matrix. */
#include "core/engines/xorwow.h"

#include <pthread.h>
#include <string.h>

enum {
    STATE_BITS = 32 * RD_XORWOW_WORDS
};

static rd_xorwow_jump jumps[RD_XORWOW_JUMP_COUNT];
static pthread_once_t jumps_built = PTHREAD_ONCE_INIT;

static void apply(const rd_xorwow_jump *jump, uint32_t shift[RD_XORWOW_WORDS])
{
    uint32_t sum[RD_XORWOW_WORDS] = {0};
    for (int word = 0; word < RD_XORWOW_WORDS; word++)
        for (uint32_t bits = shift[word]; bits; bits &= bits - 1) {
            const uint32_t *row = jump->rows[32 * word + __builtin_ctz(bits)];
            for (int i = 0; i < RD_XORWOW_WORDS; i++)
                sum[i] ^= row[i];
        }
    memcpy(shift, sum, sizeof sum);
}

static void build_jumps(void)
{
    for (int bit = 0; bit < STATE_BITS; bit++) {
        rd_xorwow state = {{0}, 0};
        state.shift[bit / 32] = 1U << bit % 32;
        rd_xorwow_next(&state);
        memcpy(jumps[0].rows[bit], state.shift, sizeof state.shift);
    }
    for (int n = 1; n < RD_XORWOW_JUMP_COUNT; n++) {
        jumps[n] = jumps[n - 1];
        for (int bit = 0; bit < STATE_BITS; bit++)
            apply(&jumps[n - 1], jumps[n].rows[bit]);
    }
}

static void jump(rd_xorwow *state, const rd_xorwow_jump *powers, uint64_t times)
{
    for (; times; times &= times - 1)
        apply(&powers[__builtin_ctzll(times)], state->shift);
}

static const void *all_jumps(void)
{
    pthread_once(&jumps_built, build_jumps);
    return jumps;
}

static void advance(void *state, uint64_t streams, uint64_t words)
{
    ((rd_xorwow *)state)->weyl += RD_XORWOW_INCREMENT * (uint32_t)words;
    jump(state, all_jumps(), words);
    jump(state, jumps + RD_XORWOW_STREAM_LOG2, streams);
}

static void seek(void *state, uint64_t seed, uint64_t stream, uint64_t word)
{
    uint32_t low = 1099087573U * ((uint32_t)seed ^ 0xAAD26B49U);
    uint32_t high = 2591861531U * ((uint32_t)(seed >> 32) ^ 0xF7DCEFDDU);
    *(rd_xorwow *)state = (rd_xorwow){
        {123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low},
        6615241U + low + high};
    advance(state, stream, word);
}

static void read_words(void *state, size_t count, uint32_t *restrict words)
{
    for (size_t i = 0; i < count; i++)
        words[i] = rd_xorwow_next(state);
}

static void read_quads(void *state, size_t quads, uint32_t *restrict planes, size_t pitch)
{
    rd_xorwow local = *(rd_xorwow *)state;
    for (size_t i = 0; i < quads; i++)
        for (size_t j = 0; j < 4; j++)
            planes[j * pitch + i] = rd_xorwow_next(&local);
    *(rd_xorwow *)state = local;
}

const rd_serial_engine rd_xorwow_engine = {seek, advance, read_words, read_quads, all_jumps};
