"""What the elements of a joint vector do together. cases.py has their laws one at a time."""

import math
from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from .calls import Call, answers
from .cases import CASES
from .fit import SIGNIFICANCE
from .shuffles import even, failures, fit, judge_wholes
from .source import JOINT_VECTORS
from .views import check_joint

pytestmark = pytest.mark.repository

TIERS = [pytest.param(2**18, id="quick"), pytest.param(2**24, id="deep", marks=pytest.mark.slow)]
COLORS = "multivariate-hypergeometric"


@pytest.mark.parametrize("case", [case for case in CASES if case.name in JOINT_VECTORS], ids=str)
def test_sums_zeros_and_repeats(source, case):
    count = max(2**15 // case.dims(), 4)
    rows = source.values(case.name, case.parameters, count=count, **case.address())
    check_joint(case.name, case.parameters, rows)


def fit_outcomes(rows, law):
    """law gives the chance of each row that can occur."""
    base = int(max(rows.max(), np.max(list(law)))) + 1
    places = base ** np.arange(rows.shape[1])
    chances = np.zeros(base ** rows.shape[1])
    chances[np.array(list(law)) @ places] = list(law.values())
    return fit(rows @ places, chances)


def splits(total, parts):
    return [row for row in product(range(total + 1), repeat=parts) if sum(row) == total]


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize(
    ("n", "weights"), [(6, [1.0, 0.0, 3.0, 2.0, 0.5]), (70, [5.0, 4.0, 3.0]), (2, [1.0] * 9)]
)
def test_every_multinomial_outcome_has_its_chance(source, n, weights, count):
    outcomes = splits(n, len(weights))
    chances = stats.multinomial.pmf(outcomes, n, np.divide(weights, sum(weights)))
    rows = source.values("multinomial", {"n": n, "weights": weights}, count=count)
    assert fit_outcomes(rows, dict(zip(outcomes, chances))) > SIGNIFICANCE


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize(
    ("colors", "nsample"), [([4, 0, 9, 2, 5], 6), ([200, 150, 170], 90), ([3, 1, 2, 3, 1], 8)]
)
def test_every_handful_of_colors_has_its_chance(source, colors, nsample, count):
    ways = {row: math.prod(map(math.comb, colors, row)) for row in splits(nsample, len(colors))}
    law = {row: each / math.comb(sum(colors), nsample) for row, each in ways.items()}
    rows = source.values(COLORS, {"colors": colors, "nsample": nsample}, count=count)
    assert fit_outcomes(rows, law) > SIGNIFICANCE


def assert_white(rows):
    """The columns have mean 0 and variance 1, are uncorrelated, and are all but normal."""
    count, dims = rows.shape
    errors = (np.einsum("ij,ik", rows, rows) / count - np.eye(dims)) / np.sqrt(
        (1 + np.eye(dims)) / count
    )
    scores = np.append(errors[np.triu_indices(dims)], rows.mean(axis=0) * count**0.5)
    assert abs(scores).max() < stats.norm.isf(SIGNIFICANCE / len(scores))
    assert stats.chi2.sf(scores @ scores, len(scores)) > SIGNIFICANCE


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize("name", ["multinomial", COLORS])
def test_the_covariances_of_many_counts(source, name, count):
    sizes, n = 1000.0 * np.arange(20, 57), 500_000
    law, given = stats.multinomial(n, sizes / sizes.sum()), {"n": n, "weights": sizes}
    cov = law.cov()[1:, 1:]
    if name == COLORS:
        given, cov = {"colors": sizes, "nsample": n}, cov * (sizes.sum() - n) / (sizes.sum() - 1)
    rows = source.values(name, given, count=count // 16) - law.mean()
    assert_white(np.linalg.solve(np.linalg.cholesky(cov), rows[:, 1:].T).T)


@pytest.mark.parametrize("name", ["multinomial", COLORS])
@pytest.mark.parametrize("sizes", [[3e5, 1e5], [1e4] * 50 + [3e4]], ids=len)
def test_u8_refuses_neither_too_late_nor_far_too_soon(name, sizes):
    def given(n):
        return {"colors": sizes, "nsample": n} if name == COLORS else {"n": n, "weights": sizes}

    totals = range(200, 5000, 5)
    found = answers([Call(name, given(n), "u8", count=1) for n in totals])
    last = max(n for n, answer in zip(totals, found) if answer is not None)
    law = stats.binom(last, max(sizes) / sum(sizes))  # its tails are the longer
    assert law.sf(255) < 1e-16 < law.sf(127)


def test_weights_that_sum_past_1(source):
    weights = [float(np.float32(0.1))] * 10 + [0.0]
    rows = source.values("multinomial", {"n": 100, "weights": weights}, count=10**5)
    assert sum(weights) > 1 and (rows.sum(axis=1) == 100).all() and not rows[:, -1].any()


def chance_of_order(weights, order):
    chance, left = 1.0, dict(enumerate(weights))
    for item in order:
        largest = max(left.values())
        chance *= left[item] / largest / math.fsum(x / largest for x in left.values())
        del left[item]
    return chance


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize(
    ("weights", "k"),
    [
        ([1.0, 0.0, 3.0, 2.0, 0.5], 4),
        ([5.0, 1.0, 4.0, 1.0, 3.0, 9.0, 2.0, 6.0, 5.0], 3),
        ([1e-300, 1.0, 3e-300, 2e-150, 1e-150], 5),
        ([1e17, 1.0, 2.0, 3.0], 3),
        ([1e308, 1e308, 5e307], 2),
        ([5e-324, 1e-323, 0.0, 1.5e-323], 2),
        ([1e200, 1e-299, 2e-299], 2),
    ],
    ids=str,
)
def test_every_order_of_a_weighted_sample_has_its_chance(source, weights, k, count):
    law = {x: chance_of_order(weights, x) for x in permutations(np.flatnonzero(weights), k)}
    rows = source.values("weighted-sample", {"weights": weights, "k": k}, count=count)
    assert fit_outcomes(rows, law) > SIGNIFICANCE


def test_inclusion_is_not_in_proportion_to_weight(source):
    rows = source.values("weighted-sample", {"weights": [0.7, 0.2, 0.1], "k": 2}, count=10**6)
    errors = (np.bincount(rows.ravel()) - [952_778, 688_889, 358_333]) / [212, 463, 480]
    assert abs(errors).max() < 5


@pytest.mark.parametrize("k", [5, 33, 300])
def test_a_sample_of_all_of_equal_weights_is_a_shuffle(source, k):
    rows = source.values("weighted-sample", {"weights": [0.1] * k, "k": k}, count=2**18 // k)
    assert failures(judge_wholes(rows)) == set()


def test_the_longest_sample_takes_each_item_once_and_in_no_order(source):
    (row,) = source.values("weighted-sample", {"weights": np.ones(2**16), "k": 2**16}, count=1)
    assert (np.sort(row) == np.arange(2**16)).all()
    assert abs(np.count_nonzero(np.diff(row) > 0) - 32767.5) < 5 * (65537 / 12) ** 0.5


@pytest.mark.parametrize("count", TIERS)
def test_each_item_of_a_long_sample_follows_the_weights_that_are_left(source, count):
    """Its place among those weights, made continuous, is uniform."""
    weights = np.cos(np.arange(200)) ** 8
    rows = source.values("weighted-sample", {"weights": weights, "k": 190}, count=count // 256)
    left, every = np.tile(weights, (len(rows), 1)), np.arange(len(rows))
    rng, levels = np.random.default_rng(1), []
    for items in rows.T:
        sums = np.cumsum(left, axis=1)
        levels.append((sums[every, items] - rng.random(len(rows)) * weights[items]) / sums[:, -1])
        left[every, items] = 0
    tenths = (np.array(levels) * 10).astype(int)
    found = {i: even(part.ravel(), 10) for i, part in enumerate(np.split(tenths, 10))}
    assert (
        failures(found | {"pairs": even((10 * tenths[::2] + tenths[1::2]).ravel(), 100)}) == set()
    )


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize("dims", [2, 3, 7, 32, 45])
def test_increments_of_a_path_are_independent_normals(source, dims, count):
    steps = np.random.default_rng(dims).random(dims) ** 4
    rows = source.values("brownian-path", {"times": np.cumsum(steps)}, count=count // 8)
    assert_white(np.diff(rows, prepend=0) / np.sqrt(steps))


def test_the_same_along_the_longest_path(source):
    rows = source.values("brownian-path", {"times": np.arange(1.0, 65537)}, count=8)
    assert_white(np.diff(rows, prepend=0).reshape(-1, 32))


def test_a_bridge_with_a_wrong_variance_fails(source):
    rows = source.values("brownian-path", {"times": [1.0, 2.05, 3.0]}, count=2**15)
    with pytest.raises(AssertionError):
        assert_white(np.diff(rows, prepend=0))


@pytest.mark.parametrize(
    ("name", "parameters", "dtype", "said"),
    [
        ("weighted-sample", {"weights": [1.0, 0.0, 0.0], "k": 2}, "i64", "k=2"),
        ("weighted-sample", {"weights": [1.0, 1.0], "k": 3}, "i64", "k=3"),
        ("weighted-sample", {"weights": [1.0, np.nan], "k": 1}, "i64", "weights[1]=nan"),
        ("weighted-sample", {"weights": [1e300, 1e-300], "k": 1}, "i64", "weights[1]=1e-300"),
        ("weighted-sample", {"weights": [1.0] * 257, "k": 1}, "u8", "u8"),
        ("weighted-sample", {"weights": [1.0] * 65537, "k": 65537}, "i64", "65536"),
        ("multinomial", {"n": 5, "weights": [0.0, 0.0]}, "i64", "weights"),
        ("multinomial", {"n": 5, "weights": [1.0, -1.0]}, "i64", "weights[1]=-1"),
        ("multinomial", {"n": 5, "weights": [1.0] * 65537}, "i64", "65536"),
        ("multinomial", {"n": -1, "weights": [1.0]}, "i64", "n=-1"),
        ("multinomial", {"n": 2**31, "weights": [1.0]}, "i32", "i32"),
        ("multinomial", {"n": 256, "weights": [1.0]}, "u8", "u8"),
        (COLORS, {"colors": [3.0, 4.0], "nsample": 8}, "i64", "nsample=8"),
        (COLORS, {"colors": [3.0, 4.5], "nsample": 1}, "i64", "colors[1]=4.5"),
        (COLORS, {"colors": [3.0, -1.0], "nsample": 1}, "i64", "colors[1]=-1"),
        (COLORS, {"colors": [1e15, 1.0], "nsample": 1}, "i64", "colors"),
        (COLORS, {"colors": [2.0**32], "nsample": 2**31}, "i32", "i32"),
        ("brownian-path", {"times": [1.0, 3.0, 2.0]}, "f64", "times[2]=2"),
        ("brownian-path", {"times": [-1.0, 3.0]}, "f64", "times[0]=-1"),
        ("brownian-path", {"times": [1.0, np.inf]}, "f64", "times[1]=inf"),
        ("brownian-path", {"times": [1e78]}, "f32", "f32"),
        ("brownian-path", {"times": [1e9]}, "f16", "f16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_out_of_range_is_refused(source, name, parameters, dtype, said):
    assert said in source.refusal(name, parameters, dtype=dtype)
