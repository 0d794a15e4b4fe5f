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


def point(value, discrete=False):
    return Law(lambda x: np.asarray(x >= value, float), value, value, discrete)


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
        logarithm = np.log(np.maximum(x, 0)) + np.log(dfnum / dfden)  # the odds can underflow
        first_term = np.exp(dfnum / 2 * logarithm - special.betaln(dfnum / 2, dfden / 2))
        below = special.betainc(dfnum / 2, dfden / 2, odds / (1 + odds))
        below = np.where(logarithm < -600, first_term * 2 / dfnum, below)
        return np.where(odds < 1, below, special.betaincc(dfden / 2, dfnum / 2, 1 / (1 + odds)))

    return Law(cdf, 0)


def poisson_mixture(nonc, cdf_of):
    """SciPy's own noncentral laws lose the lower tail when the degrees of freedom are tiny."""
    counts = np.arange(int(nonc / 2 + 9 * (nonc / 2) ** 0.5 + 15) if nonc else 1)
    parts = list(zip(stats.poisson.pmf(counts, nonc / 2), map(cdf_of, counts)))
    return Law(lambda x: sum(weight * cdf(x) for weight, cdf in parts), 0)


def noncentral_chi_square(df, nonc):
    if df + nonc > 1e8:
        deviation = np.sqrt(2 * df + 4 * nonc)
        return Law(edgeworth(df + nonc, deviation, (4 + 2 * nonc / (df / 2 + nonc)) / deviation), 0)
    if df >= 0.1 and nonc:
        return of(stats.ncx2(df, nonc))
    return poisson_mixture(nonc, lambda j: gamma(df / 2 + j, 2).cdf)


def noncentral_f(dfnum, dfden, nonc):
    def scaled(law, factor):
        return lambda x: law.cdf(x / factor)

    if dfnum + nonc > 1e14:
        return Law(scaled(fisher(1e300, dfden), 1 + nonc / dfnum), 0)
    if dfden > 1e20:
        return Law(scaled(noncentral_chi_square(dfnum, nonc), 1 / dfnum), 0)
    if dfnum >= 1 and dfden >= 2 and nonc:
        return of(stats.ncf(dfnum, dfden, nonc))
    return poisson_mixture(nonc, lambda j: scaled(fisher(dfnum + 2 * j, dfden), 1 + 2 * j / dfnum))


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


def hypergeometric(ngood, nbad, nsample):
    """SciPy's takes time in proportion to the population."""
    total, low, high = ngood + nbad, max(nsample - nbad, 0), min(ngood, nsample)
    if low == high:
        return point(float(low), discrete=True)
    mean = ngood * nsample / total
    variance = ngood * nbad * nsample * (total - nsample) / (total**2 * (total - 1))
    if variance > 1e7:
        skew = (nbad - ngood) * (total - 2 * nsample) / (total * (total - 2) * variance**0.5)
        cdf = edgeworth(mean, variance**0.5, skew)
        return Law(lambda k: cdf(np.floor(k) + 0.5), low, high, discrete=True)
    reach = int(12 * variance**0.5) + 40
    k = np.arange(max(low, int(mean) - reach), min(high, int(mean) + reach), dtype=float)
    ratios = (ngood - k) * (nsample - k) / ((k + 1) * (nbad - nsample + k + 1))
    logs = np.cumsum([0, *np.log(ratios)])
    table = categorical(np.exp(logs - logs.max()))
    return Law(lambda x: table.cdf(np.floor(x) - k[0]), low, high, discrete=True)


def series(term, integral, last):
    """Of counts from 1. Past the first 10,000, the midpoint rule errs by under 1e-9."""
    tails = np.cumsum([0, *term(np.arange(10_000.0, 0, -1))])[::-1]

    def beyond(k):
        k = np.clip(np.floor(k), 0, last)
        far = integral(np.maximum(k, 10_000) + 0.5, last + 0.5)
        return tails[np.minimum(k, 10_000).astype(int)] + far

    return Law(lambda k: 1 - beyond(k) / beyond(0), 1, last, discrete=True)


def zipf(a, last=2.0**63):
    def integral(start, end):
        return start ** (1 - a) * np.expm1((1 - a) * np.log(end / start)) / (1 - a)

    return series(lambda k: k**-a, integral, last)


def log_series(p):
    def integral(start, end):
        return special.exp1(-np.log(p) * start) - special.exp1(-np.log(p) * end)

    return series(lambda k: p**k / k, integral, 2.0**63) if p else point(1.0, discrete=True)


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
