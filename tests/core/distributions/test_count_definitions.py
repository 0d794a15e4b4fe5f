"""The integer and vector distributions equal docs/streams.md, written out again with NumPy."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from test_real_definitions import ADDRESS, Attempt, N, log_gammas, spill

DRAWS = 2000


class Group(Attempt):
    def __init__(self, draw, number, group, m):
        self.x = spill(draw, group * m, number) + spill(draw, group * m + 1, number)


def J(x, i):
    return x.x[i] + ((x.x[i] + x.x[i + 1]) << 32)


def F(x, i):
    return (J(x, i) + 0.5) / 2**64


def first_passing(attempt):
    values, done = attempt(0)
    for number in range(1, 256):
        if done.all():
            break
        again, passed = attempt(number)
        values, done = np.where(done, values, again), done | passed
    return values


def direct(formula):
    return lambda draw: formula(Attempt(draw, 0))


def rejecting(formula):
    return lambda draw: first_passing(lambda number: formula(Attempt(draw, number)))


def integers(low, high):
    def attempt(x):
        products = np.array([J(x, 0), J(x, 2)], object) * (high - low)
        passed = (products % 2**64 >= 2**64 % (high - low)).all(axis=0)
        return low + (products >> 64), passed | (high - low <= 2**32)

    return rejecting(attempt)


def inversion(law):
    return direct(lambda x: (F(x, 0)[:, None] < law.sf(np.arange(64))).sum(axis=1))


def hat(law):
    f = law.logpmf
    mode = np.argmax(f(np.arange(10**4)))
    distance = 1 + int(np.sqrt(2 * law.var()))
    m = np.arange(-(10**5), 10**5)

    def line(contact, neighbour):
        slope = (f(neighbour) - f(contact)) / (neighbour - contact)
        return f(contact) + slope * (m - contact) - f(mode), abs(slope)

    right, b = line(mode + distance, mode + distance + 1)
    left, a = np.where(m < 0, -np.inf, 1), 1
    if mode >= 2:
        contact = mode - min(distance, mode // 2)
        sloping, a = line(contact, contact - 1)
        left = min(left, sloping, key=lambda side: np.exp(np.minimum(side, 0))[m < mode].sum())
    h = np.minimum(np.minimum(left, right), 0)
    A = np.exp(h).sum()
    L, R = (np.exp(h[side <= 0]).sum() / A for side in (left, right))
    last, first = m[left <= 0].max(), m[right <= 0].min()

    def attempt(x):
        U = x.U(0)
        tails = [first + np.floor(-np.log((1 - U) / R) / b), last - np.floor(-np.log(U / L) / a)]
        k = np.select([1 - U < R, U < L], tails, last + 1 + np.floor((U - L) * A)).astype(int)
        return k, np.log(x.U(2)) < f(k) - f(mode) - h[k - m[0]]

    return rejecting(attempt)


def mixture(n, p):
    def attempt(x):
        X, Y = x.U(0) ** (1 / n), x.U(2) ** (1 / (1 - n))
        return np.floor(-np.log(F(x, 4)) / np.log1p((X + Y) * p / (X * (1 - p)))), X + Y <= 1

    return rejecting(attempt)


def log_series(p):
    def value(x):
        m = np.floor(np.log(F(x, 0)) / np.log1p(-((1 - p) ** x.U(2)))).astype(np.uint64)
        return 1 + np.where(m < 2**44, m, m >> 8 << 8 | x.x[3] & 255)

    return direct(value)


def zipf(a, last=2**63 - 1):
    def attempt(x):
        within = -np.expm1(63 * (1 - a) * np.log(2))  # 1 - c
        j = np.floor(np.log1p(within * (F(x, 0) - 1)) / np.log(2) / (1 - a)).astype(np.uint64)
        m = (J(x, 2) | 2**63) >> 63 - j
        return m, (m <= last) & (x.U(4) < (m / 2.0**j) ** -a)

    return rejecting(attempt)


def hypergeometric(ngood, nbad, nsample):
    T = ngood + nbad
    a, b = sorted([min(ngood, nbad), min(nsample, T - nsample)])
    M = (a + 1) * (b + 1) / (T + 2)
    s = np.sqrt(M * (T + 1 - a) * (T + 1 - b)) / (T + 2)
    A, B = 0.125 * s + 0.05, 2.53 * s + 1.73

    def attempt(x):
        u = x.U(0) - 0.5
        r = 0.5 - abs(u)
        m = np.floor(M + u * (B + A / r))
        c = np.array([[M], [a + 1 - M], [b + 1 - M], [T - a - b + M]])
        cells = np.sqrt(2 * np.pi * c) * stats.poisson.pmf([m, a - m, b - m, T - a - b + m], c)
        return m, x.U(2) * (2.83 * s + 2.25) < cells.prod(axis=0) * (B + A / (2 * r**2))

    def value(draw):
        inverts = a <= 32 or a * b / T < 3.5
        m = (inversion(stats.hypergeom(T, a, b)) if inverts else rejecting(attempt))(draw)
        drawn = m if 2 * nsample <= T else min(ngood, nbad) - m
        return drawn if ngood <= nbad else nsample - drawn

    parameters = {"ngood": ngood, "nbad": nbad, "nsample": nsample}
    return "hypergeometric", parameters, 4, value


def categorical(weights):
    bits = max(1, (len(weights) - 1).bit_length())
    mass = [Fraction(weight, sum(weights)) * 2**bits for weight in weights]
    mass += [0] * (2**bits - len(mass))
    alias = list(range(2**bits))
    heavy = [column for column in alias if mass[column] >= 1]
    for column in [column for column in alias if mass[column] < 1]:
        while mass[column] < 1:
            alias[column] = heavy[0]
            mass[heavy[0]] -= 1 - mass[column]
            column = heavy.pop(0) if mass[heavy[0]] < 1 else heavy[0]

    def pick(x):
        rest, column = np.modf(F(x, 0) * 2**bits)
        column = column.astype(int)
        return np.where(rest < np.array(mass, float)[column], column, np.take(alias, column))

    return direct(pick)


def disc(x):
    point = 2 * np.array([x.U(0), x.U(2)]) - 1
    s = (point**2).sum(axis=0)
    return np.array([*(2 * point * np.sqrt(1 - s)), 1 - 2 * s]), s < 1


def components(draw, dims, m, formula):
    groups = [
        first_passing(lambda number, g=g: formula(Group(draw, number, g, m), g))
        for g in range((dims + 1) // 2)
    ]
    return np.concatenate(groups)[:dims]


def normals(draw, dims):
    return components(draw, dims, 1, lambda x, _: (N(x.U(0), x.U(2)), np.True_))


def sphere(dims):
    return lambda draw: normals(draw, dims) / np.linalg.norm(normals(draw, dims), axis=0)


def dirichlet(alpha):
    def attempt(x, g):
        if set(alpha) == {1}:
            return -np.log([x.U(0), x.U(2)]), np.True_
        # log_gammas would lose its digits at the spare shape, 1e15; 1e7 all but never rejects too.
        logs, passed = log_gammas(x, *[*alpha, 1e7][2 * g : 2 * g + 2])
        return np.exp(logs), passed

    def shares(draw):
        gammas = components(draw, len(alpha), 2 if min(alpha) < 1 else 1, attempt)
        return gammas / gammas.sum(axis=0)

    return shares


# The first element explains most of the second, so the pivots come in the order 0, 2, 1.
COV = np.array([[4.0, 1.8, 0.3], [1.8, 1.0, 0.1], [0.3, 0.1, 9.0]])
FACTOR = np.linalg.cholesky(COV[[0, 2, 1]][:, [0, 2, 1]])[[0, 2, 1]]
WEIGHTS = [1, 0, 30, 2, 11, 5, 9, 0, 17, 3, 6]

# Name, parameters, w, and a function from draws to values.
COUNTS = [
    ("integers", {"low": -7, "high": 1000}, 4, integers(-7, 1000)),
    ("integers", {"low": -(2**62), "high": 2**62 + 5}, 4, integers(-(2**62), 2**62 + 5)),
    ("integers", {"low": -(2**63), "high": 2**63}, 4, integers(-(2**63), 2**63)),
    ("bernoulli", {"p": 0.5}, 2, direct(lambda x: F(x, 0) < 0.5)),
    ("bernoulli", {"p": 0.8}, 2, direct(lambda x: F(x, 0) >= 0.2)),
    ("geometric", {"p": 0.1}, 2, direct(lambda x: 1 + np.log(F(x, 0)) // np.log(0.9))),
    ("categorical", {"weights": WEIGHTS}, 2, categorical(WEIGHTS)),
    ("poisson", {"lambda": 0.3}, 4, inversion(stats.poisson(0.3))),
    ("poisson", {"lambda": 14.9}, 4, inversion(stats.poisson(14.9))),
    ("poisson", {"lambda": 15.1}, 4, hat(stats.poisson(15.1))),
    ("binomial", {"n": 59, "p": 0.25}, 4, inversion(stats.binom(59, 0.25))),
    ("binomial", {"n": 59, "p": 0.75}, 4, lambda draw: 59 - inversion(stats.binom(59, 0.25))(draw)),
    ("binomial", {"n": 60, "p": 0.25}, 4, hat(stats.binom(60, 0.25))),
    ("binomial", {"n": 60, "p": 0.75}, 4, lambda draw: 60 - hat(stats.binom(60, 0.25))(draw)),
    ("negative-binomial", {"n": 20.5, "p": 0.75}, 4, inversion(stats.nbinom(20.5, 0.75))),
    ("negative-binomial", {"n": 21.0, "p": 0.75}, 4, hat(stats.nbinom(21, 0.75))),
    ("negative-binomial", {"n": 1.1, "p": 0.013}, 4, hat(stats.nbinom(1.1, 0.013))),
    ("negative-binomial", {"n": 1.5, "p": 0.7}, 4, hat(stats.nbinom(1.5, 0.7))),
    ("negative-binomial", {"n": 0.4, "p": 0.1}, 4, mixture(0.4, 0.1)),
    *(("log-series", {"p": p}, 4, log_series(p)) for p in (0.0, 0.3, 0.999999)),
    *(("zipf", {"a": a}, 4, zipf(a)) for a in (1.0000000000001, 1.1, 3.0)),
    *(hypergeometric(*urn) for urn in [(12, 20, 14), (40, 32, 35), (33, 279, 33), (40, 40, 40)]),
    *(hypergeometric(*urn) for urn in [(33, 278, 33), (90, 700, 500), (7000, 900, 5000)]),
]
VECTORS = [
    ("sphere", {"dims": 2}, 2, direct(lambda x: N(np.exp(-0.5), x.U(0)))),
    ("sphere", {"dims": 3}, 4, rejecting(disc)),
    ("sphere", {"dims": 5}, 4, sphere(5)),
    *(
        ("dirichlet", {"alpha": alpha}, 4, dirichlet(alpha))
        for alpha in ([1, 1, 1], [1, 2.5, 4], [0.3, 2, 1, 0.7])
    ),
    (
        "multivariate-normal",
        {"mean": [1, 2, 3], "cov": COV.ravel()},
        4,
        lambda draw: [[1], [2], [3]] + FACTOR @ normals(draw, 3),
    ),
]


def served_and_defined(daemon, name, parameters, w, definition, dtype):
    with daemon.connect() as wire:
        words = np.frombuffer(wire.draw("bits", count=DRAWS * w, **ADDRESS), np.uint32)
        with np.errstate(all="ignore"):
            defined = definition(words.astype(np.uint64).reshape(DRAWS, w).T).T.ravel()
        count = len(defined) if name == "integers" else DRAWS
        return wire.draw(name, parameters, dtype=dtype, count=count, **ADDRESS), defined


def name_of(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize(("name", "parameters", "w", "definition"), COUNTS, ids=name_of)
def test_counts(daemon, name, parameters, w, definition):
    served, defined = served_and_defined(daemon, name, parameters, w, definition, "i64")
    assert np.frombuffer(served, np.int64).tolist() == defined.tolist()


def test_zipf_in_i32_retries_only_the_values_that_do_not_fit(daemon):
    definition = zipf(1.05, 2**31 - 1)
    served, defined = served_and_defined(daemon, "zipf", {"a": 1.05}, 4, definition, "i32")
    assert np.frombuffer(served, np.int32).tolist() == defined.tolist()


def test_huge_log_series_values_take_their_low_byte_from_a_word(daemon):
    p = 1 - 2.0**-53
    served, defined = served_and_defined(daemon, "log-series", {"p": p}, 4, log_series(p), "i64")
    served, huge = np.frombuffer(served, np.uint64), defined > 2**44
    np.testing.assert_allclose(served, defined, rtol=1e-10)
    assert huge.sum() > 200 and (served[huge] % 256 == defined[huge] % 256).all()


@pytest.mark.parametrize(("name", "parameters", "w", "definition"), VECTORS, ids=name_of)
@pytest.mark.parametrize(("dtype", "kind"), [("f64", np.float64), ("f32", np.float32)])
def test_vectors(daemon, name, parameters, w, definition, dtype, kind):
    served, defined = served_and_defined(daemon, name, parameters, w, definition, dtype)
    tolerance = np.finfo(kind).eps / 2 + 1e-12
    np.testing.assert_allclose(np.frombuffer(served, kind), defined, rtol=tolerance, atol=1e-12)
