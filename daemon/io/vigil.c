#include "daemon/io/vigil.h"

enum {
    REQUEST_VIGIL_NS = 40000,
    GPU_ARRAY_VIGIL_NS = 1000000,
    MOST_SKIPS = 256
};

void rd_vigil_note_work(rd_vigil *vigil, uint64_t now, rd_outlook outlook)
{
    if (vigil->until != 0)
        vigil->next_skips /= 2;
    vigil->until = 0;
    if (outlook == RD_EXPECT_GPU_ARRAY)
        vigil->until = now + GPU_ARRAY_VIGIL_NS;
    else if (outlook == RD_EXPECT_REQUEST && vigil->skips_left != 0)
        vigil->skips_left--;
    else if (outlook == RD_EXPECT_REQUEST)
        vigil->until = now + REQUEST_VIGIL_NS;
}

bool rd_vigil_goes_on(rd_vigil *vigil, uint64_t now)
{
    if (vigil->until != 0 && now >= vigil->until) {
        vigil->until = 0;
        vigil->skips_left = vigil->next_skips;
        if (vigil->next_skips < MOST_SKIPS)
            vigil->next_skips = 2 * vigil->next_skips + 1;
    }
    return vigil->until != 0;
}
