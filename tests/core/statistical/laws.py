"""Exact laws from SciPy, for those entries of cases.py that need more than a line.

Where a shape is so large that SciPy's incomplete gamma and beta functions give up, an asymptotic
form takes over. Its error there is far below what 1e8 values can show.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats


@dataclass(frozen=True)
class Law:
    cdf: Callable[..., Any]
    low: float = -np.inf
    high: float = np.inf
    discrete: bool = False


def of(frozen):
    low, high = frozen.support()
    return Law(frozen.cdf, float(low), float(high), isinstance(frozen.dist, stats.rv_discrete))


def point(value):
    return Law(lambda x: np.asarray(x >= value, float), value, value)


def gamma_cdf(shape, x):
    x = np.maximum(x, 0)
    if shape < 1e6:
        return special.gammainc(shape, x)
    cube_root = np.expm1(np.log1p((x - shape) / shape) / 3)  # Wilson and Hilferty
    return special.ndtr((cube_root + 1 / (9 * shape)) * 3 * np.sqrt(shape))


def edgeworth(mean, deviation, skew):
    def cdf(x):
        z = np.clip((x - mean) / deviation, -50, 50)
        return special.ndtr(z) - skew / 6 * (z * z - 1) * stats.norm.pdf(z)

    return cdf


def count(frozen, mean, variance, third_cumulant):
    skew = third_cumulant / variance**1.5 if variance > 1e7 else 1
    if abs(skew) > 1e-4:
        return of(frozen)
    cdf = edgeworth(mean, variance**0.5, skew)
    return Law(lambda k: cdf(np.floor(k) + 0.5), 0, float(frozen.support()[1]), discrete=True)


def gamma(shape, scale=1.0):
    def cdf(x):
        logarithm = np.log(np.maximum(x, 0)) - np.log(scale)  # x / scale can underflow
        return np.where(
            logarithm < -600, log_gamma(shape).cdf(logarithm), gamma_cdf(shape, x / scale)
        )

    return Law(cdf, 0)


def log_gamma(shape):
    def cdf(x):
        first_term = np.exp(shape * x - special.gammaln(1 + shape))
        return np.where(x < -40, first_term, gamma_cdf(shape, np.exp(np.minimum(x, 709))))

    return Law(cdf)


def beta(a, b):
    if min(a, b) > 1e8:
        mean, rest = a / (a + b), b / (a + b)
        deviation = np.sqrt(mean * rest / (a + b))
        return Law(edgeworth(mean, deviation, 2 * (rest - mean) / (a + b) / deviation), 0, 1)
    if b > 1e20:
        return Law(gamma(a, 1 / b).cdf, 0, 1)
    if max(a, b) < 1e-20:
        return Law(lambda x: np.select([x <= 0, x < 1], [0, b / (a + b)], 1), 0, 1)
    return Law(lambda x: special.betainc(a, b, np.clip(x, 0, 1)), 0, 1)


def fisher(dfnum, dfden):
    if dfden > 1e20:
        return gamma(dfnum / 2, 2 / dfnum) if dfnum < 1e40 else point(1.0)
    if dfnum > 1e20:
        return Law(lambda x: 1 - gamma_cdf(dfden / 2, dfden / 2 / np.maximum(x, 1e-300)), 0)

    def cdf(x):
        odds = np.maximum(x, 0) * (dfnum / dfden)
        below = special.betainc(dfnum / 2, dfden / 2, odds / (1 + odds))
        return np.where(odds < 1, below, special.betaincc(dfden / 2, dfnum / 2, 1 / (1 + odds)))

    return Law(cdf, 0)


def student(df):
    if df > 1e20:
        return of(stats.norm())

    def cdf(x):
        # Beyond this, SciPy's x^2 overflows and the tail is a pure power.
        size = np.minimum(abs(x), 1e100)
        tail = special.stdtr(df, -size) * np.maximum(abs(x) / 1e100, 1) ** -df
        return np.where(x < 0, tail, 1 - tail)

    return Law(cdf)


def truncated_normal(mean=0.0, stddev=1.0, low=-np.inf, high=np.inf):
    frozen = stats.truncnorm((low - mean) / stddev, (high - mean) / stddev, mean, stddev)
    return Law(frozen.cdf, low, high)


def von_mises(kappa, mu=0.0):
    centre = np.arctan2(np.sin(mu), np.cos(mu))
    if kappa > 1e8:
        return Law(stats.norm(centre, kappa**-0.5).cdf, -np.pi, np.pi)

    def turns(x):
        return stats.vonmises.cdf(np.clip(x, -np.pi, np.pi) - centre, kappa)

    return Law(lambda x: turns(x) - turns(-np.pi), -np.pi, np.pi)


def lognormal(mean=0.0, stddev=1.0):
    return of(stats.lognorm(stddev, scale=np.exp(mean)))


def poisson(**parameters):
    mean = parameters["lambda"]
    return count(stats.poisson(mean), mean, mean, mean)


def binomial(n, p):
    variance = n * p * (1 - p)
    return count(stats.binom(n, p), n * p, variance, variance * (1 - 2 * p))


def negative_binomial(n, p):
    mean = n * (1 - p) / p
    return count(stats.nbinom(n, p), mean, mean / p, mean * (2 - p) / p**2)


def categorical(weights):
    totals = np.cumsum(np.concatenate([[0], weights]) / np.max(weights))
    last = len(weights) - 1

    def cdf(k):
        return totals[np.clip(k + 1, 0, last + 1).astype(int)] / totals[-1]

    return Law(cdf, 0, last, discrete=True)


def steps(span):
    """Of equally likely whole numbers from 0, which may be too many for a float to tell apart."""
    span = float(span)
    return Law(lambda k: np.clip((np.floor(k) + 1) / span, 0, 1), 0, span - 1, discrete=True)


def uniform(low=0.0, high=1.0, closed=0):
    return Law(stats.uniform(low, high - low).cdf, low, high)


def triangular(low, mode, high):
    return Law(stats.triang((mode - low) / (high - low), low, high - low).cdf, low, high)


def placed(family):
    return lambda loc=0.0, scale=1.0: of(family(loc, scale))
