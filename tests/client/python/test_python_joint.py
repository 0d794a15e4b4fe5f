"""Permutations, and the methods for vectors of counts, samples and paths."""

import pickle

import numpy as np
import pytest

import randd
from randd import Generator, RefusedError


def daemons_epoch(daemon, n, epoch=0, **address):
    """An epoch is one draw of four words."""
    with daemon.connect() as wire:
        reply = wire.ask("permutation", {"n": n}, seed=42, origin=4 * epoch, count=n, **address)
    values = np.frombuffer(reply.data, np.int64)
    assert sorted(values) == list(range(n))
    return values


@pytest.mark.parametrize("n", [1, 10, 1000])
def test_batches_go_through_one_epoch_after_another(daemon, anywhere, n):
    rng = Generator(42, server=anywhere)
    batches = []
    for size in 3, n, 0, 2 * n:
        batches.append(rng.draw("permutation", size, n=n))
        rng = pickle.loads(pickle.dumps(rng))
    epochs = np.concatenate([daemons_epoch(daemon, n, epoch) for epoch in range(6)])
    np.testing.assert_array_equal(np.concatenate(batches), epochs[: 3 * n + 3], strict=True)


def test_the_size_of_a_permutation_defaults_to_n(daemon):
    whole = daemons_epoch(daemon, 300)
    for got in (
        Generator(42).draw("permutation", n=300),
        Generator(42).draw("permutation", n=3e2),
        np.concatenate([block.copy() for block in Generator(42).blocks("permutation", n=300)]),
        randd.replay(Generator(42).receipt("permutation", n=300)),
        np.argsort(Generator(42).draw("permutation", n=300, inverse=True)),
    ):
        np.testing.assert_array_equal(got, whole, strict=True)
    assert (Generator(42).draw("permutation", n=300, out=np.empty(7, "i4")) == whole[:7]).all()
    assert (Generator(42).draw("permutation", n=300, box=np.s_[290:]) == whole[290:]).all()
    rows = Generator(42).draw("permutation", n=300, streams=[5, 0])
    np.testing.assert_array_equal(rows, [daemons_epoch(daemon, 300, stream=5), whole])


def test_the_last_position_of_the_largest_permutation_leads_back():
    item = Generator(42).draw("permutation", n=2**63, box=-1)
    assert Generator(42).draw("permutation", n=2**63, inverse=1, box=item) == 2**63 - 1


def test_blocks_and_receipts_go_on_across_epochs(anywhere):
    rng, at_once = Generator(42, server=anywhere), Generator(42)
    expected = at_once.draw("permutation", 2_000_005, n=300_000)[5:]
    rng.draw("permutation", 5, n=300_000)
    receipt = rng.receipt("permutation", 2_000_000, n=300_000)
    blocks = [block.copy() for block in rng.blocks("permutation", 2_000_000, n=300_000)]
    assert len(blocks) > 1 and rng.checkpoint() == at_once.checkpoint()
    np.testing.assert_array_equal(np.concatenate(blocks), expected)
    np.testing.assert_array_equal(randd.replay(receipt, server=anywhere), expected)


def test_the_method_starts_a_fresh_permutation_each_time(daemon, anywhere):
    rng = Generator(42, server=anywhere)
    got = {0: rng.permutation(100), 1: rng.permutation(np.int8(100), dtype=np.uint8)}
    rng.draw("permutation", 30, n=100)
    got[3] = rng.permutation(100)
    got[4] = rng.draw("permutation", n=100)
    rng.draw("permutation", 99, n=100)
    assert (rng.permutation(100, box=np.s_[5:9]) == daemons_epoch(daemon, 100, 6)[5:9]).all()
    got[7] = rng.permutation(100, streams=2)[0]
    for epoch, values in got.items():
        np.testing.assert_array_equal(values, daemons_epoch(daemon, 100, epoch))


def test_a_permutation_that_fails_leaves_the_epoch_where_it_was(tmp_path):
    rng = Generator(42, server="local")
    rng.draw("permutation", 30, n=100)
    absent = randd.Server(f"unix:{tmp_path}/absent", failover_timeout=0.001)
    lost = Generator.from_checkpoint(rng.checkpoint(), server=absent)
    with pytest.raises(randd.FailedError):
        lost.permutation(100)
    assert lost.checkpoint() == rng.checkpoint()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_an_array_is_shuffled_along_its_axis_into_a_copy(daemon, axis):
    items = np.arange(4 * 5 * 6).reshape(4, 5, 6).astype(str)
    before = items.copy()
    expected = np.take(before, daemons_epoch(daemon, items.shape[axis]), axis)
    np.testing.assert_array_equal(Generator(42).permutation(items, axis), expected, strict=True)
    np.testing.assert_array_equal(items, before)


def test_a_mask_moves_with_its_items():
    shuffled = Generator(1).permutation(np.ma.masked_less(np.arange(20), 5))
    assert (shuffled.mask == (shuffled.data < 5)).all()


@pytest.mark.parametrize("x", [-1, 0, 1, [], [2.5], np.empty((0, 3)), np.empty((3, 0)), range(1)])
def test_trivial_permutations_are_numpys(x):
    expected = np.random.default_rng(1).permutation(x)
    np.testing.assert_array_equal(Generator(1).permutation(x), expected, strict=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.permutation(2**63), RefusedError, "x must be from 0"),
        (lambda g: g.permutation(5.0), IndexError, "array of dimension 0"),
        (lambda g: g.permutation([1, 2], axis=1), IndexError, "axis 1 is out of bounds"),
        (lambda g: g.permutation([1, 2], streams=2), TypeError, "streams needs x to be an integer"),
        (lambda g: g.permutation(257, dtype=np.uint8), RefusedError, "u8"),
        (lambda g: g.draw("permutation"), RefusedError, r"\bn\b"),
        *[
            (lambda g, n=n: g.draw("permutation", n=n), RefusedError, r"\bn\b")
            for n in (0, -3, 2.5, np.nan, np.inf, 2**63 + 1, [3, 4])
        ],
        (lambda g: g.weighted_sample([1, 0, 0], 2), RefusedError, r"\bk\b"),
        (lambda g: g.weighted_sample([1, 2], 10**15), RefusedError, r"\bk\b"),
        (lambda g: g.weighted_sample([1, 2], 1.5), TypeError, "k must be an integer"),
        (lambda g: g.multivariate_hypergeometric([1, 2], 4), RefusedError, "nsample"),
        (lambda g: g.multivariate_hypergeometric([1.5, 2], 1), RefusedError, "colors"),
        (lambda g: g.multivariate_hypergeometric([2**53 + 1, 2], 1), RefusedError, "colors"),
        (lambda g: g.multivariate_hypergeometric([1], 1, None, "x"), RefusedError, "method"),
        (lambda g: g.brownian_path([2, 1]), RefusedError, "times"),
        (lambda g: g.brownian_path([]), RefusedError, "times"),
    ],
)
def test_a_bad_call_names_its_cause_and_moves_nothing(call, error, message):
    rng = Generator(42, server="local")
    rng.draw("permutation", 3, n=257)
    before = rng.checkpoint()
    with pytest.raises(error, match=message):
        call(rng)
    assert rng.checkpoint() == before


@pytest.mark.parametrize(
    ("n", "pvals"),
    [
        (-1, [0.5, 0.5]),
        (5, []),
        (5, [0.5, -0.1]),
        (5, [0.5, 1.5]),
        (5, [0.5, np.nan]),
        (5, [np.inf, 0]),
        (5, [0.7, 0.7, 0]),
        (5, [0.5, 0.5 + 1e-10, 0]),
        (5, np.float32([0.5, 0.50001, 0])),
    ],
)
def test_multinomial_refuses_what_numpy_refuses(n, pvals):
    for rng in np.random.default_rng(1), Generator(1):
        with pytest.raises(ValueError, match=r"\bn\b|pvals"):
            rng.multinomial(n, pvals)


@pytest.mark.parametrize(
    ("pvals", "meant"),
    [
        ([0.2, 0.3, 0], [0.2, 0.3, 0.5]),
        ([0.2, 0.3, 1], [0.2, 0.3, 0.5]),
        ([0], [1]),
        ([0.5, 0.5 + 1e-13, 0.5], [0.5, 0.5, 0]),
        (np.float32([0.1] * 10 + [0]), [0.1] * 10 + [0]),
        ([np.float32(0.1)] * 10 + [0], [0.1] * 10 + [0]),
    ],
)
def test_the_last_category_gets_the_remainder(pvals, meant):
    counts, p = Generator(1).multinomial(100, pvals, 10_000), np.array(meant)
    assert (counts.sum(1) == 100).all()
    assert (abs(counts.sum(0) - 1e6 * p) <= 5 * np.sqrt(1e6 * p * (1 - p))).all()


def test_a_vector_of_one_element_keeps_its_axis():
    rng = Generator(1)
    assert rng.weighted_sample([0, 2], 1).tolist() == [1]
    assert rng.draw("weighted-sample", 2, weights=[0, 2], k=1).tolist() == [[1], [1]]
    assert rng.multivariate_hypergeometric([7], 3, 2).tolist() == [[3], [3]]
    assert rng.brownian_path([0]).tolist() == [0]
