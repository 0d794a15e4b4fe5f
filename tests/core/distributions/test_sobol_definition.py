"""The engine sobol gives SciPy's points, and scrambles and inverts them as docs/streams.md says."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from scipy.stats import qmc

from core.statistical.calls import Call, values
from support.catalogue import sobol_entries
from support.joint import brownian_bridge
from support.philox import philox_rounds

MAX_DIMS, DIGITS = 21201, 52
FAR = [12345, 2**31 - 2, 2**32 - 2, 2**33 + 7, 2**51 - 2, 0xAAAAAAAAAAAAA, 2**52 - 4]


def points(name="uniform", dtype="f64", *, parameters, **fields):
    return values(Call(name, parameters, dtype, "sobol", **fields))


@functools.cache
def scipy_sobol():
    return qmc.Sobol(MAX_DIMS, scramble=False, bits=DIGITS)


def plain_digits(dims, first, count):
    """From SciPy's direction numbers, since it can reach a far point only by stepping there."""
    index = np.arange(first, first + count, dtype=np.uint64)[:, None]
    digits = np.zeros((count, dims), np.uint64)
    for bit, direction in enumerate(scipy_sobol()._sv[:dims].T):
        digits ^= ((index ^ index >> 1) >> bit & 1) * direction
    return digits


def scrambled(digits, seed, stream):
    h, j = np.indices((27, digits.shape[1]), np.uint64)
    x = philox_rounds([h, 2**31 + j, stream % 2**32, stream >> 32], seed)
    r = np.stack([x[0] | x[1] << 32, x[2] | x[3] << 32], axis=1).reshape(54, -1) >> 12
    mixed = np.tile(r[0], (len(digits), 1))
    for c in range(DIGITS):
        mixed ^= (digits >> 51 - c & 1) * (2 ** (51 - c) + (r[c + 1] >> c + 1))
    return mixed


def uniform_of(digits):
    return (digits + 0.5) / 2**DIGITS


def test_unscrambled_points_are_scipys_in_every_dimension():
    expected = scipy_sobol().reset().random(256)
    served = points(parameters={"dims": MAX_DIMS, "scramble": 0}, count=256)[0]
    assert (served - expected == 2**-53).all()
    assert (uniform_of(plain_digits(MAX_DIMS, 0, 8)) == served[:8]).all()


def test_many_points_are_scipys():
    expected = qmc.Sobol(5, scramble=False).random_base2(18)
    served = points(parameters={"dims": 5, "scramble": 0}, count=2**18)[0]
    assert (served - expected == 2**-53).all()


def test_every_direction_number_is_scipys():
    """The Gray code of 2^(b+1) - 1 has bit b alone."""
    for bit, direction in enumerate(scipy_sobol()._sv.T):
        point = points(parameters={"dims": MAX_DIMS, "scramble": 0}, offset=2**bit * 2 - 1, count=1)
        assert (point.ravel() == uniform_of(direction)).all(), bit


@pytest.mark.parametrize("first", [0, *FAR])
def test_any_point_in_every_dimension(first):
    seed, stream = 2**64 - 1 - first, 2**63 + 2**33 + first
    address = {"seed": seed, "stream": stream, "offset": first, "count": 4}
    digits = plain_digits(MAX_DIMS, first, 4)
    for scramble, expected in enumerate([digits, scrambled(digits, seed, stream)]):
        served = points(parameters={"dims": MAX_DIMS, "scramble": scramble}, **address)[0]
        assert (served == uniform_of(expected)).all()


@pytest.mark.parametrize("dims", [1, 2, 7, 64, 129])
def test_long_rows_of_several_streams(dims):
    ids, first, count = [9, 2**64 - 1, 9, 0], 2**32 - 1000, 2500
    served = points(parameters={"dims": dims}, seed=5, ids=ids, offset=first, count=count)
    digits = plain_digits(dims, first, count)
    assert (served == [uniform_of(scrambled(digits, 5, stream)) for stream in ids]).all()


def test_the_defaults_are_one_dimension_and_a_scramble():
    served = points(parameters={}, seed=0, count=9)[0]
    assert (served == uniform_of(scrambled(plain_digits(1, 0, 9), 0, 0))).all()


def two_sided(law):
    """Each tail keeps its digits."""
    return lambda u: np.where(u < 0.5, law.ppf(u), law.isf(1 - u))


PLACED = {"loc": -1.5, "scale": 2.0}
QUANTILES = {
    "uniform": ({"low": -3.0, "high": 5.5}, stats.uniform(-3, 8.5).ppf),
    "normal": ({"mean": -1.5, "stddev": 2.0}, two_sided(stats.norm(-1.5, 2))),
    "lognormal": ({"mean": 0.5, "stddev": 0.75}, two_sided(stats.lognorm(0.75, 0, np.exp(0.5)))),
    "exponential": ({"scale": 2.0}, two_sided(stats.expon(0, 2))),
    "cauchy": (PLACED, two_sided(stats.cauchy(**PLACED))),
    "laplace": (PLACED, two_sided(stats.laplace(**PLACED))),
    "logistic": (PLACED, two_sided(stats.logistic(**PLACED))),
    "gumbel": (PLACED, two_sided(stats.gumbel_r(**PLACED))),
    "weibull": ({"shape": 1.7, "scale": 2.0}, two_sided(stats.weibull_min(1.7, 0, 2))),
    "pareto": ({"shape": 3.0}, two_sided(stats.lomax(3))),
    "power": ({"shape": 2.5}, stats.powerlaw(2.5).ppf),
    "rayleigh": ({"scale": 2.0}, two_sided(stats.rayleigh(0, 2))),
    "triangular": ({"low": -1.0, "mode": 0.5, "high": 4.0}, stats.triang(0.3, -1, 5).ppf),
    "bernoulli": ({"p": 0.3}, stats.bernoulli(0.3).ppf),
    # SciPy's own is one too low at the greatest uniform, where it compares a rounded cdf.
    "geometric": ({"p": 0.2}, lambda u: np.ceil(stats.expon.ppf(u) / -np.log(0.8))),
}
# Unscrambled, these hold the least and the greatest uniform in dimension 0.
PLACES = [{"scramble": 1, "offset": 77}, {"scramble": 0, "offset": 0}]
PLACES += [{"scramble": 0, "offset": 0xAAAAAAAAAAAAA - 250}]


def call_at(place, name, parameters, dtype):
    given = parameters | {"scramble": place["scramble"]}
    return Call(name, given, dtype, "sobol", stream=3, offset=place["offset"], count=500)


def uniforms_at(place, dims):
    return values(call_at(place, "uniform", {"dims": dims}, "f64"))[0]


def test_those_places_hold_both_extremes():
    assert uniforms_at(PLACES[1], 1).min() == 2**-53 == 1 - uniforms_at(PLACES[2], 1).max()


def test_every_entry_has_its_quantile_here():
    assert set(sobol_entries()) == {*QUANTILES, "brownian-path"}


@pytest.mark.parametrize("place", PLACES, ids=str)
@pytest.mark.parametrize("name", QUANTILES)
def test_each_element_is_scipys_quantile_of_the_uniform(name, place):
    parameters, quantile = QUANTILES[name]
    wide, short = sobol_entries()[name].dtypes[:2]
    call = call_at(place, name, parameters | {"dims": 9}, wide)
    served, expected = values(call)[0], quantile(uniforms_at(place, 9))
    # What is added to a location has its absolute error.
    placed = {"loc", "mean", "low"} & set(parameters)
    np.testing.assert_allclose(served, expected, rtol=1e-13, atol=1e-14 * bool(placed))
    rounded = values(replace(call, dtype=short))[0]
    nearest = served.astype(rounded.dtype)
    if name == "uniform":
        nearest = np.where(nearest > served, np.nextafter(nearest, -np.inf), nearest)
    assert (rounded == nearest).all()


@pytest.mark.parametrize("place", PLACES, ids=str)
@pytest.mark.parametrize(
    "times", [[3.0], [0.0, 1.0, 1.0, 2.5], np.arange(1, 253) / 252, np.arange(1000.0)], ids=len
)
def test_a_path_is_the_bridge_of_its_coordinates(times, place):
    call = call_at(place, "brownian-path", {"times": times}, "f64")
    expected = brownian_bridge(times, special.ndtri(uniforms_at(place, len(times))))
    served = values(call)[0]
    assert (abs(served - expected) <= 1e-13 * np.sqrt(times)).all()
    assert values(replace(call, dtype="f32")).tobytes() == served.astype(np.float32).tobytes()
