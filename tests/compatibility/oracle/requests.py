"""The oracle's requests: at random addresses, at chosen words, and across thresholds."""

from collections.abc import Iterable, Iterator, Sequence

from .cases import Case, Group, request_line
from .chance import Chance
from .parameters import Entry, Row

STREAM_BITS = {"philox": 64, "xorwow": 64, "mrg32k3a": 51, "sobol": 64}
WORD_ENGINES = ("philox", "xorwow", "mrg32k3a")
EXTREME_WORDS = (0, 0, 1, 2**31 - 1, 2**31, 2**32 - 1, 2**32 - 1)


def length_of(entry: Entry, row: Row) -> int:
    given = dict(zip(entry.keys, row))
    if "dims" in given or "k" in given:
        return max(int(given["k" if "k" in given else "dims"]), 1)
    arrays = [x for x in row if isinstance(x, list) and entry.name != "categorical"]
    return max(len(arrays[0]), 1) if arrays else 1


def engines_of(entry: Entry) -> Sequence[str]:
    return ["sobol"] if entry.on_sobol else WORD_ENGINES


def case_at(
    entry: Entry, dtype: str, engine: str, at: Sequence[int], row: Row, options: Sequence[str] = ()
) -> Case:
    """Moves the address to where the entry has values."""
    seed, stream, streams, origin, offset, count = at
    if entry.on_sobol:
        origin, offset = 0, offset % 2**52
    if entry.name == "permutation" and seed % 8:
        options = [*options, "--epochs"]
    moved = [seed, stream, streams, origin, offset, count]
    return Case([request_line(entry.name, dtype, engine, moved, entry.keys, row, options)])


def address(chance: Chance, engine: str, length: int) -> list[int]:
    streams = 2 + chance.whole(5) if chance.one_in(4) else 1
    elements = chance.below(5000 if chance.one_in(16) else 400)
    count = 1 + (chance.below(9) if chance.one_in(8) else elements // streams // length)
    stream = min(chance.whole(STREAM_BITS[engine]), 2 ** STREAM_BITS[engine] - streams)
    # The last choice crosses a carry between the halves of Philox's counter.
    origin = chance.pick([0, chance.below(8), chance.whole(63), 2**34 - chance.below(64)])
    offset = chance.pick([0, chance.below(8), chance.whole(60)])
    return [chance.whole(64), stream, streams, origin, offset, count]


def rows_of(entry: Entry, dtype: str, chance: Chance, count: int) -> list[Row]:
    return [*entry.switches, *(entry.choose(chance, dtype) for _ in range(count))]


def plain(entry: Entry, dtype: str, engine: str) -> Group:
    name = f"{entry.label} {dtype} {engine}"
    chance = Chance(name)
    rows = rows_of(entry, dtype, chance, 128)
    asked = [(address(chance, engine, length_of(entry, row)), row) for row in rows]
    if (dtype, engine) == (entry.dtypes[0], engines_of(entry)[0]):
        asked += [([1, 2, 1, 3, 5, 2**18 // length_of(entry, row)], row) for row in entry.large()]
    return Group(name, [case_at(entry, dtype, engine, at, row) for at, row in asked])


def at_extreme_words(entry: Entry, dtype: str) -> Group:
    name = f"{entry.name} {dtype} words"
    chance = Chance(name)
    cases = []
    for _ in range(48):
        words = [chance.pick([*EXTREME_WORDS, chance.whole(32), chance.bits(32)]) for _ in range(4)]
        row = entry.choose(chance, dtype)
        request = request_line(entry.name, dtype, "philox", [0, 0, 1, 0, 0, 1], entry.keys, row)
        cases.append(Case([" ".join(["words", *map(str, words), request])]))
    return Group(name, cases)


def across_edges(entry: Entry, axis: str) -> Group:
    dtype = entry.dtypes[0]
    name = f"{entry.name} {dtype} edges-{axis}"
    chance = Chance(name)
    cases = []
    for row in rows_of(entry, dtype, chance, 300):
        words = [chance.bits(32) for _ in range(4)]
        ends = [chance.pick([chance.whole(64), chance.bits(64)]), chance.pick([0, 2**64 - 1])]
        if chance.one_in(2):
            ends = [2**64 - 1 - end for end in ends]
        if axis == "U0":
            words[2:] = 0, 0  # so that every candidate passes
        elif axis != "J0":  # from passing to failing
            ends = [0, 2**64 - 1] if axis == "U2" else [2**64 - 1, 0]
        request = request_line(entry.name, dtype, "philox", [0, 0, 1, 0, 0, 1], entry.keys, row)
        cases.append(Case([" ".join(["edge", axis, *map(str, ends + words), request])]))
    return Group(name, cases)


def plain_groups(entries: Iterable[Entry]) -> Iterator[Group]:
    for entry in entries:
        for dtype in entry.dtypes:
            yield from (plain(entry, dtype, engine) for engine in engines_of(entry))


def aimed_groups(entries: Iterable[Entry]) -> Iterator[Group]:
    for entry in entries:
        yield from (at_extreme_words(entry, dtype) for dtype in entry.dtypes if not entry.on_sobol)
        yield from (across_edges(entry, axis) for axis in entry.axes)
