"""Each distribution's law, and the cases that are tested against it.

A scalar distribution needs only an entry here: `define` gives its law, and `add` its cases. Give
ordinary parameters first, then both sides of each switch of algorithm and the ends of each range.
The other tests and the oracle take their parameters for a new distribution from this entry.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import stats

from . import laws
from .source import PORTABLE_ENGINES, VECTORS
from .views import View, views_of


@dataclass(frozen=True)
class Definition:
    law: Callable[..., laws.Law]  # takes the parameters by their names in the catalogue
    low: float  # the bounds that hold for all parameters
    high: float


DEFINITIONS: dict[str, Definition] = {}


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    dtype: str = ""
    engine: str = "philox"
    law: laws.Law | None = None  # the limit that holds, where SciPy cannot reach the parameters

    def __str__(self):
        def text(value):
            if np.ndim(value) == 0:
                return str(value)
            shown = ",".join(f"{x:g}" for x in value[:4])
            return shown if len(value) <= 4 else f"{shown}...x{len(value)}"

        settings = [f"{key}={text(value)}" for key, value in self.parameters.items()]
        return "-".join([self.name, *settings, self.dtype, self.engine])

    def views(self):
        if self.law:
            return [View("value", self.law)]
        if self.name == "zipf" and self.dtype != "i64":  # the one law that its dtype cuts
            return [View("value", laws.zipf(**self.parameters, last=2.0**31 - 1))]
        if self.name in DEFINITIONS:
            return [View("value", DEFINITIONS[self.name].law(**self.parameters))]
        return views_of(self.name, self.parameters, self.dtype)

    def dims(self) -> Any:
        if self.name not in VECTORS:
            return 1
        arrays = [x for x in self.parameters.values() if np.ndim(x)]
        return self.parameters.get("dims") or self.parameters.get("k") or len(arrays[0])

    def address(self):
        """Each case has a stream of its own, which its name alone decides."""
        stream = zlib.crc32(str(self).encode())
        fields = {"dtype": self.dtype, "engine": self.engine, "seed": 1, "stream": stream}
        return fields | {"epochs": True} if self.name == "permutation" else fields


REAL, F64, F32 = ("f64", "f32"), ("f64",), ("f32",)
COUNT, I64, I32 = ("i64", "i32"), ("i64",), ("i32",)
CASES: list[Case] = []


def define(name, law, low=-np.inf, high=np.inf):
    DEFINITIONS[name] = Definition(law, low, high)


def add(name, keys, dtypes, *rows, law=None):
    """Adds a case for each row of values and each dtype. A lone value stands for its row."""
    for row in rows:
        parameters = dict(zip(keys.split(), row if isinstance(row, tuple) else (row,)))
        CASES.extend(Case(name, parameters, dtype, law=law) for dtype in dtypes)


def below(x):
    return float(np.nextafter(x, 0))


def above(x):
    return float(np.nextafter(x, np.inf))


def add_placed(name, keys, max_scale=1e306, max_f32_scale=1e36):
    add(name, keys, REAL, (-1.5, 2.0))
    add(name, keys, F64, (1e307, max_scale), (0.0, 1e-300))
    add(name, keys, F32, (-1e38, max_f32_scale), (0.0, 1e-35))


def add_scaled(name):
    add(name, "scale", REAL, 2.0)
    add(name, "scale", F64, 1e306, 1e-300)
    add(name, "scale", F32, 1e36, 1e-35)


add("bits", "", ("u32", "u64"), ())

define("uniform", laws.uniform)
add("uniform", "low high closed", REAL, (0.0, 1.0, 0), (-3.0, 5.5, 1))
add("uniform", "low high", F64, (-1e307, 1e307), (0.0, 1e-300))
add("uniform", "low high", F32, (-1e38, 1e38), (0.0, 1e-35))

define("normal", lambda mean=0.0, stddev=1.0, method=None: laws.of(stats.norm(mean, stddev)))
for method in "box-muller", "polar", "inverse":
    add("normal", "mean stddev method", REAL, (-1.5, 2.0, method))
    add("normal", "mean stddev method", F64, (1e307, 1e306, method), (0.0, 1e-300, method))
    add("normal", "mean stddev method", F32, (-1e38, 1e36, method), (0.0, 1e-35, method))

define("lognormal", laws.lognormal, low=0)
add("lognormal", "mean stddev", REAL, (0.5, 0.75))
add("lognormal", "mean stddev", F64, (0.0, 81.0), (707.0, 0.1), (-707.0, 0.1))
add("lognormal", "mean stddev", F32, (0.0, 12.8), (86.0, 0.1), (-86.0, 0.1))

define("exponential", lambda scale=1.0: laws.of(stats.expon(0, scale)), low=0)
add_scaled("exponential")

define("rayleigh", lambda scale=1.0: laws.of(stats.rayleigh(0, scale)), low=0)
add_scaled("rayleigh")

define("cauchy", laws.placed(stats.cauchy))
add_placed("cauchy", "loc scale", 1e291, 1e22)

define("laplace", laws.placed(stats.laplace))
add_placed("laplace", "loc scale")

define("logistic", laws.placed(stats.logistic))
add_placed("logistic", "loc scale")

define("gumbel", laws.placed(stats.gumbel_r))
add_placed("gumbel", "loc scale")

define("gamma", laws.gamma, low=0)
add("gamma", "shape scale", REAL, (2.5, 2.0), 1.0, below(1), above(1), 0.3, 0.001, 1e4)
add("gamma", "shape scale", F64, 2.0**40, 2.0**40 + 1, 1e300, 1e-300, (0.003, 1e306))
add("gamma", "shape scale", F32, 1e36, (0.02, 1e36))

define("log-gamma", laws.log_gamma)
add("log-gamma", "shape", REAL, 2.5, 1.0, below(1), above(1), 1e-6, 1e300)
add("log-gamma", "shape", F64, 2.0**40, 2.0**40 + 1, 1e-300)
add("log-gamma", "shape", F32, 1e-36)

define("chi-square", lambda df: laws.gamma(df / 2, 2), low=0)
add("chi-square", "df", REAL, 3.0, 2.0, below(2), above(2), 0.01)
add("chi-square", "df", F64, 2.0**41, 2.0**41 + 2, 1e-300, 1e300)
add("chi-square", "df", F32, 1e36)

define("beta", laws.beta, low=0, high=1)
add("beta", "a b", REAL, (2.0, 5.0), (1.0, 1.0), (below(1), 1.0), (0.5, 0.5), (0.001, 0.001))
add("beta", "a b", REAL, (1e-300, 3e-300), (1e300, 1e300))
add("beta", "a b", F64, (30.0, 0.2), (2.0, 1e300), (1e13, 1e11))

define("f", laws.fisher, low=0)
add("f", "dfnum dfden", REAL, (5.0, 9.0), (2.0, 2.0), (below(2), 2.0), (1e300, 1e300))
add("f", "dfnum dfden", F64, (0.01, 0.11), (3.0, 1e300), (1e300, 0.11))
add("f", "dfnum dfden", F64, (1e-100, 4.0), law=laws.point(0.0))
add("f", "dfnum dfden", F32, (0.1, 0.85), (1e300, 0.85))

define("noncentral-chi-square", laws.noncentral_chi_square, low=0)
add("noncentral-chi-square", "df nonc", REAL, (5.0, 2.5), (0.5, 3.0), (1e-3, 4.0))
add("noncentral-chi-square", "df nonc", F64, (3.0, 1.0), (below(3), 1.0), (3.0, 0.0), (1.0, 0.0))
add("noncentral-chi-square", "df nonc", F64, (2.0, 1e-4), (1e-300, 1.0), (0.2, 1e4), (0.5, 1e20))
add("noncentral-chi-square", "df nonc", F64, (4.0, 1e20), (1e13, 1e13), (1e300, 1e300))
add("noncentral-chi-square", "df nonc", F32, (1e36, 1e36))

define("noncentral-f", laws.noncentral_f, low=0)
NONCENTRAL_F = "dfnum dfden nonc"
add("noncentral-f", NONCENTRAL_F, REAL, (5.0, 19.0, 2.5), (1.0, 12.0, 4.0))
add("noncentral-f", NONCENTRAL_F, F64, (3.0, 2.0, 1.0), (below(3), 2.0, 1.0), (3.0, below(2), 1.0))
add("noncentral-f", NONCENTRAL_F, F64, (4.0, 6.0, 0.0), (1e-3, 0.11, 0.0), (1e-3, 0.11, 2.0))
add("noncentral-f", NONCENTRAL_F, F64, (1e-100, 4.0, 1.0), (0.5, 1e300, 3.0), (1.0, 0.11, 4e15))
add("noncentral-f", NONCENTRAL_F, F64, (1e300, 0.11, 1e300), (1e10, 5.0, 1e300))
add("noncentral-f", NONCENTRAL_F, F32, (0.1, 0.85, 0.09), (3.0, 2.0, 3e22))

define("student-t", laws.student)
add("student-t", "df", REAL, 4.0, 1.0, 1e280)
add("student-t", "df", F64, 0.06)
add("student-t", "df", F32, 0.42)

define("weibull", lambda shape, scale=1.0: laws.of(stats.weibull_min(shape, 0, scale)), low=0)
add("weibull", "shape scale", REAL, (1.7, 2.0), 1e6)
add("weibull", "shape scale", F64, 0.006, (1.0, 1e306))
add("weibull", "shape scale", F32, 0.042, (1.0, 1e36))
add("weibull", "shape", REAL, 1e300, law=laws.point(1.0))

define("pareto", lambda shape: laws.of(stats.lomax(shape)), low=0)
add("pareto", "shape", REAL, 3.0)
add("pareto", "shape", F64, 0.06, 1e280)
add("pareto", "shape", F32, 0.42, 1e20)

define("power", lambda shape: laws.of(stats.powerlaw(shape)), low=0, high=1)
add("power", "shape", REAL, 2.5, 1.0, 0.001, 1e6)
add("power", "shape", REAL, 1e-300, law=laws.point(0.0))
add("power", "shape", REAL, 1e300, law=laws.point(1.0))

define("triangular", laws.triangular)
add("triangular", "low mode high", REAL, (-1.0, 0.5, 4.0), (0.0, 0.0, 1.0), (-1.0, 0.0, 0.0))
add("triangular", "low mode high", F64, (-1e307, 0.0, 1e307))
add("triangular", "low mode high", F32, (-1e38, 0.0, 1e38))

define("wald", lambda mean, scale: laws.of(stats.invgauss(mean / scale, 0, scale)), low=0)
add("wald", "mean scale", REAL, (1.5, 3.0), (1.0, 1e-6), (1.0, 1e6))
add("wald", "mean scale", F64, (1e75, 1e75), (1e-75, 1e-75))
add("wald", "mean scale", F32, (1e22, 1e22), (1e-30, 1e-30))
add("wald", "mean scale", F64, (1e75, 1e-75), law=laws.of(stats.levy(0, 1e-75)))
add("wald", "mean scale", F32, (1e22, 1e-30), law=laws.of(stats.levy(0, 1e-30)))
add("wald", "mean scale", F64, (1e-75, 1e75), law=laws.point(1e-75))

define("von-mises", laws.von_mises, low=-np.pi, high=np.pi)
add("von-mises", "mu kappa", REAL, (1.0, 2.0), (3.0, 0.5), (1e15, 30.0), (0.0, 1e-9), (0.0, 1e12))
add("von-mises", "mu kappa", REAL, (0.0, 0.0), law=laws.uniform(-np.pi, np.pi))
add("von-mises", "mu kappa", F64, (0.0, 1e150))
add("von-mises", "mu kappa", F32, (0.0, 1e60))

define("truncated-normal", laws.truncated_normal)
BOUNDS = "low high mean stddev"
add("truncated-normal", BOUNDS, REAL, (-1.0, 6.0, 1.0, 2.0), (-np.inf, np.inf), (5.5, 1e6))
add("truncated-normal", BOUNDS, REAL, (-0.5, 3.0), (-0.501, 3.0), (-1.0, 1.0), (-1.0, 1.001))
add("truncated-normal", BOUNDS, REAL, (-np.inf, -40.0), (0.1, 0.3))
add("truncated-normal", BOUNDS, F64, (1e4, np.inf), (-1e307, 1e307, 1e307, 1e306))
add("truncated-normal", BOUNDS, F32, (-1e38, 1e38, 1e38, 1e36))
add("truncated-normal", BOUNDS, F64, (0.0, np.inf, -1e100), law=laws.of(stats.expon(0, 1e-100)))
add("truncated-normal", BOUNDS, F64, (0.0, 1e-100), law=laws.uniform(0, 1e-100))

add("integers", "low high", ("i64", "i32", "u32", "u64"), (3, 103))
add("integers", "low high", I32, (-(2**31), 2**31), (-7, -6))
add("integers", "low high", ("u32",), (0, 2**32), (0, 3_000_000_000))
add("integers", "low high", I64, (-5, 2**32 - 5), (-5, 2**32 - 4), (-(2**63), 2**63 - 1))
add("integers", "low high", I64, (-(2**63), 2**63))
add("integers", "low high", ("u64",), (0, 2**63 + 1), (7, 3 * 2**62), (0, 2**64 - 1))
add("integers", "low high", ("u64",), (0, 5 * 2**61), (0, 7 * 2**61), (0, 3 * 2**61))

define("bernoulli", lambda p: laws.of(stats.bernoulli(p)), low=0, high=1)
add("bernoulli", "p", COUNT, 0.3, 0.0, 1.0)
add("bernoulli", "p", I64, 0.5, 0.5000001, 1e-5, 1 - 1e-5, 1e-15)

define("geometric", lambda p: laws.of(stats.geom(p)), low=1)
add("geometric", "p", COUNT, 0.2, 2.1e-8)
add("geometric", "p", I64, 1e-12, 1 - 1e-5)
add("geometric", "p", COUNT, 1.0, law=laws.point(1.0))

define("poisson", laws.poisson, low=0)
# Inversion changes length near a mean of 0.5, and the hat takes over at 15.
add("poisson", "lambda", COUNT, 100.0, 0.0, 0.4, 0.6, below(15), 15.0, 2.14e9)
add("poisson", "lambda", I64, 1e-5, 4.0, 15.5, 1523.0, 1e6, 1e12, 1e15)

define("binomial", laws.binomial, low=0)
add("binomial", "n p", COUNT, (100, 0.3), (0, 0.5), (16, 0.4), (17, 0.4), (29, 0.5), (30, 0.5))
add("binomial", "n p", COUNT, (2**31 - 1, 0.999), (7, 1.0), (7, 0.0), (10**15, 2e-6))
add("binomial", "n p", I64, (1000, 0.0149), (1000, 0.015), (1000, 0.985), (1000, 0.9851))
add("binomial", "n p", I64, (1, 1e-5), (100, 0.5000001), (10**12, 0.3), (10**15, 0.5))
add("binomial", "n p", I64, (10**15, 1.4e-14), (10**15, 2e-14), (10**15, 1 - 2.0**-45))

define("negative-binomial", laws.negative_binomial, low=0)
add("negative-binomial", "n p", COUNT, (10.0, 0.3), (1.0, 0.5), (below(1), 0.5), (2.0, 0.99))
add("negative-binomial", "n p", COUNT, (20.9, 0.75), (21.0, 0.75), (3.0, 1e-7), (3.0, 1.0))
add("negative-binomial", "n p", COUNT, (2.0, 0.95))
add("negative-binomial", "n p", I64, (2.0, below(0.75)), (0.3, 0.75), (0.3, below(0.75)))
add("negative-binomial", "n p", I64, (1e-4, 1e-3), (1e-100, 0.5), (1.1, 1e-3), (1.8, 0.01))
add("negative-binomial", "n p", I64, (0.5, 1e-12), (1.0, 1e-12), (300.0, 1e-12))
add("negative-binomial", "n p", I64, (1e12, 0.00101), (1e15, 0.51), (1e15, 1 - 1e-14))

define("hypergeometric", laws.hypergeometric, low=0)
URN = "ngood nbad nsample"
add("hypergeometric", URN, COUNT, (150, 250, 100), (7, 9, 5), (20, 90, 25), (0, 0, 0))
add("hypergeometric", URN, I32, (10**15, 10**15, 2**31 - 1), (10**15, 10**15, 427 * 10**7))
# Each symmetry. Inversion changes length after a count of 12, and ends after 32 at a mean of 3.5.
add("hypergeometric", URN, I64, (250, 150, 100), (150, 250, 300), (250, 150, 300), (9, 7, 11))
add("hypergeometric", URN, I64, (12, 14, 13), (13, 13, 13), (32, 32, 32), (33, 33, 33))
add("hypergeometric", URN, I64, (33, 278, 33), (33, 279, 33), (0, 5, 3), (5, 0, 3), (5, 4, 9))
add("hypergeometric", URN, I64, (10**8, 10**15 - 10**8, 35 * 10**6), (10**8, 10**15, 35 * 10**6))
add("hypergeometric", URN, I64, (1, 10**5, 1), (10**15, 40, 10**15), (10**15, 10**15, 33))
add("hypergeometric", URN, I64, (10**12, 3 * 10**12, 10**11), (10**15, 10**15, 10**15))

define("zipf", laws.zipf, low=1)
add("zipf", "a", COUNT, 2.5, above(1), 1.01, 1e4)
add("zipf", "a", I64, 1.0000000000001, 1.2, 2.0, 12.0, 1e300)

define("log-series", laws.log_series, low=1)
add("log-series", "p", COUNT, 0.8, 0.0, 0.999999979)
add("log-series", "p", I64, 1e-300, 1e-4, 0.3, 0.999, 1 - 1e-13, below(1))

define("categorical", laws.categorical, low=0)
UNEVEN = np.cos(np.arange(2**20)) ** 8
add("categorical", "weights", COUNT, [1.0, 0.0, 3.0, 2.0, 0.5], [2.0], UNEVEN)
add("categorical", "weights", I64, [1e308, 1e308, 1e303], [5e-324, 0.0, 1e-323], UNEVEN[:257])

add("sphere", "dims", REAL, 3, 1, 2, 4, 7, 65536)

add("dirichlet", "alpha", REAL, [2.0, 3.5, 1.0], [below(1), 1.0], [1.0, 1.0, 1.0])
add("dirichlet", "alpha", REAL, [1e-300, 3e-300], [1e15, 1e15], [0.5, 0.0, 2.0], [3.0])
add("dirichlet", "alpha", REAL, [0.001, 0.002, 0.001])
add("dirichlet", "alpha", F64, [0.5, 1e15], np.full(65536, 0.7), np.linspace(1, 9, 33))

COVARIANCE = [4.0, 1.2, -0.5, 1.2, 1.0, 0.1, -0.5, 0.1, 0.25]
RANK_TWO = np.array([[1.0, 2.0], [2.0, 4.0], [0.5, -1.0], [3.0, 0.1]])
LONG = 0.9 ** abs(np.subtract.outer(np.arange(1024), np.arange(1024)))
MOMENTS = "mean cov"
add("multivariate-normal", MOMENTS, REAL, ([1.0, -2.0, 0.0], COVARIANCE), ([3.0], [4.0]))
add("multivariate-normal", MOMENTS, REAL, (np.zeros(4), (RANK_TWO @ RANK_TWO.T).ravel()))
add("multivariate-normal", MOMENTS, F64, (np.zeros(1024), LONG.ravel()))
add("multivariate-normal", MOMENTS, F64, ([1e154, 0.0], [1e308, -5e3, -5e3, 1e-300]))
add("multivariate-normal", MOMENTS, F32, ([1e36, 0.0], [1e70, 5e4, 5e4, 1e-60]))

# These test only its places one at a time. test_shuffles.py has the rest.
add("permutation", "n", ("i64", "i32", "u32", "u64"), 2**31 - 5, 7, 64, 65)
add("permutation", "n inverse", I64, (1, 0), (52, 1), (1000, 1), (2**62 + 1, 1), (2**63, 0))
add("permutation", "n inverse", ("u32",), (2**32, 0), (2**31 + 1, 1))

WEIGHTS = [1.0, 0.0, 3.0, 2.0, 0.5]
add("multinomial", "n weights", COUNT, (100, [1.0, 4.0, 3.0, 2.0, 0.5]), (0, [1.0, 2.0]))
add("multinomial", "n weights", COUNT, (100, WEIGHTS), (9, [3.0]))
add("multinomial", "n weights", COUNT, (2**31 - 1, [1.0, 1e-9, 1.0]), (1, WEIGHTS))
add("multinomial", "n weights", I64, (29, [1.0, 1.0]), (30, [1.0, 1.0]), (1000, [985.0, 15.0]))
add("multinomial", "n weights", I64, (10**15, [1e308, 1e308, 1e294]), (50, [5e-324, 0.0, 1e-323]))
add("multinomial", "n weights", I64, (10**15, [1.0, 1e-300, 1e-14]), (500, UNEVEN[:33]))
add("multinomial", "n weights", I64, (10**15, [1.0, 1.51e-14]), (10**12, [3.0, 7.0]))
add("multinomial", "n weights", I64, (10**7, UNEVEN[:65536]))

HANDFUL = "multivariate-hypergeometric", "colors nsample"
add(*HANDFUL, COUNT, ([60.0, 20.0, 80.0, 45.0, 9.0], 70), ([5.0], 3), ([7.0, 9.0], 16))
add(*HANDFUL, COUNT, ([4.0, 2.0], 0), ([3e9, 1.0, 2e9], 2**31 - 1), ([0.0, 0.0], 0))
add(
    *HANDFUL,
    I64,
    ([9.0, 0.0, 3.0, 4.0], 15),
    ([500.0, 400.0, 700.0], 800),
    ([1e9, 20.0], 5 * 10**8),
)
add(*HANDFUL, I64, ([4e11, 3.0, 5e11, 1e11 - 3], 6 * 10**11), (np.ceil(99 * UNEVEN[:33]), 500))
add(*HANDFUL, I64, (np.floor(999 * UNEVEN[:65536]), 10**7))

add("weighted-sample", "weights k", COUNT, ([*WEIGHTS, 4.0, 1.5], 3), ([2.0], 1), (WEIGHTS, 4))
add("weighted-sample", "weights k", I64, ([1e308, 1e308, 1e303], 2), ([5e-324, 0.0, 1e-323], 2))
add("weighted-sample", "weights k", I64, ([1.0, 1e-300, 2.0], 3), (UNEVEN[:257], 257))
add("weighted-sample", "weights k", I64, (UNEVEN, 2), (UNEVEN[:3000], 1000))

add("brownian-path", "times", REAL, [0.5, 1.0, 2.5, 2.75, 4.0], [3.0], [0.0], [1e-60, 1e-30, 1.0])
add("brownian-path", "times", REAL, [0.0, 0.0, 1.0, 1.0, 1.0, 4.0, 4.0], np.arange(1, 253) / 252)
add("brownian-path", "times", F64, [1e-300, 1.0, 1e300], np.arange(65536.0))
add("brownian-path", "times", F32, [1e69, 1e70])


def first_of_each(cases):
    chosen = {}
    for case in cases:
        chosen.setdefault((case.name, case.parameters.get("method"), case.dtype), case)
    return list(chosen.values())


ORDINARY = first_of_each(CASES)
ON_OTHER_ENGINES = [
    replace(case, engine=engine) for case in ORDINARY for engine in PORTABLE_ENGINES[1:]
]
