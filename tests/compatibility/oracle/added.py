"""The entries that were added after release 1.0.0.

tools/record_oracle.py describes each in a line of added.jsonl, from the catalogue and from its
cases in core/statistical/cases.py. Those may change later, but the line and its requests never do.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from support.catalogue import NARROW_DTYPES, wide_dtypes

from . import joint
from .chance import Chance, around
from .parameters import Chooser, Entry, Range, Row, array, one_of, real

FILE = Path(__file__).with_name("added.jsonl")
MAX_ARRAY_LENGTH = 300

Json = dict[str, Any]


def stored() -> list[Json]:
    return [json.loads(line) for line in FILE.read_text().splitlines()]


def describe_parameter(listed: Any) -> Json:
    allowed = listed.range.split(";")[0]
    described = {"name": listed.name, "type": listed.type}
    if listed.type == "word":
        return {**described, "words": allowed.split(", ")}
    if listed.type == "array":
        allowed = allowed.partition("each ")[2]
    # The bounds for 32-bit dtypes come second, if they differ.
    bounds = [list(map(float, pair)) for pair in re.findall(r"(\S+) to ([^\s)]+)", allowed)]
    if allowed.startswith(("any", "finite")):
        bounds.insert(0, [-(2.0**63), 2.0**63] if listed.type == "integer" else [-1e308, 1e308])
    return {**described, "bounds": bounds[0], "narrow_bounds": bounds[-1]}


def describe(listed: Any, cases: Iterable[Mapping[str, Any]]) -> Json:
    """listed is an entry of the daemon's catalogue, and cases are parameters by name."""

    def value(parameter: Any, case: Mapping[str, Any]) -> Any:
        given = case.get(parameter.name, parameter.default_value)
        if parameter.type == "array":
            return [float(element) for element in given[:MAX_ARRAY_LENGTH]]
        return {"real": float, "integer": int, "word": str}[parameter.type](given)

    rows = [[value(parameter, case) for parameter in listed.parameters] for case in cases]
    kinds = {parameter.type for parameter in listed.parameters} - {"word"}
    is_scalar = not listed.is_vector and listed.name not in joint.CHOOSERS
    return {
        "name": listed.name,
        "on_sobol": "sobol" in listed.engines,
        "dtypes": wide_dtypes(listed),
        "narrow_dtypes": [dtype for dtype in listed.dtypes if dtype in NARROW_DTYPES],
        "takes_arrays": is_scalar and bool(kinds) and "array" not in kinds,
        "parameters": list(map(describe_parameter, listed.parameters)),
        "rows": [row for index, row in enumerate(rows) if row not in rows[:index]],
    }


def range_of(parameter: Json) -> Range:
    if parameter["type"] == "word":
        return one_of(*parameter["words"])
    low, high = parameter["bounds"]
    if parameter["type"] == "array":
        return array(MAX_ARRAY_LENGTH, low, high)
    if parameter["type"] == "integer" and (low, high) == (0, 1):
        return one_of(0, 1, 1)
    number = real(low, high, tuple(parameter["narrow_bounds"]))
    if parameter["type"] == "integer":
        return lambda chance, dtype: int(number(chance, dtype))
    return number


def with_neighbours(row: list[Any]) -> Iterator[Row]:
    """The row, and each of its reals moved by one ulp either way."""
    yield tuple(row)
    for index, value in enumerate(row):
        if isinstance(value, float):
            yield from ((*row[:index], near, *row[index + 1 :]) for near in around(value)[::2])


def chooser_of(description: Json) -> Chooser:
    ranges = list(map(range_of, description["parameters"]))
    joint_chooser = joint.CHOOSERS.get(description["name"])

    def choose(chance: Chance, dtype: str) -> Row:
        """It keeps some of a row, since random parameters seldom meet a condition between them."""
        first = joint_chooser(chance, dtype) if joint_chooser else ()
        pairs = list(zip(chance.pick(description["rows"]), ranges))[len(first) :]
        return (
            *first,
            *(kept if chance.one_in(3) else draw(chance, dtype) for kept, draw in pairs),
        )

    return choose


def large_rows(description: Json) -> Iterable[Row]:
    if description["name"] in joint.LARGE:
        return joint.LARGE[description["name"]]()
    # Sobol's entries end with dims and scramble.
    own = description["rows"][0][:-2]
    return [(*own, 21201, 0), (*own, 21201, 1), (*own, 1, 1)] if description["on_sobol"] else []


def axes_of(description: Json) -> list[str]:
    """Any scalar sampler may reject, and only a count has thresholds too."""
    if description["on_sobol"] or description["name"] in joint.CHOOSERS:
        return []
    return ["U2"] if description["dtypes"][0].startswith("f") else ["J0", "U0", "U2"]


def entry_of(description: Json) -> Entry:
    return Entry(
        description["name"],
        keys=[parameter["name"] for parameter in description["parameters"]],
        dtypes=description["dtypes"],
        choose=chooser_of(description),
        switches=[near for row in description["rows"] for near in with_neighbours(row)],
        axes=axes_of(description),
        large=lambda: large_rows(description),
        narrow_dtypes=description["narrow_dtypes"],
        takes_arrays=description["takes_arrays"],
        on_sobol=description["on_sobol"],
    )
