"""choice, the shuffles, bytes and tables beyond the catalogue's, by their definitions and laws.

The definitions of docs/from-numpy.md are stated again here, with loops and single entries.
"""

import array
import collections
import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import randd
from randd import Generator, RefusedError

MAX_WEIGHTS, MAX_PICKS, MAX_CATEGORIES = 2**20, 2**16, 2**16


@pytest.fixture
def pair(anywhere):
    """A generator, and a twin with which to state what it must give. They must end in step."""
    rng, twin = Generator(42, server=anywhere), Generator(42)
    yield rng, twin
    assert rng.checkpoint() == twin.checkpoint()


def uneven(n):
    weights = np.arange(n) % 7 * (1 + np.arange(n) // (n // 2 + 1))
    return weights / int(weights.sum())


def sums_of(level):
    level = [*level, 0][: len(level) + len(level) % 2]
    return list(zip(level[0::2], level[1::2]))


def levels_of(row, length=1):
    """The sums that are left, and the pairs below them from the top."""
    levels = []
    while len(row) > length:
        levels.insert(0, sums_of(row))
        row = [a + b for a, b in levels[0]]
    return row, levels


def share(a, b):
    return min(a, b) / (a + b) if a + b else 0.0


def test_choice_with_replacement_is_integers_or_categorical(pair):
    rng, twin = pair
    assert rng.choice(10**12) == twin.draw("integers", high=10**12)
    assert rng.choice(list("abcde")) == "abcde"[twin.draw("integers", high=5)]
    assert_array_equal(rng.choice(9, (4, 5)), twin.draw("integers", (4, 5), high=9), strict=True)
    for p in uneven(9), uneven(MAX_WEIGHTS):
        assert_array_equal(rng.choice(len(p), 50, p=p), twin.draw("categorical", 50, weights=p))


@pytest.mark.parametrize("n", [6, 1024, 1025, 10**12])
@pytest.mark.parametrize("shuffle", [True, False])
def test_choice_without_replacement_begins_a_fresh_permutation(pair, n, shuffle):
    rng, twin = pair
    for each in pair:
        each.draw("permutation", 2, n=n)
    expected = Generator(42, origin=4).draw("permutation", (2, 3), n=n)
    assert_array_equal(rng.choice(n, (2, 3), False, shuffle=shuffle), expected, strict=True)
    twin.seek(2 * n)


@pytest.mark.parametrize(("n", "k"), [(9, 4), (MAX_WEIGHTS, MAX_PICKS)])
def test_choice_by_weight_without_replacement_is_weighted_sample(pair, n, k):
    rng, twin = pair
    expected = twin.draw("weighted-sample", weights=uneven(n), k=k)
    assert_array_equal(rng.choice(n, k, False, uneven(n)), expected, strict=True)


@pytest.mark.parametrize(("n", "k"), [(MAX_WEIGHTS + 1, 5), (100_000, MAX_PICKS + 1)])
def test_beyond_weighted_sample_it_is_a_race(n, k):
    rng, twin, p = Generator(42), Generator(42), uneven(n)
    runners = [(index, weight) for index, weight in enumerate(p.tolist()) if weight]
    times = twin.draw("exponential", scale=[2**-500 / weight for _, weight in runners]).tolist()
    expected = [index for _, (index, _) in sorted(zip(times, runners))[:k]]
    assert rng.choice(n, k, False, p).tolist() == expected
    assert rng.checkpoint() == twin.checkpoint()


def test_beyond_categorical_it_descends_from_sums():
    rng, twin, p = Generator(42), Generator(42), uneven(2 * MAX_WEIGHTS + 3)
    sums, levels = levels_of(p.tolist(), MAX_WEIGHTS)
    picks = twin.draw("categorical", 200, weights=sums).tolist()
    for pairs in levels:
        chosen = [pairs[pick] for pick in picks]
        hits = twin.draw("bernoulli", p=[share(a, b) for a, b in chosen]).tolist()
        goes_left = [(a <= b) == hit for (a, b), hit in zip(chosen, hits)]
        picks = [2 * pick + (not left) for pick, left in zip(picks, goes_left)]
    assert len(levels) == 2 and rng.choice(len(p), 200, p=p).tolist() == picks
    assert rng.checkpoint() == twin.checkpoint()


def test_the_descent_follows_p():
    p = uneven(2 * MAX_WEIGHTS + 3)
    picks = Generator(1).choice(len(p), 300_000, p=p)
    assert p[picks].all()
    cells = np.arange(len(p)) % 28 + 28 * (np.arange(len(p)) > len(p) // 2)
    expected = np.bincount(cells, p) * len(picks)
    observed = np.bincount(cells[picks], minlength=56)
    assert stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-6


def test_the_race_picks_in_proportion_to_what_is_left(monkeypatch):
    monkeypatch.setattr("randd._choice._MAX_WEIGHTS", 2)
    rng, p, trials = Generator(1), [0.1, 0, 0.2, 0.7], 4000
    seen = collections.Counter(tuple(rng.choice(4, 2, False, p)) for _ in range(trials))
    orders = list(itertools.permutations([0, 2, 3], 2))
    expected = [trials * p[a] * p[b] / (1 - p[a]) for a, b in orders]
    assert stats.chisquare([seen[order] for order in orders], expected).pvalue > 1e-6


def test_the_race_keeps_the_order_of_the_least_weights():
    p = np.zeros(MAX_WEIGHTS + 1)
    p[[7, 8, 9]] = 5e-324, 1e-310, 1
    assert Generator(1).choice(len(p), 3, False, p).tolist() == [9, 8, 7]


SEQUENCES = [list, bytearray, collections.deque, lambda x: array.array("i", x), np.array]


@pytest.mark.parametrize("kind", SEQUENCES)
@pytest.mark.parametrize("n", [1, 10, 200])
def test_shuffle_and_permutation_take_items_in_the_order_of_an_epoch(pair, kind, n):
    rng, twin = pair
    items = kind(range(50, 50 + n))
    assert rng.permutation(items).tolist() == (50 + twin.draw("permutation", n=n)).tolist()
    assert rng.shuffle(items) is None
    assert list(items) == (50 + twin.draw("permutation", n=n)).tolist()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_shuffle_moves_whole_slices_of_any_view(axis):
    whole = np.arange(8 * 5 * 6).reshape(8, 5, 6)
    view, expected = whole[::2].T, whole.copy()
    order = Generator(42).draw("permutation", n=view.shape[axis])
    expected[::2] = view.take(order, axis).T
    Generator(42).shuffle(view, axis)
    assert_array_equal(whole, expected)


@pytest.mark.parametrize("axis", [0, 1, -1, None])
@pytest.mark.parametrize("order", ["C", "F"])
def test_permuted_gives_each_line_the_next_epoch(pair, axis, order):
    rng, twin = pair
    items = np.arange(3 * 70 * 5).reshape(3, 70, 5).copy(order)
    expected = items.copy("C")
    lines = expected.reshape(1, -1) if axis is None else np.moveaxis(expected, axis, -1)
    rng.draw("permutation", 2, n=lines.shape[-1])
    twin.draw("permutation", n=lines.shape[-1])
    for index in np.ndindex(lines.shape[:-1]):
        lines[index] = lines[index][twin.draw("permutation", n=lines.shape[-1])]
    assert rng.permuted(items, axis=axis, out=items) is items
    assert_array_equal(items, expected)


def test_a_mask_stays_with_its_items():
    rng, items = Generator(1), np.ma.masked_less(np.arange(40).reshape(20, 2), 15)
    results = [rng.permuted(items), rng.permuted(items, axis=0), rng.choice(items, 30)]
    rng.shuffle(items)
    for result in *results, items:
        assert (result.mask == (result.data < 15)).all()


@pytest.mark.parametrize("length", [0, 1, 4, 7, 100_001])
def test_bytes_are_whole_words_with_the_low_byte_first(pair, length):
    rng, twin = pair
    words = twin.draw("bits", math.ceil(length / 4), dtype="u32").tolist()
    assert rng.bytes(length) == b"".join(word.to_bytes(4, "little") for word in words)[:length]


def shared_out(totals, rows, to_left):
    counts, trees = [[total] for total in totals], [levels_of(row)[1] for row in rows]
    for level in zip(*trees):
        nodes = [(n, a, b) for own, pairs in zip(counts, level) for n, (a, b) in zip(own, pairs)]
        halves = [(left, n - left) for left, (n, _, _) in zip(to_left(nodes), nodes)]
        counts = np.reshape(halves, (len(rows), -1)).tolist()
    return [own[: len(rows[0])] for own in counts]


@pytest.mark.parametrize(
    ("n", "pvals", "size"),
    [
        ([5, 1000, 0], [0.1, 0.2, 0, 0.3, 0], (2, 3)),
        ([[7], [10**15]], [[0.1, 0.2, 0.7], [0.5, 0.5, 0], [1e-9, 0, 1]], (2, 3)),
        ([4], [1], (1,)),
        (10**6, uneven(MAX_CATEGORIES + 1), (2,)),
    ],
)
def test_multinomials_are_binomials_down_a_tree(pair, n, pvals, size):
    rng, twin = pair

    def to_left(nodes):
        ns, ps = [n for n, _, _ in nodes], [share(a, b) for _, a, b in nodes]
        lighter = twin.draw("binomial", n=ns, p=ps).tolist()
        return [c if a <= b else n - c for c, (n, a, b) in zip(lighter, nodes)]

    k = np.shape(pvals)[-1]
    rows = np.broadcast_to(pvals, (*size, k)).reshape(-1, k).tolist()
    rows = [[*row[:-1], max(0, 1 - levels_of([*row[:-1], 0])[0][0])] for row in rows]
    expected = shared_out(np.broadcast_to(n, size).ravel().tolist(), rows, to_left)
    assert_array_equal(
        rng.multinomial(n, pvals, size), np.reshape(expected, (*size, k)), strict=True
    )


def test_each_row_of_multinomials_has_its_own_law():
    trials, n, pvals = 20_000, [3, 4], [[0.1, 0.2, 0.7], [0.6, 0.3, 0.1]]
    counts = Generator(1).multinomial(n, pvals, (trials, 2))
    seen = collections.Counter(map(tuple, counts.reshape(trials, 6).tolist()))
    first, second = ([c for c in np.ndindex(5, 5, 5) if sum(c) == total] for total in n)
    chances = {
        a + b: stats.multinomial.pmf(a, 3, pvals[0]) * stats.multinomial.pmf(b, 4, pvals[1])
        for a in first
        for b in second
    }
    common = [cell for cell, chance in chances.items() if chance * trials >= 10]
    observed, expected = [seen[c] for c in common], [chances[c] * trials for c in common]
    assert seen.keys() <= chances.keys()
    rest = [[*each, trials - sum(each)] for each in (observed, expected)]
    assert stats.chisquare(*rest).pvalue > 1e-6


def test_many_colors_are_hypergeometrics_down_a_tree():
    rng, twin, colors = Generator(42), Generator(42), [i % 5 for i in range(MAX_CATEGORIES + 1)]

    def to_left(nodes):
        n, good, bad = map(list, zip(*nodes))
        return twin.draw("hypergeometric", ngood=good, nbad=bad, nsample=n).tolist()

    counts = rng.multivariate_hypergeometric(colors, 40_000, 2)
    assert counts.tolist() == shared_out([40_000] * 2, [colors] * 2, to_left)
    assert (counts <= colors).all() and rng.checkpoint() == twin.checkpoint()


def read_only():
    return np.broadcast_to(np.arange(5), 5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.shuffle((1, 2)), TypeError, "item assignment"),
        (lambda g: g.shuffle(read_only()), RefusedError, "x is read-only"),
        (lambda g: g.permuted(range(5), out=read_only()), RefusedError, "out is read-only"),
        (lambda g: g.choice([1, 2], axis=0.0), TypeError, "integer"),
        (lambda g: g.choice(3, 4, False), RefusedError, "larger sample"),
        (lambda g: g.choice(3, 3, False, [0.5, 0, 0.5]), RefusedError, "p has 2 above 0"),
        (lambda g: g.choice(2, p=[0.5, 0.5001]), RefusedError, "sum to 1"),
        (lambda g: g.choice(2, p=[np.nan, 1]), RefusedError, "holds nan"),
        (lambda g: g.bytes(-1), RefusedError, "length"),
        (lambda g: g.multinomial([1, -1], [1]), RefusedError, r"n\[1\]=-1"),
        (lambda g: g.multinomial([1, 1.5], [1]), RefusedError, r"n\[1\]=1.5"),
        (lambda g: g.multinomial(1, [[1, 0], [np.nan, 0]]), RefusedError, r"pvals\[1, 0\]=nan"),
        (lambda g: g.multinomial(1, [[1, 0, 0], [1, 1, 0]]), RefusedError, r"pvals\[1\]\[:-1\]"),
        (lambda g: g.multinomial([1, 2], [[1]] * 3), RefusedError, "cannot broadcast"),
        (lambda g: g.multinomial([1, 2], [1], streams=2), TypeError, "streams needs one n"),
        (lambda g: g.multivariate_hypergeometric([1] * 70_000, 70_001), RefusedError, "nsample"),
        (lambda g: g.multivariate_hypergeometric([1e14] * 70_000, 1), RefusedError, "1e15"),
    ],
)
def test_a_bad_call_names_its_cause_and_moves_nothing(call, error, message):
    rng = Generator(42)
    rng.draw("permutation", 1, n=2)
    before = rng.checkpoint()
    with pytest.raises(error, match=message):
        call(rng)
    assert rng.checkpoint() == before


def test_a_refusal_at_a_lower_level_undoes_the_levels_above():
    rng = Generator(42, engine="mrg32k3a")
    before = rng.checkpoint()
    with pytest.raises(RefusedError, match="mrg32k3a"):
        rng.multinomial([9], [0.5, 1e-30, 0.25, 0.25])
    assert rng.checkpoint() == before


def test_sobol_points_never_stand_in_for_independent_values():
    rng, p = Generator(1, engine="sobol"), uneven(MAX_WEIGHTS + 1)
    for arguments in itertools.product([len(p)], [3], [True, False], [None, p]):
        with pytest.raises(RefusedError, match="sobol"):
            rng.choice(*arguments)


HIDDEN = np.ma.array([0.5, 0.5], mask=[False, True])
TABLES = {
    "categorical": lambda g, x: g.categorical(x),
    "choice": lambda g, x: g.choice(2, p=x),
    "dirichlet": lambda g, x: g.dirichlet(x),
    "multinomial": lambda g, x: g.multinomial(3, x),
    "rows": lambda g, x: g.multinomial(3, [x, x]),
    "colors": lambda g, x: g.multivariate_hypergeometric(2 * x, 1),
    "weighted_sample": lambda g, x: g.weighted_sample(x, 1),
    "brownian_path": lambda g, x: g.brownian_path(x),
    "mean": lambda g, x: g.multivariate_normal(x, np.eye(2)),
    "cov": lambda g, x: g.multivariate_normal([0, 0], x * np.eye(2)),
    "draw": lambda g, x: g.draw("categorical", weights=x),
    "draw cov": lambda g, x: g.draw("multivariate-normal", mean=[0, 0], cov=x * np.eye(2)),
    "blocks": lambda g, x: next(g.blocks("dirichlet", 1, alpha=x)).copy(),
    "receipt": lambda g, x: g.receipt("categorical", weights=x),
}


@pytest.mark.parametrize("call", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("make", [Generator, randd.default_rng])
def test_a_table_loses_neither_a_mask_nor_an_imaginary_part(make, call):
    with pytest.raises(TypeError, match="must not be a masked array"):
        call(make(1), HIDDEN)
    with pytest.raises(TypeError, match="must not be complex"):
        call(make(1), HIDDEN.data + 1j)
    assert_array_equal(call(make(1), np.ma.array(HIDDEN.data)), call(make(1), HIDDEN.data))
