"""The Asian-option example, against a closed form and NumPy's own paths."""

import re
import sys

import numpy as np
import pytest
from scipy import stats

from support import ROOT, run

SPOT, STRIKE, RATE, VOLATILITY, DATES = 100, 100, 0.05, 0.2, 64
TIMES = np.arange(1, DATES + 1) / DATES
DRIFT = np.log(SPOT) + (RATE - VOLATILITY**2 / 2) * TIMES


def geometric_price():
    """The log of the geometric mean is normal."""
    mean, sd = DRIFT.mean(), VOLATILITY * np.sqrt(np.minimum.outer(TIMES, TIMES).mean())
    d = (mean - np.log(STRIKE)) / sd
    in_the_money = np.exp(mean + sd**2 / 2) * stats.norm.cdf(d + sd) - STRIKE * stats.norm.cdf(d)
    return np.exp(-RATE) * in_the_money


def arithmetic_price(paths=100_000):
    """With its standard error. The geometric call is the control variate."""
    steps = np.random.default_rng(1).normal(0, VOLATILITY / np.sqrt(DATES), (paths, DATES))
    logs = DRIFT + steps.cumsum(1)
    means = np.exp(logs).mean(1), np.exp(logs.mean(1))
    gaps = np.exp(-RATE) * (np.maximum(means[0], STRIKE) - np.maximum(means[1], STRIKE))
    return geometric_price() + gaps.mean(), stats.sem(gaps)


@pytest.fixture(scope="module")
def report():
    example = ROOT / "client/python/examples/asian_option.py"
    return run(sys.executable, example, "--power", 13, env={"RANDD_SERVER": "local"}).stdout


def test_both_engines_give_the_right_prices(report):
    expected = {"geometric": (geometric_price(), 0), "arithmetic": arithmetic_price()}
    prices = re.findall(r"(\w+) call (\S+) \+- (\S+)", report)
    assert len(prices) == 4
    for kind, price, error in prices:
        right, its_error = expected[kind]
        assert abs(float(price) - right) < 5 * np.hypot(float(error), its_error)


def test_sobols_error_is_smaller_and_falls_faster(report):
    slopes = dict(re.findall(r"(\w+): the error goes as paths\^(\S+)", report))
    assert float(slopes["philox"]) == pytest.approx(-0.5, abs=0.2)
    assert float(slopes["sobol"]) < -0.6
    philox, sobol = map(float, re.search(r"8192 +(\S+) +(\S+)", report).groups())
    assert sobol < philox / 20
