#include "daemon/io/busy_poll.h"

enum {
    REQUEST_POLL_NS = 40000,
    GPU_ARRAY_POLL_NS = 1000000,
    MAX_SKIPS = 256
};

void rd_busy_poll_note_work(rd_busy_poll *busy_poll, uint64_t now, rd_expectation expectation)
{
    if (busy_poll->until != 0)
        busy_poll->next_skips /= 2;
    busy_poll->until = 0;
    if (expectation == RD_EXPECT_GPU_ARRAY)
        busy_poll->until = now + GPU_ARRAY_POLL_NS;
    else if (expectation == RD_EXPECT_REQUEST && busy_poll->skips_left != 0)
        busy_poll->skips_left--;
    else if (expectation == RD_EXPECT_REQUEST)
        busy_poll->until = now + REQUEST_POLL_NS;
}

bool rd_busy_poll_is_active(rd_busy_poll *busy_poll, uint64_t now)
{
    if (busy_poll->until != 0 && now >= busy_poll->until) {
        busy_poll->until = 0;
        busy_poll->skips_left = busy_poll->next_skips;
        if (busy_poll->next_skips < MAX_SKIPS)
            busy_poll->next_skips = 2 * busy_poll->next_skips + 1;
    }
    return busy_poll->until != 0;
}
