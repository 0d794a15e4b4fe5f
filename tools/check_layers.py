#!/usr/bin/env python3
"""Fails on an include that points up a layer, or closes a circle between modules or folders.

A module is the .c, .cu, .h and .cuh files of one name in one folder. Run it with no arguments.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

# The layers of a folder, from the top down. A name is one of its modules or folders, and may
# include those of lower layers. Of "a, b" one may include the other, and of "a | b" neither may.
LAYERS = {
    "": ["tests/", "bench/", "daemon/ | client/", "gpu/ | proto/", "core/", "include/"],
    "include/": ["randd | randd/"],
    "include/randd/": ["sample", "sample/"],
    "include/randd/sample/": [
        "directions | shuffle",
        "functions",
        "distributions/ | single",
        "rng",
        "call | common/ | retry",
        "distribution | philox",
        "parameter | result",
        "dtype | math/",
        "flags | inline",
    ],
    "bench/": ["main", "rows/", "peers/", "gpu/", "photons/", "harness/"],
    "daemon/": [
        "main",
        "io/",
        "session/",
        "workers/",
        "backend/",
        "tenancy/",
        "config/",
        "service/",
    ],
    "daemon/io/": [
        "server",
        "acceptor",
        "listener | loop | users",
        "connection",
        "buffers",
        "busy_poll | channel",
        "tls",
    ],
    "daemon/session/": [
        "session",
        "requests | report",
        "routing",
        "blocks | readahead",
        "mappings",
        "pacing | replies",
        "peer",
        "inbox | outbox",
        "decode",
        "spec | strict",
        "arrays",
    ],
    "client/": ["cli/ | examples/ | python/", "lib/", "text/"],
    "client/lib/": [
        "cursor/ | cuda_calls | cuda_module/",
        "api",
        "reactor",
        "transfer",
        "split",
        "route",
        "sources/ | stripes",
        "failover | sinks/",
        "wire/",
        "gpu/",
        "common/",
    ],
}

SUFFIXES = (".c", ".cu", ".h", ".cuh", ".def", ".inc")
INCLUDE_PATH = ("", "include")

Table = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Include:
    file: str
    line: int
    written: str  # with its quotes or angle brackets
    target: str | None  # the file of ours that it names

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: includes {self.written}"


def includes_of(file: str, sources: Mapping[str, str]) -> Iterator[Include]:
    for number, line in enumerate(sources[file].split("\n"), 1):
        if found := re.match(r'\s*#\s*include\s*("[^"]*"|<[^>]*>|\w+)', line):
            written = found[1]
            beside = [os.path.dirname(file)] if written[0] == '"' else []
            paths = [os.path.join(folder, written[1:-1]) for folder in (*beside, *INCLUDE_PATH)]
            ours = (path for path in map(os.path.normpath, paths) if path in sources)
            yield Include(file, number, written, next(ours, None))


def name_in(folder: str, file: str) -> str:
    """The module or folder, directly inside this folder, that holds the file."""
    name, slash, _ = file.removeprefix(folder).partition("/")
    # A .def file is a list that any module may expand, so it stands alone.
    return name + slash if slash or name.endswith(".def") else os.path.splitext(name)[0]


def common_folder(file: str, other: str) -> str:
    common = os.path.commonpath([os.path.dirname(file), os.path.dirname(other)])
    return f"{common}/" if common else ""


def places(layers: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Each name's depth, and its side of any bar."""
    return {
        name.strip(): (depth, side)
        for depth, layer in enumerate(layers)
        for side, names in enumerate(layer.split("|"))
        for name in names.split(",")
    }


def table_faults(files: Sequence[str], table: Table) -> Iterator[str]:
    for folder, layers in table.items():
        listed = places(layers).keys()
        present = {name_in(folder, file) for file in files if file.startswith(folder)}
        for name in sorted(present - listed):
            yield f"{folder}{name} is in no layer: add {name!r} to LAYERS[{folder!r}]"
        for name in sorted(listed - present):
            yield f"LAYERS[{folder!r}] names {name!r}, which has no source file"


def broken_rule(folder: str, own: str, other: str, table: Table) -> str | None:
    listed = places(table.get(folder, []))
    if own in listed and other in listed:
        (depth, side), (other_depth, other_side) = listed[own], listed[other]
        if other_depth < depth:
            return f"{folder}{other} is in a layer above {folder}{own}"
        if other_depth == depth and other_side != side:
            return f"{folder}{own} and {folder}{other} may not include each other"
    return None


def circles(edges: dict[tuple[str, str], Include]) -> Iterator[str]:
    """Drops one edge of each circle that it finds, to go on to the next."""
    while True:
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for module, included in edges:
            sorter.add(included, module)
        try:
            return sorter.prepare()
        except CycleError as error:
            circle = error.args[1]
        steps = list(pairwise(circle))
        yield "\n    ".join([f"a circle: {' -> '.join(circle)}", *(str(edges[s]) for s in steps)])
        del edges[steps[0]]


def faults(sources: Mapping[str, str], table: Table) -> Iterator[str]:
    """sources has the text of each file, by its path from the root."""
    yield from table_faults(list(sources), table)
    edges: dict[tuple[str, str], Include] = {}
    for include in (include for file in sources for include in includes_of(file, sources)):
        if not include.target:
            if not include.written.startswith("<"):
                yield f"{include}, which names no source file"
            continue
        # An include joins two names of the deepest folder that holds both files. So one graph
        # finds the circles between modules and those between folders.
        folder = common_folder(include.file, include.target)
        own, other = name_in(folder, include.file), name_in(folder, include.target)
        if rule := broken_rule(folder, own, other, table):
            yield f"{include}, but {rule}"
        elif own != other:
            edges.setdefault((folder + own, folder + other), include)
    yield from circles(edges)


def read_sources(root: Path) -> dict[str, str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=root, text=True).split("\0")
    files = [file for file in sorted(listed) if file.endswith(SUFFIXES) and (root / file).exists()]
    return {file: (root / file).read_text() for file in files}


def main() -> int:
    sources = read_sources(Path(__file__).resolve().parents[1])
    found = list(faults(sources, LAYERS))
    print(*found, f"{len(found)} faults in {len(sources)} files", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
