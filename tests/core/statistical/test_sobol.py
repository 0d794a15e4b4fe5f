"""Scrambled Sobol points keep their balance, and their streams are independent replicates."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from support import pb
from support.catalogue import portable_entries, sobol_entries

from . import laws
from .calls import Call, answers, values
from .cases import CASES, ORDINARY, Case
from .fit import SIGNIFICANCE, Tally, classes_of, dependence

pytestmark = pytest.mark.repository

MAX_DIMS = 21201
EXTREMES = (
    0,
    0xAAAAAAAAAAAAA,
)  # the unscrambled points whose first coordinates are least and greatest


def points(dims, count, dtype="f64", scramble=1, **fields):
    parameters = {"dims": dims, "scramble": scramble}
    return values(Call("uniform", parameters, dtype, "sobol", count=count, **fields))


def slices(x, count):
    return (x.astype(float) * count).astype(int)


@pytest.mark.parametrize("dtype", ["f64", "f32"])
@pytest.mark.parametrize(
    ("dims", "count", "offset"),
    [(MAX_DIMS, 2**7, 0), (300, 2**12, 2**32), (3, 2**20, 0), (40, 2**14, 2**52 - 2**14)],
)
def test_each_slice_of_each_axis_has_one_point(dims, count, offset, dtype):
    x = points(dims, count, dtype, offset=offset, stream=dims)[0]
    assert (np.sort(slices(x, count), axis=0) == np.arange(count)[:, None]).all()


def quality(x, y):
    """The least t for which the points are a (t, m, 2)-net."""
    m = len(x).bit_length() - 1

    def is_net(t):
        cells = (
            slices(x, 2**i) << m - t - i | slices(y, 2 ** (m - t - i)) for i in range(m - t + 1)
        )
        return all(np.bincount(each).max() == 2**t for each in cells)

    return next(filter(is_net, range(m + 1)))


@pytest.mark.parametrize("dtype", ["f64", "f32"])
@pytest.mark.parametrize("offset", [0, 2**40])
def test_each_pair_of_axes_is_as_good_a_net_as_scipys(offset, dtype):
    theirs = stats.qmc.Sobol(100, scramble=False).random_base2(10).T
    pairs = [(0, 1), (0, 2), (1, 2), (3, 7), (10, 11), (26, 27), (5, 99), (98, 99)]
    expected = [quality(theirs[i], theirs[j]) for i, j in pairs]
    assert expected[0] == 0 and max(expected) < 7
    for ours in points(100, 2**10, dtype, offset=offset, streams=4):
        assert [quality(ours[:, i], ours[:, j]) for i, j in pairs] == expected


def uniformity_faults(x):
    tally = Tally(laws.uniform(), np.float64)
    tally.add(x)
    return tally.faults()


@pytest.mark.parametrize("offset", [0, 2**52 - 2])
def test_across_streams_a_point_is_uniform_in_the_cube(offset):
    x = points(3, 2, offset=offset, streams=2**16)
    # The last 20 digits are uniform too.
    columns = [*x[:, 0].T, *(x[:, 0].T * 2**32 % 1)]
    assert [fault for column in columns for fault in uniformity_faults(column)] == []
    classes = list(map(classes_of, columns))
    pairs = [(a, b) for i, a in enumerate(classes) for b in classes[:i]]
    pairs += [(a[:-1], b[1:]) for a in classes for b in classes]
    assert min(dependence(*pair) for pair in pairs) > SIGNIFICANCE / len(pairs)


def test_the_scramble_is_more_than_a_shift():
    """Points 0 and 1 differ in their first digit, and a shift would leave the others the same."""
    digits = slices(points(2, 2, streams=2**14), 2**52)
    differences = (digits[:, 0] ^ digits[:, 1]) / 2**51 - 1
    assert uniformity_faults(differences.ravel()) == []
    assert dependence(*map(classes_of, differences.T)) > SIGNIFICANCE


def test_seeds_are_independent_and_all_their_bits_count(source):
    def first_point(seed):
        parameters = {"dims": MAX_DIMS}
        return source.values("uniform", parameters, engine="sobol", seed=seed, count=1).ravel()

    first, *others = (classes_of(first_point(seed)) for seed in (0, 1, 2, 2**32, 2**63))
    assert min(dependence(first, other) for other in others) > SIGNIFICANCE / len(others)


def test_replicates_are_unbiased_and_their_error_falls_fast():
    """The integral is 1, and plain Monte Carlo's error would fall by a factor of 8."""
    replicates, errors = 256, []
    for count in 2**6, 2**12:
        estimates = np.prod(
            np.exp(points(4, count, streams=replicates)) / np.expm1(1), axis=2
        ).mean(1)
        errors.append(estimates.std(ddof=1))
        assert abs(estimates.mean() - 1) < 5 * errors[-1] / replicates**0.5
        assert abs(np.corrcoef(estimates[:-1], estimates[1:])[0, 1]) < 5 / replicates**0.5
    assert errors[0] / errors[1] > 64


def served_cases(cases=ORDINARY):
    inverting = [case for case in cases if case.parameters.get("method", "inverse") == "inverse"]
    return [case for case in inverting if case.name in sobol_entries()]


def test_across_streams_each_entry_has_its_law(source):
    assert {case.name for case in served_cases()} == set(sobol_entries())
    for case in served_cases():
        address = case.address() | {"engine": "sobol", "offset": 5}
        drawn = source.values(case.name, case.parameters, count=1, streams=2**15, **address)
        for view in case.views():
            tally = Tally(view.law, drawn.dtype)
            tally.add(view.take(drawn))
            assert tally.faults() == [], (str(case), view.name)


@pytest.mark.parametrize("dtype", ["f64", "f32", "f16", "bf16"])
def test_the_extreme_points_are_neither_0_nor_1(dtype):
    least, greatest = (points(1, 1, dtype, 0, offset=i).item() for i in EXTREMES)
    assert 0 < least <= 2**-24 and 1 - 2**-8 <= greatest < 1


def at_extremes(cases):
    """For each case, its values at both points; or None if it is refused."""
    found = answers(
        [
            Call(x.name, x.parameters | {"scramble": 0}, x.dtype, "sobol", offset=i, count=1)
            for x in cases
            for i in EXTREMES
        ]
    )
    pairs = zip(found[::2], found[1::2])
    return [None if a is None else np.append(a, b).astype(float) for a, b in pairs]


def test_the_extreme_points_stay_in_the_support_at_the_ends_of_each_range():
    cases = [case for case in served_cases(CASES) if case.name != "brownian-path"]
    cases += [Case("uniform", {"low": 0.7, "high": 1.1, "closed": 1}, "f32")]
    cases += [Case("triangular", {"low": 0.7, "mode": 0.7, "high": 1.1}, "f32")]
    for case, ends in zip(cases, at_extremes(cases)):
        if ends is None:  # its tails are longer than with the other engines
            assert (case.name, case.dtype) == ("lognormal", "f32")
            continue
        law = case.views()[0].law
        assert np.isfinite(ends).all() and law.low <= ends[0] <= ends[1] <= law.high, str(case)


@pytest.mark.parametrize(
    ("name", "key", "dtype"),
    [
        ("normal", "stddev", "f16"),
        ("lognormal", "stddev", "f16"),
        ("lognormal", "stddev", "bf16"),
        ("exponential", "scale", "f16"),
        ("rayleigh", "scale", "f16"),
        ("gumbel", "scale", "f16"),
        ("geometric", "p", "u8"),
    ],
)
def test_a_narrow_dtype_holds_the_farthest_points_that_it_accepts(name, key, dtype):
    sizes = np.geomspace(0.01, 1 if key == "p" else 1e5, 1500).tolist()
    cases = [Case(name, {key: size}, dtype) for size in sizes]
    served = [(case, ends) for case, ends in zip(cases, at_extremes(cases)) if ends is not None]
    assert 0 < len(served) < len(cases)
    wide = at_extremes([replace(case, dtype="i32" if key == "p" else "f32") for case, _ in served])
    np.testing.assert_allclose([ends for _, ends in served], wide, rtol=2**-8, atol=2**-23)


@pytest.mark.parametrize("scramble", [0, 1])
def test_2_to_26_points_in_f32_are_strictly_between_0_and_1(source, scramble):
    blocks = source.blocks(
        "uniform", {"scramble": scramble}, engine="sobol", dtype="f32", count=2**26
    )
    ends = np.array([(block.min(), block.max()) for block in blocks])
    assert 0 < ends.min() < 2**-26 and ends.max() == 1 - 2**-24


@pytest.mark.parametrize(
    ("name", "parameters", "fields", "said"),
    [
        ("uniform", {"dims": MAX_DIMS + 1}, {}, "1 to 21201"),
        ("uniform", {"dims": 0}, {}, "1 to 21201"),
        ("uniform", {"scramble": 2}, {}, "scramble=2"),
        ("uniform", {}, {"origin": 4}, "origin"),
        ("uniform", {}, {"offset": 2**52}, str(2**52 - 1)),
        ("uniform", {}, {"offset": 2**52 - 1, "count": 2}, str(2**52 - 1)),
        ("normal", {"stddev": -1.0}, {}, "stddev=-1"),
        ("normal", {"stddev": 1e4}, {"dtype": "f16"}, "f16"),
        ("triangular", {"low": 0.0, "mode": 3.0, "high": 2.0}, {}, "mode=3"),
        ("brownian-path", {"times": np.arange(MAX_DIMS + 1.0)}, {}, "21201"),
        ("brownian-path", {"times": [1.0, 0.5]}, {}, "times[1]"),
    ],
)
def test_what_is_out_of_range_is_refused(source, name, parameters, fields, said):
    assert said in source.refusal(name, parameters, engine="sobol", **fields)


@pytest.mark.parametrize(
    ("name", "parameters", "said"),
    [
        ("normal", {"method": "box-muller"}, "inverse"),
        ("normal", {"mean": [1.0, 2.0]}, "mean"),
        ("brownian-path", {"times": [1.0], "dims": 1}, "dims"),
    ],
)
def test_other_parameters_are_refused(source, name, parameters, said):
    reply = source.ask(name, parameters, engine="sobol", count=2)
    assert not reply.data and said in reply.end.error.message


def test_the_other_distributions_are_refused_with_the_reason(source):
    for name in set(portable_entries()) - set(sobol_entries()):
        error = source.ask(name, engine="sobol", count=1).end.error
        assert error.code == pb.CODE_UNSUPPORTED and name in error.message
        assert "inver" in error.message or "quantile" in error.message
