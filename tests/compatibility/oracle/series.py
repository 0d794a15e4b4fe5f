"""The oracle's series of cursor calls.

1.0.0 let two calls share a draw whose halves were dependent. A series in which that happens, or
which writes a checkpoint inside such a draw, is marked as corrected. Its right answers still come
from 1.0.0: by throwing the second half away, and by adding the coupling to the checkpoint.
"""

import zlib
from collections.abc import Iterator
from typing import Any

from .cases import Answer, Case, Group, request_line
from .chance import Chance
from .parameters import Entry
from .requests import WORD_ENGINES, engines_of

SERIES = 600  # for each engine
REAL, COUNT = ("f64", "f32"), ("i64", "i32")
SHAPES = [0.0, 0.3, 1 - 2**-53, 1.0, 1.0, 1.0, 1 + 2**-52, 2.0, 50.0, 1e13]
SPANS = [(0, 6), (-7, 1000), (0, 2**31)]
WIDE_SPANS = [(0, 2**32 + 1), (0, 2**40), (0, 10**12), (5, 10**12 + 5), (0, 3 * 2**61)]
WIDE_SPANS += [
    (-(2**62), 2**61),
    (0, 5 * 2**60),
    (0, 2**63 - 1),
    (0, 7 * 2**59),
    (0, 5 * 2**59),
    (0, 13 * 2**59),
    (0, 11 * 2**59),
]

# Each entry's dtypes, keys and rows. The first 11 have two values to a draw, or a next call.
CALLS: dict[str, tuple[tuple[str, ...], str, list[Any]]] = {
    "gamma": (REAL, "shape scale", [(x, scale) for x in SHAPES for scale in (1.0, 2.5, 2.5, 0.0)]),
    "log-gamma": (REAL, "shape", [(shape,) for shape in SHAPES[1:]]),
    "chi-square": (REAL, "df", [(2 * shape or 5e-324,) for shape in SHAPES]),
    "integers": (("i64", "i64", "i32"), "low high", SPANS),
    "normal": (REAL, "mean stddev method", [(0.0, 1.0), (-1.0, 3.0), (0.0, 2.0, "polar")]),
    "lognormal": (REAL, "mean stddev", [(0.0, 1.0), (1.0, 0.25)]),
    "wald": (REAL, "mean scale", [(1.0, 1.0), (3.0, 0.5)]),
    "bits": (("u32", "u64"), "", [()]),
    "uniform": (REAL, "low high", [(0.0, 1.0), (-2.0, 5.0)]),
    "exponential": (REAL, "scale", [(1.0,), (0.1,)]),
    "poisson": (COUNT, "lambda", [(0.2,), (4.0,), (300.0,)]),
    "binomial": (COUNT, "n p", [(10, 0.3), (1000, 0.6)]),
    "negative-binomial": (COUNT, "n p", [(0.5, 0.1), (4.0, 0.3), (2.0, 0.9)]),
    "bernoulli": (COUNT, "p", [(0.3,), (0.9,)]),
    "geometric": (COUNT, "p", [(0.3,), (0.001,)]),
    "categorical": (COUNT, "weights", [([1, 0, 3],), ([2, 5],)]),
    "beta": (REAL, "a b", [(1.0, 1.0), (0.5, 2.0)]),
    "f": (REAL, "dfnum dfden", [(2.0, 2.0), (1.0, 9.0)]),
    "truncated-normal": (REAL, "low high", [(-3.0, 3.0), (2.0, 9.0)]),
    "von-mises": (REAL, "kappa", [(0.5,), (40.0,)]),
    "student-t": (REAL, "df", [(1.0,), (7.0,)]),
    "weibull": (REAL, "shape", [(0.5,), (2.0,)]),
    "pareto": (REAL, "shape", [(1.0,), (3.0,)]),
    "triangular": (REAL, "low mode high", [(0.0, 1.0, 4.0)]),
    **dict.fromkeys(
        ("cauchy", "laplace", "logistic", "gumbel", "rayleigh"), (REAL, "scale", [(1.0,), (2.0,)])
    ),
    "sphere": (REAL, "dims", [(2,), (3,), (5,)]),
    "dirichlet": (REAL, "alpha", [([1, 1],), ([0.5, 2],), ([2, 3, 4],)]),
    "multivariate-normal": (REAL, "mean cov", [([0, 1], [2, 1, 1, 2]), ([3], [4])]),
}
PAIRED = ("gamma", "log-gamma", "chi-square", "integers")
SINGLE_CALLS = {"bits u32", "bits u64", "integers i64", "poisson i64"}
SINGLE_CALLS |= {f"{name} f64" for name in ("uniform", "normal", "exponential", "gamma")}


def coupling_of(name: str, row: Any) -> int:
    """As docs/cursors.md defines it."""
    if name == "integers":
        span = int(row[1] - row[0])
        return span if span > 2**32 and span & span - 1 else 0
    if name not in PAIRED:
        return 0
    shape = row[0] / 2 if name == "chi-square" else row[0]
    return 0 if 0 in (shape, *row) else 1 if shape == 1 else 2


def rejects_within(span: int, other: int) -> bool:
    """Tries the first and last words that span rejects, in two of their periods."""
    twos = span & -span
    count = 2**64 % span // twos
    inverse = pow(span // twos, -1, 2**64)
    words = [j * inverse for j in {*range(min(count, 64)), count - 1}]
    words += [word + 2**64 // twos for word in words]
    return all(word * other % 2**64 < 2**64 % other for word in words)


def clash(name: str, first: int, second: int) -> bool:
    if 0 in (first, second) or first == second:
        return False
    return name != "integers" or not (
        rejects_within(first, second) or rejects_within(second, first)
    )


def sealed(body: str) -> str:
    return f"{body}:{zlib.crc32(body.encode()):08x}"


class Script:
    """A series as it is written, beside the one that gets the same from 1.0.0."""

    def __init__(self, chance: Chance, engine: str) -> None:
        self.chance, self.engine = chance, engine
        self.lines: list[str] = []
        self.stand_in: list[str] = []
        self.spare: set[int] = set()  # the stand-in's lines that throw a value away
        self.couplings: dict[int, int] = {}  # its checkpoints that lack one
        self.run, self.inside_draw, self.coupling = ("", ""), False, 0
        self.call = self.new_call()

    def new_call(self) -> tuple[str, str]:
        name = self.chance.pick(self.chance.pick([PAIRED, list(CALLS)[:11], list(CALLS)]))
        return name, self.chance.pick(CALLS[name][0])

    def say(self, *words: object) -> None:
        self.lines.append(" ".join(["cursor", *map(str, words)]))
        self.stand_in.append(self.lines[-1])

    def open(self) -> None:
        chance = self.chance
        place = [self.engine, chance.whole(64), chance.whole(48)]
        origin = chance.pick([0, chance.below(8), chance.whole(62)])
        if not chance.one_in(5):
            self.say("open", *place, origin, *chance.pick([[], ["job"]]))
            return
        # As 1.0.0 wrote it inside a draw, with no word of the first half's parameters.
        self.run = self.call = chance.pick(PAIRED[:3]), chance.pick(REAL)
        if chance.one_in(3):
            self.run = self.call = "integers", "i64"
        self.inside_draw = True
        engine, seed, stream = place
        offset = 2 * chance.whole(40) + 1
        fields = [engine, seed, 0, stream, origin, offset, self.run[0], "-", self.run[1]]
        self.say("resume", sealed(":".join(["randd-c1:1", *map(str, fields), "1:4:2"])))

    def draw(self) -> None:
        chance = self.chance
        name, dtype = self.call = self.new_call() if chance.one_in(4) else self.call
        _, keys, rows = CALLS[name]
        wide = self.call == ("integers", "i64") and self.engine != "mrg32k3a"
        row = chance.pick(rows + WIDE_SPANS if wide else rows)
        count = chance.pick([0, 1, 1, 1, 1, 2, 3, chance.below(200)])
        way = chance.pick(["draw", "halves", "next"])
        if way == "next" and (f"{name} {dtype}" not in SINGLE_CALLS or len(row) > 2):
            way = "draw"
        streams = 3 if way != "next" and chance.one_in(8) else 0

        def line(count: int, streams: int = 0) -> str:
            return request_line(name, dtype, "-", [0, 0, streams, 0, 0, count], keys.split(), row)

        if count:
            coupling = coupling_of(name, row)
            self.inside_draw &= self.run == self.call
            if self.inside_draw and clash(name, self.coupling, coupling):
                self.spare.add(len(self.stand_in))
                self.stand_in.append(f"cursor draw {line(1)}")
                self.inside_draw = False
            self.inside_draw ^= count % 2 == 1
            self.run, self.coupling = self.call, coupling
        self.say(way, line(count, streams))

    def step(self) -> None:
        kind = self.chance.below(24)
        if kind < 2:
            if self.inside_draw and self.coupling:
                self.couplings[len(self.stand_in)] = self.coupling
            self.say("checkpoint")
        elif kind < 4:
            self.say("resume")
        elif kind == 4:
            self.say("place")
        elif kind == 5:
            self.say("stream", self.chance.whole(48))
            self.inside_draw = False
        elif kind == 6:
            self.say(
                self.chance.pick(["draw", "next"]), "gamma f64 - 0 0 0 0 0 1 shape=-1.0 scale=1.0"
            )
        else:
            self.draw()

    def correct(self, answers: list[Answer]) -> list[Answer]:
        for index, coupling in self.couplings.items():
            fields = (answers[index] or b"").decode().split(":")[1:-1]
            body = ":".join(["randd-c2", *fields, f"coupling={coupling}"])
            answers[index] = sealed(body).encode()
        return [answer for index, answer in enumerate(answers) if index not in self.spare]

    def case(self) -> Case:
        self.open()
        for _ in range(2 + self.chance.below(30)):
            self.step()
        corrected = self.spare or self.couplings
        return Case(self.lines, (self.stand_in, self.correct) if corrected else None)


def series_with(entry: Entry) -> Group:
    """For an entry that came after 1.0.0: runs of it, between which its parameters or the
    distribution may change."""
    name = f"{entry.label} cursor"
    chance = Chance(name)
    cases = []
    for _ in range(40):
        engine, dtype = chance.pick(engines_of(entry)), chance.pick(entry.dtypes)
        origin = 0 if entry.on_sobol else chance.pick([0, chance.below(8), chance.whole(62)])
        lines = [f"open {engine} {chance.whole(64)} {chance.whole(48)} {origin}"]
        row = entry.choose(chance, dtype)
        for _ in range(12):
            row = entry.choose(chance, dtype) if chance.one_in(5) else row
            at = [
                0,
                0,
                chance.pick([0, 0, 0, 2]),
                0,
                0,
                chance.pick([0, 1, 1, 3, chance.below(50)]),
            ]
            asked = request_line(entry.name, dtype, "-", at, entry.keys, row)
            others = ["checkpoint", "resume", "place", "draw normal f32 - 0 0 0 0 0 1"]
            lines.append(chance.pick([f"draw {asked}"] * 6 + [f"halves {asked}", *others]))
        cases.append(Case([f"cursor {line}" for line in lines]))
    return Group(name, cases)


def cursor_groups() -> Iterator[Group]:
    for engine in WORD_ENGINES:
        chance = Chance(f"cursor {engine}")
        cases = [Script(chance, engine).case() for _ in range(SERIES)]
        yield Group(f"cursor {engine} kept", [case for case in cases if not case.stand_in])
        yield Group(f"cursor {engine} corrected", [case for case in cases if case.stand_in])
