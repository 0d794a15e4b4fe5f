"""Joint vectors whose first branches are made of extreme words. test_extreme_words.c cannot choose
those, since the draw is only their counter."""

from itertools import product

import numpy as np
import pytest

from compatibility.oracle.record import ask
from core.statistical.calls import Call
from core.statistical.cases import CASES
from core.statistical.source import JOINT_VECTORS
from core.statistical.views import check_joint
from support import program
from support.joint import branch

# With 2^21 - 1 before it, a word of all ones makes the greatest uniform.
WORDS = list(product([0, 2**21 - 1, 2**32 - 1], [0, 2**32 - 1], repeat=2))


def draw_for(words, number):
    """Runs Philox backwards from the branch that has this number."""
    a, b, c, d = words
    for turn in reversed(range(10)):
        first, third = (
            d * pow(0xD2511F53, -1, 2**32) % 2**32,
            b * pow(0xCD9E8D57, -1, 2**32) % 2**32,
        )
        second = a ^ third * 0xCD9E8D57 >> 32 ^ turn * 0x9E3779B9 % 2**32
        fourth = c ^ first * 0xD2511F53 >> 32 ^ (0x72650000 + turn * 0xBB67AE85) % 2**32
        a, b, c, d = first, second, third, fourth
    draw = [a ^ number, b, c, d]
    assert branch(np.array(draw, np.uint64), number) == list(words)
    return draw


DRAWS = [draw_for(words, number) for words in WORDS for number in range(3)]


def at_extreme_words(name, parameters, dtype):
    call = Call(name, parameters, dtype, count=1)
    lines = [f"words {' '.join(map(str, draw))} {call.line()}" for draw in DRAWS]
    heard = ask([program("replay-calls"), "local"], lines)
    return np.array([call.read(data).ravel() for _, data in heard])


def is_short(case):
    return all(np.size(x) < 300 for x in case.parameters.values())


@pytest.mark.parametrize(
    "case", [x for x in CASES if x.name in JOINT_VECTORS and is_short(x)], ids=str
)
def test_values_stay_in_the_support(case):
    check_joint(
        case.name, case.parameters, at_extreme_words(case.name, case.parameters, case.dtype)
    )


def test_rounding_never_leads_to_a_weight_of_0():
    rng = np.random.default_rng(1)
    for _ in range(20):
        weights = np.pad(rng.random(13) ** 9 * (rng.random(13) < 0.6), 3)
        given = {"weights": weights, "k": np.count_nonzero(weights)}
        rows = at_extreme_words("weighted-sample", given, "i64")
        check_joint("weighted-sample", given, rows)
        assert np.flatnonzero(weights > 1e-15)[-1] <= rows[:, 0].max()


def test_the_longest_path_in_f16_does_not_overflow():
    """The first normal reaches 8.57."""
    served, refused = 1e6, 1e9
    for _ in range(20):
        end = (served * refused) ** 0.5
        call = Call("brownian-path", {"times": [end]}, "f16", count=1)
        ((_, data),) = ask([program("replay-calls"), "local"], [call.line()])
        served, refused = (served, end) if data is None else (end, refused)
    wide = at_extreme_words("brownian-path", {"times": [served]}, "f32")
    assert 65504 / 8 < abs(wide).max() <= 65504
