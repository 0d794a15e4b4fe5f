/* The serial engines' jumps, in the form that kernels read. */
#ifndef RD_GPU_JUMPS_H
#define RD_GPU_JUMPS_H

#include "core/engine.h"

enum {
    /* Jump n moves 2^n quads, and jump RD_FIRST_ROW_JUMP + n moves 2^n streams. The far jumps
     * follow in the same order, and go 2^32 times as far. */
    RD_FIRST_ROW_JUMP = 32,
    RD_FIRST_FAR_JUMP = 64,
    RD_GPU_JUMP_COUNT = 128
};

/* The last index is the one in which a warp's threads differ, so each load reads one cache line. */
typedef struct rd_gpu_xorwow_jump {
    /* [i][w][v] is word w of where a state goes whose nibble i is v, and whose others are 0. */
    uint32_t by_nibble[8 * RD_XORWOW_WORDS][RD_XORWOW_WORDS][16];
    /* [i][w][b] is the same for the state with only bit b of word i set. */
    uint32_t by_bit[RD_XORWOW_WORDS][RD_XORWOW_WORDS][32];
} rd_gpu_xorwow_jump;

typedef struct rd_gpu_jumps {
    rd_gpu_xorwow_jump xorwow[RD_GPU_JUMP_COUNT];
    rd_mrg_jump mrg[RD_GPU_JUMP_COUNT];
} rd_gpu_jumps;

void rd_gpu_jumps_fill(rd_gpu_jumps *jumps);

#endif
