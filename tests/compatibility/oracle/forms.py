"""The oracle's requests in the forms that came after release 1.0.0: narrow dtypes, a parameter for
each value, ids and boxes."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .cases import Case, Group
from .chance import Chance
from .parameters import Entry, Row
from .requests import STREAM_BITS, across_edges, address, at_extreme_words, case_at, length_of

ENGINES = ("philox", "philox", "xorwow", "mrg32k3a")


def column(chance: Chance, values: Sequence[Any]) -> Any:
    """One parameter of several rows, as elements that repeat."""
    if isinstance(values[0], str):
        return values[0]
    if not all(isinstance(value, int) for value in values):
        kind = "f32" if chance.one_in(8) else "f64"
    elif max(map(abs, values)) < 2**31:
        kind = chance.pick(["i32", "i64", "f64"])
    else:
        kind = "i64" if min(values) < 0 else "u64"
    return f"{kind}:{','.join(map(str, values))}"


def for_each_value(chance: Chance, rows: Sequence[Row]) -> Row:
    """A parameter that is the same in all the rows may stay a lone number."""
    return tuple(
        values[0] if len(set(values)) == 1 and chance.one_in(2) else column(chance, values)
        for values in zip(*rows)
    )


def any_engine(chance: Chance, entry: Entry) -> str:
    return "sobol" if entry.on_sobol else chance.pick(ENGINES)


def case_of(chance: Chance, entry: Entry, dtype: str, row: Row, engine: str = "") -> Case:
    engine = engine or any_engine(chance, entry)
    return case_at(entry, dtype, engine, address(chance, engine, length_of(entry, row)), row)


def per_value(entry: Entry, dtype: str) -> Group:
    name = f"{entry.name} {dtype} per-value"
    chance = Chance(name)
    cases = []
    for row in filter(None, entry.switches):
        other = chance.pick([each for each in entry.switches if len(each) == len(row)])
        for rows in [row], [row, other, row]:
            columns = tuple(column(chance, values) for values in zip(*rows))
            cases.append(case_of(chance, entry, dtype, columns, "philox"))
    for _ in range(40):
        rows = [entry.choose(chance, dtype) for _ in range(2 + chance.below(2))]
        cases.append(case_of(chance, entry, dtype, for_each_value(chance, rows)))
    return Group(name, cases)


def per_value_aimed(entry: Entry) -> Group:
    """Extreme words, and the thresholds of counts, which a search finds in this form."""
    aimed = [*at_extreme_words(entry, entry.dtypes[0]).cases[:16]]
    if "J0" in entry.axes:
        aimed += across_edges(entry, "J0").cases[::6]
    lines = (re.sub(r"=(?=[-\d]|inf)", "=f64:", case.lines[0]) for case in aimed)
    return Group(f"{entry.name} {entry.dtypes[0]} per-value-aimed", [Case([x]) for x in lines])


def shrunk(value: Any, limit: int) -> Any:
    """Most parameters from anywhere in a range are too large for a narrow dtype."""
    if isinstance(value, list):
        return value[: limit - 1] if limit < 10 else value
    if isinstance(value, int):
        return value % limit if value >= 0 else -(-value % limit)
    return math.fmod(value, limit) if isinstance(value, float) and math.isfinite(value) else value


def narrow(entry: Entry, dtype: str) -> Group:
    name = f"{entry.label} {dtype} narrow"
    chance = Chance(name)
    limits = [3] if dtype == "bool" else [3, 41, 127] if "8" in dtype else [3, 127, 30011, 2**63]

    def choose() -> Row:
        limit = chance.pick(limits)
        row = entry.choose(chance, "f32" if "f" in dtype else "i32")
        return tuple(shrunk(value, limit) for value in row)

    rows = [row for row in entry.switches if not row] + [choose() for _ in range(64)]
    if entry.takes_arrays:
        rows += [for_each_value(chance, [choose(), choose()]) for _ in range(32)]
    return Group(name, [case_of(chance, entry, dtype, row) for row in rows])


def box_option(chance: Chance) -> str:
    axes = 1 + chance.whole(3)
    texts = []
    for _ in range(axes):
        start, taken = chance.whole(40 // axes), 1 + chance.below(1 + 12 // axes)
        texts.append(f"{start + taken + chance.whole(40 // axes)}:{start}:{start + taken}")
    return f"--box={','.join(texts)}"


def layouts(entry: Entry) -> Group:
    dtype = entry.dtypes[0]
    name = f"{entry.label} {dtype} layouts"
    chance = Chance(name)
    cases = []
    for number in range(18):
        engine, row = any_engine(chance, entry), entry.choose(chance, dtype)
        if entry.takes_arrays and chance.one_in(3):
            row = for_each_value(chance, [row, entry.choose(chance, dtype)])
        has_ids, has_box = number % 3 != 0, number % 3 != 1
        stream, *ids = (chance.whole(STREAM_BITS[engine] - 1) for _ in range(4))
        at = [chance.whole(64), stream, 1 + chance.below(5), chance.whole(40), chance.whole(40)]
        at.append(0 if has_box else 1 + chance.below(20))
        options = [f"--ids={','.join(map(str, ids))}"] * has_ids + [box_option(chance)] * has_box
        cases.append(case_at(entry, dtype, engine, at, row, options))
    return Group(name, cases)


def form_groups(entries: Iterable[Entry]) -> Iterator[Group]:
    for entry in entries:
        yield from (narrow(entry, dtype) for dtype in entry.narrow_dtypes)
        yield from (per_value(entry, dtype) for dtype in entry.dtypes if entry.takes_arrays)
        yield layouts(entry)


def aimed_groups(entries: Iterable[Entry]) -> Iterator[Group]:
    return (per_value_aimed(entry) for entry in entries if entry.takes_arrays)
