"""dieharder on randc's words: one stream, and neighbouring streams interleaved.

    pytest tests/core/dieharder --slow -s

$RANDD_DIEHARDER replaces the -a that chooses the whole battery. Weak results are shown, and
dieharder adds samples to them until they pass or fail.
"""

import os
import re
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import pytest

from support import program, randc
from support.tools import tool

SEED = 1
PIECE_WORDS = 1 << 14
RESULT = re.compile(r"\s*(\w+)\|.*\|\s*(PASSED|WEAK|FAILED)\s*$")


def interleave(sources, sink):
    piece = np.empty((len(sources), PIECE_WORDS), np.uint32)
    with suppress(BrokenPipeError), sink:
        while all(x.readinto(row) == row.nbytes for x, row in zip(sources, piece)):
            sink.write(piece.T.tobytes())


@contextmanager
def words_of(streams):
    """A pipe that has word 0 of each stream, then word 1 of each, and so on."""
    command = [program("randc"), "bits", f"--seed={SEED}", "--count=endless", "--format=raw"]
    with ExitStack() as stack:
        sources = [
            stack.enter_context(
                subprocess.Popen([*command, f"--stream={stream}"], stdout=subprocess.PIPE)
            ).stdout
            for stream in streams
        ]
        if len(sources) == 1:
            yield sources[0]
            return
        readable, writable = os.pipe()
        mixer = threading.Thread(target=interleave, args=(sources, os.fdopen(writable, "wb")))
        mixer.start()
        stack.callback(mixer.join)
        yield stack.enter_context(os.fdopen(readable, "rb"))


def verdicts(streams, selection):
    command = [tool("dieharder"), "-g", "200", "-k", "2", "-Y", "1", *selection.split()]
    counts = Counter()
    with (
        words_of(streams) as words,
        subprocess.Popen(command, stdin=words, stdout=subprocess.PIPE, text=True) as dieharder,
    ):
        for line in dieharder.stdout:
            print(line, end="", flush=True)
            # dieharder's own list marks this test "Do Not Use".
            if (result := RESULT.match(line)) and result[1] != "diehard_sums":
                counts[result[2]] += 1
        # It exits with 0 even when its input ends early.
        assert len(os.read(words.fileno(), 4)) > 0
    assert dieharder.returncode == 0
    print(f"streams {list(streams)}: {dict(counts)}")
    return counts


def test_streams_are_interleaved_word_by_word():
    count = 2 * PIECE_WORDS + 1
    rows = randc("bits", "--seed", SEED, "--streams", 3, "--count", count, "--format", "raw").stdout
    with words_of(range(3)) as words:
        assert words.read(len(rows)) == np.frombuffer(rows, np.uint32).reshape(3, -1).T.tobytes()


@pytest.mark.slow
def test_streams_that_are_the_same_fail():
    assert verdicts([0, 0], "-d diehard_runs")["FAILED"]


@pytest.mark.slow
@pytest.mark.timeout(0)
@pytest.mark.parametrize("streams", [[0], range(8)], ids=["one-stream", "interleaved"])
def test_battery(streams):
    counts = verdicts(streams, os.environ.get("RANDD_DIEHARDER", "-a"))
    assert counts["PASSED"] and not counts["FAILED"]
