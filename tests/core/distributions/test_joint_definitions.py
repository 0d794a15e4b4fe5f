"""The joint values equal docs/streams.md, written out again with NumPy."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from test_real_definitions import ADDRESS, Attempt, N

from compatibility.oracle.record import ask
from core.statistical.calls import Call, answers, flat, values
from core.statistical.source import PORTABLE_ENGINES
from support import program
from support.joint import branch, bridge_levels, brownian_bridge, permutation

EVERY_ENGINE = pytest.mark.parametrize("engine", PORTABLE_ENGINES)
DRAWS = 40
RNG = np.random.default_rng(18)


def draws_of(call, first=0, count=DRAWS):
    address = {"seed": call.seed, "stream": call.stream, "origin": call.origin + 4 * first}
    words = flat(Call("bits", {}, "u32", call.engine, count=4 * count, **address))
    return list(words.astype(np.uint64).reshape(count, 4).T)


def uniforms(draw, branches):
    """U(0) and U(2) of each branch in turn, in a row for each draw."""
    x = branch([word[:, None] for word in draw], np.arange(branches))
    pairs = [(x[i] ^ x[i + 1] << 21 | 1) / 2**53 for i in (0, 2)]
    return np.stack(pairs, axis=2).reshape(len(draw[0]), -1)


def call_of(name, parameters, dtype, engine="philox"):
    return Call(name, parameters, dtype, engine, count=DRAWS, **ADDRESS)


def length_of(value):
    return f"x{len(value)}" if np.ndim(value) else None


SIZES = [*range(1, 70), *(2**e + step for e in range(7, 63) for step in (-1, 0, 1))]
SIZES += [1000, 10**6 + 3, 10**11, 3 * 2**61 + 5, 2**63 - 1, 2**63]


@pytest.mark.parametrize("inverse", [0, 1])
def test_permutations_of_every_width(inverse):
    calls = []
    for n in SIZES:
        call, count = call_of("permutation", {"n": n, "inverse": inverse}, "i64"), min(n, 300)
        calls.append(replace(call, offset=(n - count) // [1, 2, n][n % 3], count=count))
    draw = draws_of(calls[0], count=1)
    for n, call, served in zip(SIZES, calls, answers(calls)):
        defined = permutation(draw, n, range(call.offset, call.offset + call.count), inverse)
        assert served.ravel().tolist() == defined[0].tolist(), n


@EVERY_ENGINE
@pytest.mark.parametrize("inverse", [0, 1])
@pytest.mark.parametrize("n", [1, 2, 7, 64, 65, 1000])
def test_each_epoch_has_its_own_draw(engine, n, inverse):
    call = call_of("permutation", {"n": n, "inverse": inverse}, "u32", engine)
    for first in 0, 2**40:
        defined = permutation(draws_of(call, first), n, np.arange(n), inverse)
        served = flat(replace(call, offset=first * n + 1, count=DRAWS * n - 1, epochs=True))
        assert served.tolist() == defined.ravel()[1:].tolist()


TIMES = [[2.0], [0.0], [0.5, 2.0], [0.0, 0.0, 1.0, 1.0, 1.0, 4.0, 4.0], [1e-300, 1.0, 1e30]]
TIMES += [np.cumsum(RNG.random(dims)) for dims in (3, 32, 33, 252, 4099)]


@EVERY_ENGINE
@pytest.mark.parametrize("times", TIMES, ids=length_of)
def test_brownian_path(engine, times):
    call = call_of("brownian-path", {"times": times}, "f64", engine)
    pairs = uniforms(draws_of(call), (len(times) + 1) // 2)
    normals = N(pairs[:, ::2], pairs[:, 1::2]).transpose(1, 2, 0).reshape(DRAWS, -1)
    served = values(call)[0]
    assert (abs(served - brownian_bridge(times, normals)) <= 1e-13 * np.sqrt(times)).all()
    assert values(replace(call, dtype="f32")).tobytes() == served.astype(np.float32).tobytes()


def scalar_counts(name, draws, **columns):
    """The scalar distribution's value at each draw, which its own tests hold to its definition."""
    lines = []
    for draw, *row in zip(draws.T, *(column.tolist() for column in columns.values())):
        call = Call(name, dict(zip(columns, row)), "i64", count=1)
        lines.append(f"words {' '.join(map(str, draw))} {call.line()}")
    heard = ask([program("replay-calls"), "local"], lines)
    return np.frombuffer(b"".join(answer for _, answer in heard), np.int64)


def binomial_candidate(n, p, u):
    """With the chance that it passes."""
    M, r = (n + 1) * p, 0.5 - abs(u)
    s = np.sqrt(M * (1 - p))
    A, B = 0.125 * s + 0.05, 2.53 * s + 1.73
    m = np.floor(M + u * (B + A / r))
    W = (
        2
        * np.pi
        * np.sqrt(M * (n + 1 - M))
        * stats.poisson.pmf(n, n + 1)
        * stats.binom.pmf(m, n, p)
    )
    return m, W * (B + A / (2 * r**2)) / (2.83 * s + 2.25)


def test_the_multinomials_hat_covers_every_count():
    u = np.linspace(-0.5, 0.5, 4001)[1:-1]
    small = [(n, p) for n in range(30, 80) for p in np.linspace(15 / n, 0.5, 9)]
    means = np.concatenate([np.linspace(15, 17, 21), np.geomspace(17, 1e8, 30)])
    large = [(round(mean / p), p) for mean in means for p in (0.5, 0.3, 0.1, 0.01, 1e-3)]
    large = [(n, p) for n, p in large if n < 1e10]
    peaks = [binomial_candidate(n, p, u)[1].max() for n, p in small + large]
    assert min(peaks) > 0.9 and max(peaks) < 0.999


def binomial_counts(draws, n, a, b):
    p = np.minimum(a, b) / np.where(a + b > 0, a + b, 1)
    counts, left = scalar_counts("binomial", draws, n=n, p=p).copy(), np.flatnonzero(n * p >= 15)
    for number in range(256):
        x = Attempt(draws[:, left], number)
        m, chance = binomial_candidate(n[left], p[left], x.U(0) - 0.5)
        counts[left], left = m, left[x.U(2) >= chance]
        if not left.size:
            break
    return np.where(a <= b, counts, n - counts)


def hypergeometric_counts(draws, n, a, b):
    return scalar_counts("hypergeometric", draws, ngood=a, nbad=b, nsample=n)


def bridged_counts(draw, total, sizes, left_counts):
    @functools.cache
    def size(left, right):
        middle = (left + right) // 2
        return sizes[left] if right - left == 1 else size(left, middle) + size(middle, right)

    x = np.zeros((len(sizes) + 1, DRAWS), np.int64)
    x[-1] = total
    for level in bridge_levels(len(sizes)):
        g, left, m, right = np.transpose(level)
        draws = np.reshape(branch(draw, g[:, None]), (4, -1))
        a, b = (np.repeat(list(map(size, *ends)), DRAWS) for ends in ((left, m), (m, right)))
        x[m] = x[left] + left_counts(draws, (x[right] - x[left]).ravel(), a, b).reshape(-1, DRAWS)
    return np.diff(x, axis=0).T


@pytest.mark.parametrize(
    ("n", "weights", "engine"),
    [
        *((100, [1.0, 3.0, 0.0, 2.5, 7.0], engine) for engine in PORTABLE_ENGINES),
        (0, [1.0, 2.0], "philox"),
        (9, [3.0], "philox"),
        (29, [1.0, 1.0], "philox"),
        (1000, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0], "philox"),
        (30, [1.0, 1.0], "philox"),
        (10**15, [1e308, 1e294], "philox"),
        (10**7, [1e308, 1e308, 1e302, 5e307], "philox"),
        (10**4, RNG.random(33), "philox"),
        (70, RNG.random(130) ** 8, "philox"),
        (10**7, RNG.random(257) ** 30, "philox"),
    ],
    ids=length_of,
)
def test_multinomial(n, weights, engine):
    call = call_of("multinomial", {"n": n, "weights": weights}, "i64", engine)
    shares = np.divide(weights, max(weights))
    defined = bridged_counts(draws_of(call), n, shares, binomial_counts)
    assert values(call)[0].tolist() == defined.tolist()


@pytest.mark.parametrize(
    ("colors", "nsample", "engine"),
    [
        *(([16, 8, 0, 4, 30], 20, engine) for engine in PORTABLE_ENGINES),
        ([5], 3, "philox"),
        ([0, 0], 0, "philox"),
        ([7, 9, 2], 18, "philox"),
        ([0, 0, 0, 0, 500, 400, 0], 450, "philox"),
        ([4 * 10**11, 3, 5 * 10**11, 10**9], 6 * 10**11, "philox"),
        (RNG.integers(1000, size=33), 5000, "philox"),
        (RNG.integers(4, size=257), 300, "philox"),
    ],
    ids=length_of,
)
def test_multivariate_hypergeometric(colors, nsample, engine):
    parameters = {"colors": colors, "nsample": nsample}
    call = call_of("multivariate-hypergeometric", parameters, "i64", engine)
    defined = bridged_counts(draws_of(call), nsample, colors, hypergeometric_counts)
    assert values(call)[0].tolist() == defined.tolist()


def sum_tree(weights):
    leaves = max(2, 1 << (len(weights) - 1).bit_length())
    scaled = np.ldexp(weights, 1000 - np.frexp(max(weights))[1])
    levels = [np.pad(scaled, (0, leaves - len(weights)))]
    while len(levels[0]) > 1:
        levels.insert(0, levels[0][::2] + levels[0][1::2])
    return np.concatenate([[0], *levels])


def weighted_sample(tree, row):
    changed, taken = {}, []

    def at(node):
        return changed.get(node, tree[node])

    for uniform in row:
        node, v = 1, uniform * at(1)
        while node < len(tree) // 2:
            node *= 2
            if at(node + 1) > 0 and v >= at(node):
                node, v = node + 1, v - at(node)
        taken.append(node - len(tree) // 2)
        changed[node] = 0.0
        while node := node // 2:
            changed[node] = at(2 * node) + at(2 * node + 1)
    return taken


@pytest.mark.parametrize(
    ("weights", "k", "engine"),
    [
        *(([1.0, 3.0, 0.0, 2.5, 7.0], 3, engine) for engine in PORTABLE_ENGINES),
        ([4.0], 1, "philox"),
        ([1.0, 1e-300, 0.0, 3e-300, 1e-150], 4, "philox"),
        ([1e308, 1e308, 5e307], 2, "philox"),
        ([5e-324, 1e-323, 0.0, 1.5e-323], 3, "philox"),
        (RNG.random(32), 32, "philox"),
        (RNG.random(129) ** 20, 129, "philox"),
        (RNG.random(3000), 201, "philox"),
        (RNG.random(2**20) ** 1000, 20, "philox"),
    ],
    ids=length_of,
)
def test_weighted_sample(weights, k, engine):
    call = call_of("weighted-sample", {"weights": weights, "k": k}, "i64", engine)
    tree, rows = sum_tree(weights), uniforms(draws_of(call), (k + 1) // 2)[:, :k]
    assert values(call)[0].tolist() == [weighted_sample(tree, row) for row in rows]
