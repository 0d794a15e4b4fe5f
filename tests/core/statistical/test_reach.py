"""What the catalogue says of an entry's or engine's limits is so."""

import numpy as np
import pytest
from scipy import special

from support import ROOT, randc

COUNT = 2_000_000
SPREAD = "the spread is below 1e-13 of the values (f32: 1e-6)"
# What the reach says, its limits in f64 and f32, and the parameters and variance at a limit.
SPACINGS = {
    "gamma": ("shape is above 1e26 (f32: 1e12)", 1e26, 1e12, lambda x: ({"shape": x}, x)),
    "chi-square": ("df is above 1e26 (f32: 1e12)", 1e26, 1e12, lambda x: ({"df": x}, 2 * x)),
    "log-gamma": (
        "shape is above 1e22 (f32: 1e9)",
        *(1e22, 1e9, lambda x: ({"shape": x}, special.polygamma(1, x))),
    ),
    "f": ("above 1e26 (f32: 1e12)", 1e26, 1e12, lambda x: ({"dfnum": x, "dfden": 1e99}, 2 / x)),
    "beta": (
        "a (a + b) / b is above 1e26 (f32: 1e12)",
        *(1e26, 1e12, lambda x: ({"a": x / 10, "b": x / 90}, 0.81 / x)),
    ),
    "weibull": (
        "shape is above 1e13 (f32: 1e6)",
        *(1e13, 1e6, lambda x: ({"shape": x, "scale": 1.1}, (1.1 * np.pi / x) ** 2 / 6)),
    ),
    "power": ("shape is above 1e13 (f32: 1e6)", 1e13, 1e6, lambda x: ({"shape": x}, x**-2)),
    "noncentral-chi-square": (
        "df + nonc is above 1e26 (f32: 1e12)",
        *(1e26, 1e12, lambda x: ({"df": 1.0, "nonc": x}, 4 * x)),
    ),
    "noncentral-f": (
        "above 1e26 (f32: 1e12)",
        *(1e26, 1e12, lambda x: ({"dfnum": x / 2, "dfden": 1e99, "nonc": x / 2}, 12 / x)),
    ),
    "wald": ("above 1e26 (f32: 1e12)", 1e26, 1e12, lambda x: ({"mean": 1.0, "scale": x}, 1 / x)),
    "lognormal": ("below 1e-13 (f32: 1e-6)", 1e-13, 1e-6, lambda x: ({"stddev": x}, x**2)),
    "normal": (SPREAD, 1e-13, 1e-6, lambda x: ({"mean": 1.0, "stddev": x}, x**2)),
    "von-mises": (SPREAD, 1e-13, 1e-6, lambda x: ({"mu": 2.0, "kappa": (2 * x) ** -2}, 4 * x**2)),
}


def variance_of(source, name, parameters, dtype):
    values = source.values(name, parameters, dtype=dtype, count=COUNT).astype(float)
    return (values - values[0]).var()


@pytest.mark.repository
@pytest.mark.parametrize("name", SPACINGS)
def test_the_variance_holds_until_the_spacing_takes_over(source, catalogue, name):
    said, *limits, case_at = SPACINGS[name]
    assert said in next(entry.reach for entry in catalogue.distributions if entry.name == name)
    for dtype, limit in zip(("f64", "f32"), limits):
        parameters, variance = case_at(limit)
        assert variance_of(source, name, parameters, dtype) / variance == pytest.approx(1, abs=0.01)


def test_past_that_it_does_not(source):
    assert variance_of(source, "gamma", {"shape": 1e31}, "f64") / 1e31 > 1.2


def test_mrg32k3a_steps_with_its_seed_but_not_with_its_stream(source):
    def step_spread(key):
        first = [
            source.values("uniform", engine="mrg32k3a", dtype="f32", count=1, **{key: number})[0]
            for number in range(2, 200)
        ]
        steps = np.diff(first) % 1
        return np.median(abs(steps - np.median(steps)))

    assert step_spread("seed") < 0.1 < step_spread("stream")


@pytest.mark.parametrize("engine", ["xorwow", "mrg32k3a"])
def test_users_are_told_to_vary_the_stream(catalogue, engine):
    advice = "Vary the stream, not the seed."
    assert advice in next(each.summary for each in catalogue.engines if each.name == engine)
    assert " ".join(randc("list").stdout.split()).count(advice) == 2
    manual = (ROOT / "docs/streams.md").read_text()
    assert "With `xorwow` and `mrg32k3a`, vary the stream, not the seed." in manual
