"""Independence between neighbours, across streams and between the components of a vector."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from .cases import ON_OTHER_ENGINES, ORDINARY, Case
from .fit import SIGNIFICANCE, classes_of, dependence

pytestmark = pytest.mark.repository

TIERS = [pytest.param(2**19, id="quick"), pytest.param(2**23, id="deep", marks=pytest.mark.slow)]
# Samplers that the ordinary cases do not reach, and in which values or components share a draw.
SHARING = [
    Case("gamma", {"shape": 0.3}, "f64"),
    Case("gamma", {"shape": 1.0}, "f64"),
    Case("log-gamma", {"shape": 0.3}, "f64"),
    Case("integers", {"high": 2**63 + 1}, "u64"),
    Case("negative-binomial", {"n": 0.5, "p": 0.1}, "i64"),
    Case("dirichlet", {"alpha": [0.3, 0.5, 2.0]}, "f64"),
    Case("dirichlet", {"alpha": [1.0, 1.0, 1.0]}, "f64"),
    Case("sphere", {"dims": 5}, "f64"),
]
CHECKED = ORDINARY + SHARING + [case for case in ON_OTHER_ENGINES if "32" not in case.dtype]


def classes(source, case, **size):
    values = source.values(case.name, case.parameters, **size, **case.address())
    return [classes_of(view.take(values)) for view in case.views()]


def assert_independent(pairs):
    p_values = [dependence(first, second) for first, second in pairs]
    assert min(p_values) > SIGNIFICANCE / len(p_values), p_values


def neighbours(series, lags):
    return [(a[:-lag], b[lag:]) for a, b in product(series, series) for lag in lags]


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize("case", CHECKED, ids=str)
def test_neighbours(source, case, count):
    assert_independent(neighbours(classes(source, case, count=count), (1, 2, 4, 5)))


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize("case", CHECKED, ids=str)
def test_streams(source, case, count):
    rows = [each.reshape(2, -1) for each in classes(source, case, count=count // 2, streams=2)]
    first_values = classes(source, case, count=1, streams=count // 16)
    assert_independent([*rows, *neighbours(first_values, (1,))])


def sphere_parts(values, _):
    """The angle within each pair of elements, and the last element."""
    angles = [np.arctan2(values[:, i], values[:, i + 1]) for i in range(0, values.shape[1] - 2, 2)]
    return [*angles, values[:, -1]]


def dirichlet_parts(values, _):
    """Each element's share of those up to it."""
    return list((values / np.cumsum(values, axis=1)).T[1:])


def normal_parts(values, parameters):
    factor = np.linalg.cholesky(np.reshape(parameters["cov"], (values.shape[1], -1)))
    return list(np.einsum("ij,kj", np.linalg.inv(factor), values))


PARTS = {"sphere": sphere_parts, "dirichlet": dirichlet_parts, "multivariate-normal": normal_parts}


@pytest.mark.parametrize("count", TIERS)
@pytest.mark.parametrize("case", [case for case in CHECKED if case.name in PARTS], ids=str)
def test_components(source, case, count):
    values = source.values(case.name, case.parameters, count=count, **case.address())
    parts = PARTS[case.name](values.astype(float), case.parameters)
    assert_independent(combinations(map(classes_of, parts), 2))


def test_one_repeated_value_in_a_hundred_fails(source):
    (series,) = classes(source, replace(SHARING[0], dtype="f32"), count=2**19)
    series[1::100] = series[::100]
    with pytest.raises(AssertionError):
        assert_independent(neighbours([series], (1, 2, 4, 5)))
