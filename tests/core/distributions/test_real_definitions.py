"""The real distributions equal docs/streams.md, written out again here with NumPy and SciPy."""

import numpy as np
import pytest
from scipy import special, stats

DRAWS = 4000
ADDRESS = {"seed": 20111115, "stream": 3, "origin": 5}
TYPES = {"f32": np.float32, "f64": np.float64}


def spill(draw, component, attempt):
    a, b, c, d = draw
    low, high = component, 0x72640000 + attempt
    for _ in range(10):
        p, q = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = q >> 32 ^ b ^ low, q & 0xFFFFFFFF, p >> 32 ^ d ^ high, p & 0xFFFFFFFF
        low, high = (low + 0x9E3779B9) % 2**32, (high + 0xBB67AE85) % 2**32
    return [a, b, c, d]


class Attempt:
    """The words of one attempt at many draws, and the page's names for what they give."""

    def __init__(self, draw, number):
        self.x = list(draw) if number == 0 else spill(draw, 0, number)
        if len(draw) == 4:
            self.x += [word for n in (1, 2, 3) for word in spill(draw, n, number)]

    def C(self, i):
        return ((self.x[i] ^ self.x[i + 1] << 21) + 0.5) / 2**53

    def U(self, i):
        return (self.x[i] ^ self.x[i + 1] << 21 | 1) / 2**53

    def c(self, i):
        return (self.x[i].astype(np.float32) / 2**32 + 2**-33).astype(float)

    def u(self, i):
        return (self.x[i] + 0.5) / 2**32


def N(r, t):
    return np.sqrt(-2 * np.log(r)) * np.array([np.sin(2 * np.pi * t), np.cos(2 * np.pi * t)])


def polar(p, mean, stddev):
    s = (p**2).sum(axis=0)
    return mean + stddev * p * np.sqrt(-2 * np.log(s) / s), s < 1


def polar_f32(x, mean, stddev, method):
    y = (np.array(x.x[:4]).astype(np.int32) + 0.5) / 2**31
    return polar(np.where((y[:2] ** 2).sum(axis=0) < 1, y[:2], y[2:]), mean, stddev)


def polar_f64(x, mean, stddev, method):
    return polar(2 * np.array([x.U(0), x.U(2)]) - 1, mean, stddev)


def log_gammas(x, *shapes, boosts=(4, 6)):
    s = np.array(shapes)[:, None]
    d = s - 1 / 3 + (s < 1)
    z = N(x.U(0), x.u(2))[: len(s)]
    v = (1 + z / np.sqrt(9 * d)) ** 3
    h = z**2 / 2 + d * (1 - v + np.log(v))  # as Marsaglia and Tsang write it
    boost = np.log([x.U(i) for i in boosts]) / s * (s < 1)
    return np.log(d * v) + boost, (v > 0).all(axis=0) & (np.log(x.u(3)) < h.sum(axis=0))


def log_gamma(x, shape):
    if shape == 1:
        return np.log(-np.log([x.U(0), x.U(2)])), True
    return log_gammas(x, shape, shape)


def gamma(x, shape, scale):
    logs, passed = log_gamma(x, shape)
    return np.exp(logs + np.log(scale)), passed


def chi_square(x, df):
    return gamma(x, df / 2, 2)


def beta(x, a, b):
    logs, passed = log_gammas(x, a, b)
    return special.expit(logs[0] - logs[1]), passed


def f(x, dfnum, dfden):
    logs, passed = log_gammas(x, dfnum / 2, dfden / 2)
    return np.exp(logs[0] - logs[1]) * dfden / dfnum, passed


def noncentral_part(x, nonc):
    z, r = N(x.U(4), x.U(6)), nonc + 2 * np.log(1 - x.U(8))
    return np.where(r > 0, (z[0] + np.sqrt(r)) ** 2 + z[1] ** 2, 0)


def noncentral_chi_square(x, df, nonc):
    plain = df >= 3
    logs, passed = log_gammas(x, (df - plain) / 2, boosts=[10])
    part = (N(x.U(0), x.u(2))[1] + np.sqrt(nonc)) ** 2 if plain else noncentral_part(x, nonc)
    return 2 * np.exp(logs[0]) + part, passed


def noncentral_f(x, dfnum, dfden, nonc):
    plain = dfnum >= 3 and dfden >= 2
    logs, passed = log_gammas(x, (dfnum - plain) / 2, dfden / 2, boosts=[10, 12])
    part = (N(x.U(4), x.U(6))[0] + np.sqrt(nonc)) ** 2 if plain else noncentral_part(x, nonc)
    above = np.logaddexp(np.log(2) + logs[0], np.log(part))
    return np.exp(above - logs[1] + np.log(dfden / 2 / dfnum)), passed


def student_t(x, df):
    return np.sqrt(df * ((1 - x.U(0)) ** (-2 / df) - 1)) * np.sin(2 * np.pi * x.U(2))


def wald(x, mean, scale):
    y = mean * N(x.C(0), x.U(2)) ** 2 / (2 * scale)
    r = 1 + y + np.sqrt(y * (y + 2))
    return np.where(np.array([x.U(4), x.U(6)]) * (1 + r) < 1, mean * r, mean / r)


def von_mises(x, mu, kappa):
    m = 0.5 + np.sqrt(0.25 + kappa**2) - kappa
    t = 2 * np.arctan(np.sqrt(m / (m + 2 * kappa)) * np.tan(np.pi * (x.U(0) - 0.5)))
    v = m + kappa * (1 - np.cos(t))
    return np.angle(np.exp(1j * mu) * np.exp(1j * t)), x.U(2) < v * np.exp(1 - v)


def truncated_normal(x, mean, stddev, low, high):
    a, b = (low - mean) / stddev, (high - mean) / stddev
    s, width = max(a, -b), b - a
    if s < -0.5 and width > 2:
        z = N(x.C(0), x.U(2))
        inside = (a <= z) & (z <= b)
        return mean + stddev * np.where(inside[0], *z), inside.any(axis=0)
    r = (s + np.sqrt(s**2 + 4)) / 2
    e = -np.log(1 - x.U(0) * (1 - np.exp(-r * width))) / r
    passed = 2 * np.log(x.U(2)) < max(1 / r - width, 0) ** 2 - (e - 1 / r) ** 2
    return low + stddev * e if s == a else high - stddev * e, passed


def inverse(law):
    return lambda x, **_: law.ppf(x.U(0))


PLACED = {"loc": -1.0, "scale": 2.5}
NORMAL = {"mean": 0.5, "stddev": 2.0}
POLAR, INVERSE = {**NORMAL, "method": "polar"}, {**NORMAL, "method": "inverse"}
SPAN = {"low": -1.0, "high": 3.0}

# Name, parameters, w, and a function that gives the values, or the values and whether they pass.
OWN_F32 = [
    ("uniform", SPAN, 1, lambda x, **_: 4 * x.c(0) - 1),
    ("normal", NORMAL, 2, lambda x, **_: 0.5 + 2 * N(x.c(0), x.u(1))),
    ("normal", POLAR, 4, polar_f32),
    ("normal", INVERSE, 1, lambda x, **_: stats.norm(0.5, 2).ppf(x.u(0))),
    ("lognormal", NORMAL, 2, lambda x, **_: np.exp(0.5 + 2 * N(x.c(0), x.u(1)))),
    ("exponential", {"scale": 3.0}, 1, lambda x, **_: stats.expon(0, 3).ppf(x.u(0))),
]
OWN_F64 = [
    ("uniform", SPAN, 2, lambda x, **_: 4 * x.C(0) - 1),
    ("normal", NORMAL, 4, lambda x, **_: 0.5 + 2 * N(x.C(0), x.U(2))),
    ("normal", POLAR, 4, polar_f64),
    ("normal", INVERSE, 2, inverse(stats.norm(0.5, 2))),
    ("lognormal", NORMAL, 4, lambda x, **_: np.exp(0.5 + 2 * N(x.C(0), x.U(2)))),
    ("exponential", {"scale": 3.0}, 2, inverse(stats.expon(0, 3))),
]
ROUNDED = [
    ("cauchy", PLACED, 2, inverse(stats.cauchy(**PLACED))),
    ("laplace", PLACED, 2, inverse(stats.laplace(**PLACED))),
    ("logistic", PLACED, 2, inverse(stats.logistic(**PLACED))),
    ("gumbel", PLACED, 2, inverse(stats.gumbel_r(**PLACED))),
    ("weibull", {"shape": 0.7, "scale": 3.0}, 2, inverse(stats.weibull_min(0.7, 0, 3))),
    ("pareto", {"shape": 1.5}, 2, inverse(stats.lomax(1.5))),
    ("rayleigh", {"scale": 3.0}, 2, inverse(stats.rayleigh(0, 3))),
    ("power", {"shape": 0.4}, 2, inverse(stats.powerlaw(0.4))),
    ("triangular", {**SPAN, "mode": 0.0}, 2, inverse(stats.triang(0.25, -1, 4))),
    *[("gamma", {"shape": s, "scale": 3.0}, 4, gamma) for s in (0.01, 0.9, 1.0, 2.5, 1e4)],
    *[("log-gamma", {"shape": s}, 4, log_gamma) for s in (1e-6, 1.0, 2.5)],
    *[("chi-square", {"df": df}, 4, chi_square) for df in (1.0, 2.0, 3.0)],
    *[("beta", {"a": a, "b": b}, 4, beta) for a, b in ((0.001, 0.001), (3.0, 0.5), (1.0, 4.0))],
    *[("f", {"dfnum": a, "dfden": b}, 4, f) for a, b in ((1.0, 7.0), (5.0, 1.0), (2.0, 9.0))],
    *[
        ("noncentral-chi-square", {"df": df, "nonc": nonc}, 4, noncentral_chi_square)
        for df, nonc in ((0.002, 1.0), (1.0, 0.0), (2.9, 3.0), (3.0, 3.0), (40.0, 1e9))
    ],
    *[
        ("noncentral-f", {"dfnum": a, "dfden": b, "nonc": 1.5}, 4, noncentral_f)
        for a, b in ((0.002, 1.1), (2.9, 2.0), (3.0, 1.9), (3.0, 2.0))
    ],
    *[("student-t", {"df": df}, 4, student_t) for df in (0.5, 30.0)],
    ("wald", {"mean": 2.0, "scale": 0.5}, 4, wald),
    *[("von-mises", {"mu": m, "kappa": k}, 4, von_mises) for m, k in ((3.0, 2.0), (1e9, 0.0))],
    *[
        ("truncated-normal", {**NORMAL, "low": low, "high": high}, 4, truncated_normal)
        for low, high in ((-1.0, 4.0), (0.0, 1.0), (-0.5, np.inf), (-np.inf, -100.0), (9.0, 9.1))
    ],
]


def name_of(case):
    return "-".join(map(str, [case[0], *case[1].values()]))


def draw(daemon, name, params, dtype, count, engine="philox"):
    with daemon.connect() as wire:
        return wire.draw(name, params, dtype=dtype, count=count, engine=engine, **ADDRESS)


def by_the_page(daemon, case, engine):
    _, params, w, sampler = case
    words = np.frombuffer(draw(daemon, "bits", {}, "u32", DRAWS * w, engine), np.uint32)
    draws = words.astype(np.uint64).reshape(DRAWS, w).T
    values, done, number = 0, np.zeros(DRAWS, bool), 0
    while not done.all():
        with np.errstate(all="ignore"):
            made = sampler(Attempt(draws, number), **params)
        candidates, passed = made if isinstance(made, tuple) else (made, True)
        values, done, number = np.where(done, values, candidates), done | passed, number + 1
    return values.T.ravel()


def compare(daemon, case, dtype, engine, **tolerance):
    expected = by_the_page(daemon, case, engine)
    values = np.frombuffer(draw(daemon, *case[:2], dtype, len(expected), engine), TYPES[dtype])
    np.testing.assert_allclose(values, expected, **tolerance)


@pytest.mark.parametrize("engine", ["philox", "xorwow", "mrg32k3a"])
@pytest.mark.parametrize("case", OWN_F64 + ROUNDED, ids=name_of)
def test_f64_follows_the_page(daemon, case, engine):
    # Values that pass through 0 by cancellation are only absolutely accurate there.
    positive = case[0] in ("gamma", "chi-square", "beta", "f", "weibull", "wald", "lognormal")
    positive |= case[0].startswith(("noncentral", "power"))
    compare(daemon, case, "f64", engine, rtol=1e-10, atol=1e-300 if positive else 1e-13)


@pytest.mark.parametrize("case", OWN_F32, ids=name_of)
def test_f32_follows_the_page(daemon, case):
    # Near the edge of the disc, the root magnifies the rounding of polar's s.
    compare(daemon, case, "f32", "philox", rtol=1e-5, atol=1e-4 if case[1] is POLAR else 2e-6)


@pytest.mark.parametrize("case", ROUNDED, ids=name_of)
def test_f32_is_f64_rounded(daemon, case):
    wide = np.frombuffer(draw(daemon, *case[:2], "f64", DRAWS))
    assert draw(daemon, *case[:2], "f32", DRAWS) == wide.astype(np.float32).tobytes()
