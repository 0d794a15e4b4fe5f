#!/usr/bin/env python3
"""Prints docs/distributions.md from the catalogue of the daemon in $RANDD_BUILD."""

import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.catalogue import catalogue, portable_entries, sobol_entries

INTRODUCTION = """\
<!-- Written by tools/make_distributions_page.py from the entries in core/. -->
# Distributions

Inside the ranges on this page, values follow the distribution as far as its reach. Outside them,
and for NaN, the request is refused with the parameter and the rule that it broke. `randc list NAME`
prints the same facts, and [streams.md](streams.md) defines each sampler.

- Meanings follow NumPy's `Generator` unless an entry says otherwise.
- The first dtype is the default. An integer dtype never changes the values, except in `bits`.
- A [narrow dtype](streams.md#narrow-dtypes) has the ranges of `f32` or `i32`, less any parameters
  whose values could overflow it.
- With `philox`, `xorwow` and `mrg32k3a`, any number of a scalar distribution may be an array: one
  for each value. `permutation` takes no arrays.
- Ranges include their ends. A range in parentheses replaces the first one for that dtype.
- Where a reach says that the dtype's spacing takes over, values are still served, but they are a
  few neighbouring numbers and their variance can be far off. Short of that it is within 1%.
- `mrg32k3a` resolves nothing finer than 2^-32: any reach stops there, and it refuses rarer events.
"""

SOBOL = """\
## With `sobol`

Value `i` is [Sobol point](streams.md#sobol-points) `i`, with each coordinate turned into the
distribution by inversion. So every value is a vector, and no parameter is an array with an element
for each value. Distributions that do not invert are refused.

These are served, with the dtypes and parameters above: {entries}.
"""
TABLE_HEADING = "| Parameter | Type | Default | Range |\n|---|---|---|---|\n"


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def paragraph(text: str) -> str:
    return textwrap.fill(text.replace("*", r"\*"), 100, break_on_hyphens=False) + "\n"


def row(parameter: Any) -> str:
    default = f"`{parameter.default_value}`" if parameter.default_value else "required"
    allowed = parameter.range.replace("|", r"\|").replace("*", r"\*")
    return f"| `{parameter.name}` | {parameter.type} | {default} | {allowed} |\n"


def section(entry: Any) -> list[str]:
    vector = " Each value is a vector." if entry.is_vector else ""
    parts = [
        f"### `{entry.name}`\n",
        paragraph(f"{entry.summary}{vector} In {names(entry.dtypes)}."),
    ]
    if entry.parameters:
        parts.append(TABLE_HEADING + "".join(map(row, entry.parameters)))
    return [*parts, paragraph(f"Reach: {entry.reach}")]


def entries_by(facts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each fact, the entries of sobol that have it."""
    found: dict[str, list[str]] = {}
    for fact, name in facts:
        found.setdefault(fact, []).append(name)

    def described(having: list[str]) -> str:
        others = [name for name in sobol_entries() if name not in having]
        if len(having) <= len(others):
            return names(having)
        return f"All except {names(others)}" if others else "All"

    return {fact: described(having) for fact, having in found.items()}


def sobol_section() -> list[str]:
    """Its entries repeat those of the other portable engines, so it gives only what differs."""
    entries, plain = sobol_entries().items(), portable_entries()
    assert all(entry.dtypes == plain[name].dtypes for name, entry in entries)
    changed = entries_by(
        (row(parameter), name)
        for name, entry in entries
        for parameter in entry.parameters
        if parameter not in plain[name].parameters
    )
    heading = TABLE_HEADING.replace("| P", "| Entries | P").replace("\n|", "\n|---|")
    rows = sorted(changed.items(), key=lambda item: not item[1].startswith("All"))
    reaches = entries_by((entry.reach, name) for name, entry in entries)
    return [
        *map(paragraph, SOBOL.format(entries=names(sobol_entries())).split("\n\n")),
        "These parameters are added, or differ:\n",
        heading + "".join(f"| {having} {text}" for text, having in rows),
        "| Entries | Reach |\n|---|---|\n"
        + "".join(f"| {having} | {reach} |\n" for reach, having in reaches.items()),
    ]


def page() -> str:
    groups: dict[str, list[str]] = {}
    for entry in catalogue().distributions:
        if "sobol" not in entry.engines:
            groups.setdefault(names(entry.engines), []).extend(section(entry))
    parts = [INTRODUCTION]
    for engines, sections in groups.items():
        parts += [f"## With {engines}\n", *sections]
        if "`philox`" in engines:
            parts += sobol_section()
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
