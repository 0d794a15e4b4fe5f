#include "daemon/io/vigil.h"

enum {
    VIGIL_NS = 40000,
    MOST_SKIPS = 256
};

void rd_vigil_note_work(rd_vigil *vigil, uint64_t now, bool expects_more)
{
    if (vigil->until != 0)
        vigil->next_skips /= 2;
    vigil->until = 0;
    if (expects_more && vigil->skips_left != 0)
        vigil->skips_left--;
    else if (expects_more)
        vigil->until = now + VIGIL_NS;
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
