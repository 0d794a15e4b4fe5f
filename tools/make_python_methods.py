#!/usr/bin/env python3
"""Prints a Python method for each scalar distribution of the build in $RANDD_BUILD that has none.

The methods belong at the end of client/python/randd/_distributions.py, and may be edited there.
"""

import keyword
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import ROOT
from support.catalogue import portable_entries

FILE = ROOT / "client/python/randd/_distributions.py"
DOCSTRING_WIDTH = 92
# One argument a line, with a trailing comma, is a layout that the formatter leaves alone.
METHOD = """
    def {method}(
        self,
{signature}
        **options: Unpack[Options],
    ) -> Any:
{docstring}
        params: dict[str, Any] = {params}
        return self._cursor[self, "{name}", params, size, "{dtype}", options]
"""


def python_names(entry: Any) -> tuple[str, list[str]]:
    """Names the method and its arguments as NumPy does, or else as the catalogue does."""
    names = [each.name.replace("-", "_") for each in entry.parameters]
    names = [f"{name}_" if keyword.iskeyword(name) else name for name in names]
    for method in dir(np.random.Generator):
        if method.replace("_", "") == entry.name.replace("-", ""):
            # Older NumPy has signatures only in its docstrings.
            signature = re.search(r"\((.*?)size=", getattr(np.random.Generator, method).__doc__)
            theirs = re.findall(r"(\w+)[^,]*,", signature[1]) if signature else []
            return method, (theirs + names[len(theirs) :])[: len(names)]
    return entry.name.replace("-", "_"), names


def declaration(name: str, parameter: Any, with_default: bool) -> str:
    default = parameter.default_value
    if parameter.type == "word":
        words = ", ".join(f'"{word}"' for word in parameter.range.split(", "))
        kind, default = f"Literal[{words}]", f'"{default}"'
    elif parameter.type == "real":
        kind, default = "ArrayLike", default and repr(float(default)).replace("inf", 'float("inf")')
    else:
        kind = "ArrayLike"
    return f"{name}: {kind} = {default}" if with_default else f"{name}: {kind}"


def method_source(entry: Any) -> str:
    method, names = python_names(entry)
    pairs = list(zip(names, entry.parameters))
    numbers = [(name, each) for name, each in pairs if each.type != "word"]
    # Python allows no default before a required argument.
    signature = [
        declaration(name, each, all(later.default_value for _, later in numbers[index:]))
        for index, (name, each) in enumerate(numbers)
    ]
    words = [declaration(name, each, True) for name, each in pairs if each.type == "word"]
    signature += ["size: Size = None", *(["*", *words] if words else [])]
    params = "".join(f'{" " * 12}"{each.name}": {name},\n' for name, each in pairs)
    docstring = f'"""{entry.summary}"""'
    if len(docstring) > DOCSTRING_WIDTH:
        docstring = textwrap.fill(f'"""{entry.summary}', DOCSTRING_WIDTH) + '\n"""'
    return METHOD.format(
        method=method,
        signature="\n".join(f"        {each}," for each in signature),
        docstring=textwrap.indent(docstring, " " * 8),
        params=f"{{\n{params}        }}" if params else "{}",
        name=entry.name,
        dtype=entry.dtypes[0],
    )


def missing_methods() -> str:
    source = "".join(module.read_text() for module in FILE.parent.glob("*.py"))
    written = re.findall(r'self\._(?:sample\(|cursor\[\s*self,)\s*"([\w-]+)"', source)
    entries = [entry for name, entry in portable_entries().items() if name not in written]
    return "".join(method_source(entry) for entry in entries if not entry.is_vector)


if __name__ == "__main__":
    print(missing_methods(), end="")
