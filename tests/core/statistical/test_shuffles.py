"""permutation is a uniform shuffle, and not only a bijection."""

import math
import operator
from itertools import combinations

import numpy as np
import pytest

from support.joint import Network, double_rounds, halves, permutation, philox_draws

from .calls import Call, answers, flat, values
from .shuffles import even, failures, judge_pairs, judge_wholes, order_numbers, top_digits
from .source import PORTABLE_ENGINES

pytestmark = pytest.mark.repository

# How many times the quick tier's sample.
TIERS = [pytest.param(1, id="quick"), pytest.param(32, id="deep", marks=pytest.mark.slow)]
# Up to 64 it swaps. Past each later power of two, a half of the network doubles.
SMALL = [2, 3, 9, 63, 64, 65, 66, 127, 128, 129, 255, 256, 257, 513, 1000, 1024, 1025, 4096, 4097]
ROUNDS_FALL = [2**e for e in range(7, 63) if double_rounds(2**e + 1) < double_rounds(2**e)]
POWERS = sorted({*ROUNDS_FALL, 2**15, 2**24, 2**31, 2**33, 2**48, 2**61, 2**62})
LARGE = [n + step for n in POWERS if n > 4096 for step in (-1, 0, 1)] + [10**11, 2**63 - 1, 2**63]


def shuffled(n, inverse=0, **fields):
    return Call("permutation", {"n": n, "inverse": inverse}, "i64", **fields)


def wholes(source, n, rows, way="streams", inverse=0, **fields):
    size = (
        {"streams": rows, "count": n} if way == "streams" else {"count": rows * n, "epochs": True}
    )
    drawn = source.values("permutation", {"n": n, "inverse": inverse}, seed=1, **size, **fields)
    return drawn.reshape(rows, n)


def test_each_order_of_four_items_on_240000_streams(source):
    counts = np.bincount(order_numbers(wholes(source, 4, 240_000)), minlength=24)
    assert abs(counts - 10_000).max() < 5 * 98


@pytest.mark.parametrize("scale", TIERS)
@pytest.mark.parametrize("way", ["streams", "epochs"])
@pytest.mark.parametrize("n", [2, 3, 5, 6, 7])
def test_all_orders_are_equally_likely(source, n, way, scale):
    orders = order_numbers(wholes(source, n, 2**17 * scale, way))
    assert failures({"orders": even(orders, math.factorial(n))}) == set()


@pytest.mark.parametrize("scale", TIERS)
@pytest.mark.parametrize("n", SMALL)
def test_parity_fixed_points_cycles_and_ascents(source, n, scale):
    rows = scale * max(2**19 // max(n, 16), 400)
    assert (
        failures(judge_wholes(wholes(source, n, rows, "epochs" if n % 2 else "streams"))) == set()
    )


@pytest.mark.slow
@pytest.mark.parametrize("n", [2**14, 2**14 + 1, 2**16 - 1, 2**16, 2**16 + 1])
def test_the_same_for_longer_ones(source, n):
    assert failures(judge_wholes(wholes(source, n, 500))) == set()


@pytest.mark.parametrize("engine", PORTABLE_ENGINES[1:])
@pytest.mark.parametrize("n", [10, 256])
def test_the_same_with_other_engines(source, engine, n):
    for way in "streams", "epochs":
        assert failures(judge_wholes(wholes(source, n, 2000, way, engine=engine))) == set()


@pytest.mark.parametrize("scale", TIERS)
@pytest.mark.parametrize("n", [63, 64, 65, 128, 129])
def test_every_pair_of_places_is_equally_likely(source, n, scale):
    """For two positions in the same half, two in the same column, and the two ends."""
    rows, a = wholes(source, n, scale * 4 * n * n, "epochs", dtype="u8").astype(int), halves(n)[0]
    found = {}
    for name, firsts, seconds in [
        ("near", np.arange(0, 16, 2), np.arange(1, 16, 2)),
        ("apart", np.arange(8), a + np.arange(8)),
        ("ends", np.arange(8), n - 1 - np.arange(8)),
    ]:
        # A row's pairs never share a place, which only narrows the spread of these counts.
        x, y = rows[:, firsts].ravel(), rows[:, seconds].ravel()
        found[name] = even(x * (n - 1) + (y - x - 1) % n, n * (n - 1))
    assert failures(found) == set()


def chosen_positions(n):
    """They differ from the first in one half of the network, in both, or in a top bit."""
    a = halves(n)[0]
    return list(dict.fromkeys([0, 1, a // 2, a, a + 1, 2 ** (n - 1).bit_length() // 2, n - 1]))


def judge_positions(columns, n):
    found = {
        f"{name}, position {number}": p
        for number, column in enumerate(columns[1:], 1)
        for name, p in judge_pairs(columns[0], column, n).items()
    }
    return found | {"order": even(order_numbers(np.transpose(columns[:4])), 24)}


@pytest.mark.parametrize("scale", TIERS)
@pytest.mark.parametrize("n", [n for n in SMALL if n > 9] + LARGE)
def test_pairs_of_positions(n, scale):
    calls = [
        shuffled(n, n % 2, offset=i, count=1, streams=2**14 * scale) for i in chosen_positions(n)
    ]
    assert failures(judge_positions([column.ravel() for column in answers(calls)], n)) == set()


@pytest.mark.parametrize("n", LARGE[6:])
def test_a_run_of_one_long_permutation(n):
    count = min(2**15, n // 64 * 2)
    run = flat(shuffled(n, offset=n - count, count=count))
    assert len(np.unique(run)) == count
    assert failures(judge_positions(list(run[: count // 4 * 4].reshape(-1, 4).T), n)) == set()


def test_2_to_24_items_have_no_ties_and_the_right_number_of_ascents(source):
    row = wholes(source, 2**24, 1, dtype="i32")[0]
    assert np.bincount(row).tolist().count(1) == 2**24
    assert abs(np.count_nonzero(np.diff(row) > 0) - 8_388_607.5) < 5 * 1182


@pytest.mark.parametrize("n", [1, *SMALL, 2**16 + 1, 2**20 - 1])
def test_the_inverse_undoes_it(source, n):
    forward, backward = (wholes(source, n, 3, "epochs", inverse) for inverse in (0, 1))
    assert (np.take_along_axis(backward, forward, axis=1) == np.arange(n)).all()


@pytest.mark.parametrize("n", LARGE)
def test_the_inverse_undoes_it_anywhere(n):
    places = flat(shuffled(n, offset=n - 20, count=20)).tolist()
    back = answers([shuffled(n, 1, offset=place, count=1) for place in places])
    assert np.ravel(back).tolist() == list(range(n - 20, n))


NEIGHBOURS = {
    "stream": lambda n: shuffled(n, stream=1, count=n),
    "far stream": lambda n: shuffled(n, stream=2**32, count=n),
    "seed": lambda n: shuffled(n, seed=2, count=n),
    "far seed": lambda n: shuffled(n, seed=1 + 2**63, count=n),
    "epoch": lambda n: shuffled(n, offset=n, count=n, epochs=True),
    "size": lambda n: shuffled(n + 1, count=n + 1),
}


@pytest.mark.parametrize("n", [12, 63, 64, 200, 256])
@pytest.mark.parametrize("neighbour", NEIGHBOURS)
def test_neighbouring_permutations_are_independent(neighbour, n):
    """One undone by the other is then a uniform shuffle too."""
    ids = range(0, 4000, 2)
    first, second = (
        values(Call(**vars(call) | {"ids": ids}))[..., 0]
        for call in (shuffled(n, count=n), NEIGHBOURS[neighbour](n))
    )
    ranks = np.argsort(np.argsort(second[:, :n]))
    assert failures(judge_wholes(np.take_along_axis(np.argsort(first), ranks, axis=1))) == set()


@pytest.mark.parametrize("n", [10**6, 2**32 - 1, 2**62 + 1])
def test_long_ones_are_independent_of_their_neighbours_too(n):
    changes = [{}, {"stream": 1}, {"seed": 2}, {"offset": n, "epochs": True}]
    calls = [shuffled(n, count=4000, **change) for change in changes]
    calls += [shuffled(n + step, count=4000) for step in (1, 2**32)]
    eighths = [
        top_digits(flat(call).astype(np.uint64), call.parameters["n"], 8)[0] for call in calls
    ]
    pairs = enumerate(combinations(eighths, 2))
    assert failures({i: even(8 * x + y, 64) for i, (x, y) in pairs}) == set()


def modelled(n, positions, streams, **weakness):
    return permutation(
        philox_draws(1, np.arange(streams)), n, positions, False, Network(**weakness)
    )


@pytest.mark.parametrize("n", [255, 256])
def test_a_network_that_combines_by_xor_fails(n):
    assert "parity" in failures(judge_wholes(modelled(n, range(n), 400, combine=operator.xor)))


@pytest.mark.parametrize(("n", "rounds"), [(65, 2), (128, 2), (256, 2), (2**33, 1), (2**63, 1)])
def test_a_network_of_too_few_rounds_fails(n, rounds):
    rows = modelled(n, chosen_positions(n), 2**14, rounds=lambda n: rounds)
    assert failures(judge_positions(list(rows.T), n))


def test_a_shuffle_that_swaps_with_any_place_fails():
    """The well-known mistake, which makes n^n equally likely outcomes."""
    rows, every = np.tile(np.arange(9), (2**15, 1)), np.arange(2**15)
    for s, other in enumerate(np.random.default_rng(1).integers(9, size=rows.T.shape)):
        rows[every, s], rows[every, other] = rows[every, other], rows[every, s]
    assert failures(judge_wholes(rows))


@pytest.mark.parametrize("n", [3, 64, 1000])
def test_numpys_shuffle_passes(n):
    rows = np.random.default_rng(1).permuted(np.tile(np.arange(n), (2**20 // n, 1)), axis=1)
    assert failures(judge_wholes(rows) | judge_pairs(rows[:, 0], rows[:, 1], n)) == set()


@pytest.mark.parametrize(
    ("n", "fields", "said"),
    [
        (0, {}, "n=0"),
        (2**63 + 1, {}, f"n={2**63 + 1}"),
        (10, {"count": 11}, "offset 9"),
        (10, {"offset": 10}, "offset 9"),
        (2**31 + 1, {"dtype": "i32"}, "i32"),
        (2**32 + 1, {"dtype": "u32"}, "u32"),
        (257, {"dtype": "u8"}, "u8"),
        (129, {"dtype": "i8"}, "i8"),
    ],
)
def test_what_is_out_of_range_is_refused(source, n, fields, said):
    assert said in source.refusal("permutation", {"n": n}, **fields)


@pytest.mark.parametrize(
    ("dtype", "n"),
    [("i8", 2**7), ("u8", 2**8), ("i16", 2**15), ("u16", 2**16), ("i32", 2**31), ("u32", 2**32)],
)
def test_each_dtype_holds_its_largest_permutation(source, dtype, n):
    def last(dtype):
        return source.values("permutation", {"n": n}, dtype=dtype, offset=n - 128, count=128)

    assert last(dtype).tolist() == last("i64").tolist() == last("u64").tolist()
