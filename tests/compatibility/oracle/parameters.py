"""For each entry of release 1.0.0: parameters from anywhere in its ranges, and at its switches."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from .chance import Chance, around, switch

Row = tuple[Any, ...]
Chooser = Callable[[Chance, str], Row]
Range = Callable[[Chance, str], Any]


@dataclass(frozen=True)
class Entry:
    name: str
    keys: Sequence[str]
    dtypes: Sequence[str]
    choose: Chooser
    switches: Sequence[Row]  # a short row leaves the other parameters to their defaults
    axes: Sequence[str]  # along which a value is constant between thresholds: see replay/edges.c
    large: Callable[[], Iterable[Row]]  # asked at length, of one dtype and engine
    narrow_dtypes: Sequence[str]
    takes_arrays: bool  # in the place of its numbers
    on_sobol: bool = False  # and not on the engines that have words

    @property
    def label(self) -> str:
        """It starts the names of its groups."""
        return label_of(self.name, self.on_sobol)


def label_of(name: str, on_sobol: bool) -> str:
    return f"sobol/{name}" if on_sobol else name


ENTRIES: list[Entry] = []
REAL, COUNT = ("f64", "f32"), ("i64", "i32")
INF, TINY = math.inf, 5e-324


def add(
    name: str,
    keys: str,
    choose: Chooser,
    switches: Iterable[Row] = (),
    dtypes: Sequence[str] = REAL,
    axes: str = "",
    large: Callable[[], Iterable[Row]] = tuple,
) -> None:
    narrow = {"f64": ["f16", "bf16"], "i64": ["i16", "i8", "u16", "u8"], "u32": []}[dtypes[0]]
    narrow += ["bool"] * (name in ("integers", "bernoulli", "binomial", "categorical"))
    takes_arrays = name not in ("bits", "categorical", "sphere", "dirichlet", "multivariate-normal")
    rest = list(switches), axes.split(), large, narrow, takes_arrays
    ENTRIES.append(Entry(name, keys.split(), dtypes, choose, *rest))


def real(low: float, high: float, narrow: tuple[float, float] | None = None) -> Range:
    """narrow is the range for 32-bit dtypes."""
    return lambda chance, dtype: chance.within(*narrow if narrow and "32" in dtype else (low, high))


def one_of(*choices: Any) -> Range:
    return lambda chance, _: chance.pick(choices)


def each(*ranges: Range) -> Chooser:
    return lambda chance, dtype: tuple(one(chance, dtype) for one in ranges)


def ordered(count: int, *others: Range) -> Chooser:
    def choose(chance: Chance, dtype: str) -> Row:
        points = sorted(LOCATION(chance, dtype) for _ in range(count))
        return (*points, *each(*others)(chance, dtype))

    return choose


def grid(*columns: Iterable[Any]) -> list[Row]:
    return list(product(*columns))


LOCATION = real(-1e307, 1e307, (-1e38, 1e38))
SCALE = real(0, 1e306, (0, 1e36))
METHODS = ("box-muller", "polar", "inverse")

add("bits", "", each(), dtypes=("u32", "u64"))
add(
    "uniform",
    "low high closed",
    ordered(2, one_of(0, 1)),
    [(), *grid(around(0), around(1, 1 - 2**-25, 1 + 2**-24), (0, 1)), *grid([1.0], around(1), [1])],
)
add("normal", "mean stddev method", each(LOCATION, SCALE, one_of(*METHODS)), [()])
add(
    "lognormal",
    "mean stddev",
    each(real(-708, 708, (-87, 87)), real(0, 81, (0, 12.8))),
    [(), (0.0, 81.0), (0.0, 12.8), (708.0, 0.0), (-87.0, 0.0)],
)
for scaled in "exponential", "rayleigh":
    add(scaled, "scale", each(SCALE), [()])
for placed in "laplace", "logistic", "gumbel":
    add(placed, "loc scale", each(LOCATION, SCALE), [()])
add("cauchy", "loc scale", each(LOCATION, real(0, 1e291, (0, 1e22))), [()])
add("pareto", "shape", each(real(0.06, 1e280, (0.42, 1e20))))
add("student-t", "df", each(real(0.06, 1e280, (0.42, 1e280))))
add("wald", "mean scale", each(real(1e-75, 1e75, (1e-30, 1e22)), real(1e-75, 1e75, (1e-30, 1e75))))
add(
    "weibull",
    "shape scale",
    each(real(0.006, 1e300, (0.042, 1e300)), SCALE),
    [(2.0,), *grid([0.5, *around(1)], [*around(1), 3.0])],
)
add(
    "triangular",
    "low mode high",
    ordered(3),
    [(2.0, 2.0, 2.0), (0.1, 0.1, 0.1), *grid([0.1], around(0.1, 0.7), [0.7])],
)
add(
    "von-mises",
    "mu kappa",
    each(real(-1e15, 1e15), real(0, 1e150, (0, 1e60))),
    grid(around(0, math.pi, -math.pi, 3 * math.pi), (0.0, 2.0)),
    axes="U2",
)

# The boost ends at shape 1, and the acceptance test where shape - 1/3 is 2^40.
SHAPES = around(1, 2**40 + 1 / 3)
DEGREES = [2 * shape for shape in SHAPES]
add(
    "gamma",
    "shape scale",
    each(real(0, 1e300, (0, 1e36)), SCALE),
    [*grid([0.0, TINY, *SHAPES]), *grid((0.3, 1.0, 2.5), around(1))],
    axes="U0-passes",
)
add("log-gamma", "shape", each(real(1e-300, 1e300, (1e-36, 1e300))), grid(SHAPES), axes="U0-passes")
add("chi-square", "df", each(real(TINY, 1e300, (TINY, 1e36))), grid(DEGREES), axes="U0-passes")
add(
    "beta",
    "a b",
    each(real(1e-300, 1e300), real(1e-300, 1e300)),
    grid(SHAPES, SHAPES),
    axes="U0-passes",
)
add(
    "f",
    "dfnum dfden",
    each(real(1e-100, 1e300), real(0.11, 1e300, (0.85, 1e300))),
    grid(DEGREES, DEGREES),
    axes="U0-passes",
)


def truncated_normal(chance: Chance, dtype: str) -> Row:
    low, high, mean, stddev = ordered(2, LOCATION, SCALE)(chance, dtype)
    if not chance.one_in(3):
        reach = chance.pick([0.7, 4])
        low, high = sorted(mean + stddev * chance.between(-reach, reach) for _ in range(2))
    return -INF if chance.one_in(6) else low, INF if chance.one_in(6) else high, mean, stddev


add(
    "truncated-normal",
    "low high mean stddev",
    truncated_normal,
    [
        (),
        (3.0, 3.0),
        *grid(around(-0.5), (3.0, INF)),
        *grid((-3.0, -INF), around(0.5)),
        *grid([-1.0], around(1, 1 + 2**-52)),  # a width of 2
        *grid([-0.7], around(0.7)),  # which bound is the nearer
        *grid([0.0], around(1, 1e-100)),  # the exponential's peak at the far bound; the least width
        *grid([0.0], [1.0], around(0, 1), [0.0]),
        *grid([0.0], [INF], around(-1e100)),
    ],
    axes="U2",
)


def integers(chance: Chance, dtype: str) -> Row:
    bits = int(dtype[1:])
    smallest = -(2 ** (bits - 1)) if dtype[0] == "i" else 0
    span = max(chance.bits(bits) if chance.one_in(4) else chance.whole(bits), 1)
    low = smallest + chance.below(2**bits - span)
    return (0, span) if span < 2 ** (bits - 1) and chance.one_in(2) else (low, low + span)


SPANS = [2**power + step for power in (1, 31, 32, 33, 63) for step in (-1, 0, 1)]
add(
    "integers",
    "low high",
    integers,
    [*grid([0], [*SPANS, 2**64 - 1]), *grid((-(2**31), -(2**63)), (2**31, 2**63 - 1, 2**63))],
    dtypes=("i64", "i32", "u32", "u64"),
    axes="J0",
)


def probability(smallest: float, narrow: float | None = None) -> Range:
    def choose(chance: Chance, dtype: str) -> float:
        p = real(smallest, 1, (narrow or smallest, 1))(chance, dtype)
        return float(1 - p if chance.one_in(4) else p)

    return choose


def needs_long_table(first: float, step: float, scale: float) -> bool:
    """Whether a count passes 16 once in 2^65, where P(k + 1) / P(k) is as in inversion.h."""
    weights = [1.0]
    while len(weights) <= 64 and weights[-1] > 2**-100:
        weights.append(weights[-1] * ((first + step * (len(weights) - 1)) * scale / len(weights)))
    above = [0.0] * 66
    for k in reversed(range(len(weights) - 1)):
        above[k] = weights[k + 1] + above[k + 1]
    return above[16] * (1 / (1 + above[0])) >= 2**-65


RARE = around(2**-32, 1 - 2**-32)  # where mrg32k3a starts to refuse
add(
    "bernoulli",
    "p",
    each(probability(0)),
    grid(around(0.5, 2**-65, 1) + RARE),
    COUNT,
    "J0",
)
add("geometric", "p", each(probability(1e-12, 2.1e-8)), grid(around(0.5, 1) + RARE), COUNT, "J0")
add(
    "poisson",
    "lambda",
    lambda chance, dtype: (
        chance.spread(1, 2e9) if chance.one_in(3) else real(0, 1e15, (0, 2.14e9))(chance, dtype),
    ),
    # At 18 the hat's mode and its distance both step.
    grid(around(switch(lambda mean: needs_long_table(1, 0, mean), 0.1, 2), 15, 18, 2**-32)),
    COUNT,
    "J0 U0 U2",
)


def binomial(chance: Chance, _: str) -> Row:
    n = 10**15 if chance.one_in(12) else min(chance.whole(50), 10**15)
    if n and chance.one_in(2):
        p = min(chance.spread(1 / 16, 256) / n, 1)
        return n, float(1 - p if chance.one_in(3) else p)
    return n, probability(0)(chance, "")


add(
    "binomial",
    "n p",
    binomial,
    [
        *grid((16, 17, 29, 30, 31, 1000), around(0.5)),
        *grid([1000], around(0.015, 0.985)),
        *grid([10**15], around(1.5e-14)),
        *grid([99], around(switch(lambda p: needs_long_table(99, -1, p / (1 - p)), 1e-4, 0.1))),
        *grid((0, 7, 2**31 - 1, 2**31), (0.0, 1.0)),
    ],
    COUNT,
    "J0 U0 U2",
)


def negative_binomial(chance: Chance, dtype: str) -> Row:
    if chance.one_in(4):  # inversion
        return chance.spread(0.1, 20), 1 - chance.spread(0.01, 0.25)
    n = chance.spread(1, 1e15) if chance.one_in(4) else chance.within(1e-100, 1e15)
    return n, probability(1e-12)(chance, dtype)


add(
    "negative-binomial",
    "n p",
    negative_binomial,
    [
        *grid((0.3, 2.0), around(0.75)),
        *grid(around(21), [0.75]),
        *grid(around(1), (0.5, 0.001)),
        *grid([7.3], around(0.5)),
        *grid([3.0], around(switch(lambda p: not needs_long_table(3, 1, 1 - p), 0.8, 0.999))),
        # The hat's mode reaches 2; its left line then comes, goes and comes again.
        *grid(around(3, 3.5615528128087246, 4, 4.7015621187165513), [0.5]),
        *grid(around(2.4582878430878301, 2.4646464646464645, 2.4701915657820233), [0.01]),
    ],
    COUNT,
    "J0 U0 U2",
    # Counts so large that one ulp moves some. The mixture has no edges to find: it reads a spill.
    large=lambda: grid((0.3, 0.7, 3.0, 300.0), [1e-12]),
)


def array(max_length: int, smallest: float, largest: float) -> Range:
    """Of like or unlike sizes, and often with zeros."""

    def choose(chance: Chance, _: str) -> list[float]:
        length = 1 + chance.below(max_length if chance.one_in(5) else 9)
        zeros, scale = chance.one_in(3), chance.within(smallest, largest / 2)
        alike = chance.pick([False, True])

        def element() -> float:
            return scale * chance.between(1, 2) if alike else chance.within(smallest, largest)

        return [0.0 if zeros and chance.one_in(3) else element() for _ in range(length)]

    return choose


def squares(length: int) -> list[int]:
    return [index * index % 11 for index in range(1, length + 1)]


add(
    "categorical",
    "weights",
    each(array(300, TINY, 1e308)),
    grid([*map(squares, (1, 2, 3, 4, 5, 255, 256, 257)), [1, 1, 1, 1], [1e308] * 3])
    + grid([[1.0, rare] for rare in around(2**-32 / (1 - 2**-32), 2**-63)]),
    COUNT,
    "J0",
    large=lambda: [(squares(2**20),), (squares(2**19 + 1),)],
)
add(
    "dirichlet",
    "alpha",
    each(array(80, 1e-300, 1e15)),
    grid([[shape, *rest] for shape in SHAPES for rest in ([], [1.0], [1.0, 1.0], [2.5], [0.0])]),
    large=lambda: [(squares(65536),), ([2] * 65535,)],
)
add(
    "sphere",
    "dims",
    lambda chance, _: (1 + chance.whole(chance.pick((3, 10))),),
    [(), *grid((1, 2, 3, 4, 5, 64, 65))],
    large=lambda: [(65535,), (65536,)],
)


def multivariate_normal(chance: Chance, dtype: str) -> Row:
    """Of full or low rank, on one scale or many, and exact or stored with few digits."""
    dims = 1 + chance.below(24 if chance.one_in(5) else 6)
    rank = chance.pick([dims + 2, 1 + chance.below(dims)])
    size = real(0, 1e152, (0, 1e34))
    scales = [size(chance, dtype) for _ in range(dims)] if chance.one_in(2) else [1.0] * dims
    rows = [[scale * chance.between(-1, 1) for _ in range(rank)] for scale in scales]
    cov = [math.fsum(x * y for x, y in zip(a, b)) for a in rows for b in rows]
    digits = chance.pick([17, 17, 12, 10])
    return [LOCATION(chance, dtype) for _ in rows], [float(f"{x:.{digits}g}") for x in cov]


# What a correlation leaves unexplained is negligible at 2^-49, and tolerated down to -1e-8.
CORRELATIONS = [0.0, *around(1, 1 - 2**-50, 1 + 5e-9)]
add(
    "multivariate-normal",
    "mean cov",
    multivariate_normal,
    [
        *grid([[0, 0]], [[1.0, r, r, 1.0] for r in CORRELATIONS]),
        *grid([[0, 0]], [[1.0, r, 0.0, 1.0] for r in around(1e-8)]),
        *grid([[1, 2]], [[0, 0, 0, 0], [0, 0, 0, 4], [1e308, 0, 0, TINY]]),
        ([0, 0, 0], [1, 1 - 1e-14, 1, 1 - 1e-14, 1, 1 - 2e-9, 1, 1 - 2e-9, 1]),
    ],
    large=lambda: [([0] * 1024, [1 + min(i, j) for i in range(1024) for j in range(1024)])],
)
