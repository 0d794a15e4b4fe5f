#include "gpu/jumps.h"

static void tabulate(const rd_xorwow_jump *jump, rd_gpu_xorwow_jump *table)
{
    for (unsigned bit = 0; bit < 32 * RD_XORWOW_WORDS; bit++)
        for (unsigned word = 0; word < RD_XORWOW_WORDS; word++)
            table->by_bit[bit / 32][word][bit % 32] = jump->rows[bit][word];
    for (unsigned nibble = 0; nibble < 8 * RD_XORWOW_WORDS; nibble++)
        for (unsigned word = 0; word < RD_XORWOW_WORDS; word++) {
            uint32_t *sums = table->by_nibble[nibble][word];
            sums[0] = 0;
            for (unsigned bit = 0; bit < 4; bit++)
                for (unsigned lower = 0; lower < 1U << bit; lower++)
                    sums[1U << bit | lower] = sums[lower] ^ jump->rows[4 * nibble + bit][word];
        }
}

/* Jump n moves 2 to this power of words. */
static int exponent(int n, int stream_log2)
{
    int far = n / RD_FIRST_FAR_JUMP * 32, near = n % RD_FIRST_FAR_JUMP;
    return far + (near < RD_FIRST_ROW_JUMP ? near + 2 : stream_log2 + near - RD_FIRST_ROW_JUMP);
}

void rd_gpu_jumps_fill(rd_gpu_jumps *jumps)
{
    const rd_xorwow_jump *xorwow = rd_xorwow_engine.jumps();
    const rd_mrg_jump *mrg = rd_mrg_engine.jumps();
    for (int n = 0; n < RD_GPU_JUMP_COUNT; n++) {
        tabulate(&xorwow[exponent(n, RD_XORWOW_STREAM_LOG2)], &jumps->xorwow[n]);
        int power = exponent(n, RD_MRG_STREAM_LOG2);
        jumps->mrg[n] = power < RD_MRG_JUMP_COUNT ? mrg[power] : (rd_mrg_jump){0};
    }
}
