"""A C cursor whose bulk draws go to a daemon, and whose single values never do."""

import numpy as np

from support import run
from support.philox import philox_bits
from support.programs import compile_c

SOURCE = r"""
#include <randd.h>
#include <stdio.h>

int main(void)
{
    randd_client *client = randd_open(NULL, NULL);
    randd_cursor_options options = {.size = sizeof options, .seed = 3};
    randd_cursor *cursor = randd_cursor_open(client, &options);
    for (int round = 0; round < 2; round++) {
        uint32_t words[2];
        if (randd_next_u32(cursor, words) == RANDD_OK)
            printf("%u\n", words[0]);
        if (randd_bits_u32(cursor, words, 2) != RANDD_OK) {
            fputs(randd_cursor_message(cursor), stderr);
            continue;
        }
        printf("%u %u\n", words[0], words[1]);
        fputs(randd_last_reply(client)->server, stderr);
    }
    randd_cursor_close(cursor);
    randd_close(client);
}
"""


def test_single_and_bulk_draws_share_a_place_that_a_failure_keeps(daemon, tmp_path):
    program = compile_c(tmp_path, SOURCE)
    words = list(map(str, np.frombuffer(philox_bits(6, seed=3), "<u4")))
    served = run(program, env={"RANDD_SERVER": daemon.address})
    assert (served.stdout.split(), served.stderr) == (words, daemon.address * 2)
    unserved = run(program, env={"RANDD_SERVER": f"unix:{tmp_path}/absent"})
    assert unserved.stdout.split() == words[:2] and "absent" in unserved.stderr
