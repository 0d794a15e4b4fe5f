#!/usr/bin/env python3
"""Prints docs/distributions.md from the catalogue of the daemon in $RANDD_BUILD."""

import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.catalogue import catalogue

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
- With a portable engine, any number of a scalar distribution may be an array: one for each value.
- Ranges include their ends. A range in parentheses replaces the first one for that dtype.
- Where a reach says that the dtype's spacing takes over, values are still served, but they are a
  few neighbouring numbers and their variance can be far off. Short of that it is within 1%.
- `mrg32k3a` resolves nothing finer than 2^-32: any reach stops there, and it refuses rarer events.
"""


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
        heading = "| Parameter | Type | Default | Range |\n|---|---|---|---|\n"
        parts.append(heading + "".join(map(row, entry.parameters)))
    return [*parts, paragraph(f"Reach: {entry.reach}")]


def page() -> str:
    groups: dict[str, list[str]] = {}
    for entry in catalogue().distributions:
        groups.setdefault(names(entry.engines), []).extend(section(entry))
    parts = [INTRODUCTION]
    for engines, sections in groups.items():
        parts += [f"## With {engines}\n", *sections]
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
