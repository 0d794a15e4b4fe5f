"""Reads golden-hashes.tsv, and hashes the values that its entries name."""

import hashlib
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import program, run

FILE = Path(__file__).with_name("golden-hashes.tsv")

# A hash covers the values at each of these, in turn. They can never change.
FIELDS = ("seed", "stream", "streams", "origin", "offset", "count")
ADDRESSES = [
    dict(zip(FIELDS, (42, 0, 1, 0, 0, 4096))),
    dict(zip(FIELDS, (0xFEDCBA9876543210, 2**50 + 2**32 - 2, 3, 2**61 + 3, 2**34 - 101, 203))),
]
ENGINES = ("philox", "xorwow", "mrg32k3a")
NO_HASH = "-"
ISAS = ("portable", "avx2", "avx512")


@dataclass(frozen=True)
class Entry:
    distribution: str
    dtype: str
    settings: str  # NAME=VALUE words, as randc takes them
    engine: str

    def parameters(self) -> dict[str, Any]:
        pairs = (setting.split("=") for setting in self.settings.split())
        return {name: parse(text) for name, text in pairs}


@dataclass(frozen=True)
class Written:
    """What write-values gave for an entry."""

    hash: str
    sampler: int
    samplers: int


def parse(text: str) -> Any:
    if "," in text:
        return [float(element) for element in text.split(",")]
    for kind in int, float:
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def recorded() -> dict[Entry, str]:
    rows = (line.split("\t") for line in FILE.read_text().splitlines() if line[0] != "#")
    return {
        Entry(distribution, dtype, " ".join(settings), engine): digest
        for philox, xorwow, mrg32k3a, distribution, dtype, *settings in rows
        for engine, digest in zip(ENGINES, (philox, xorwow, mrg32k3a))
        if digest != NO_HASH
    }


def hash_of(pieces: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(pieces)).hexdigest()[:16]


def drawn_hash(draw: Callable[..., bytes], entry: Entry) -> str:
    """draw is called as Wire.draw is."""
    fields = {"dtype": entry.dtype, "engine": entry.engine}
    return hash_of(
        draw(entry.distribution, entry.parameters(), **fields, **address) for address in ADDRESSES
    )


def has_isa(isa: str) -> bool:
    probe = run(program("write-values"), input="", env={"RANDD_ISA": isa}, status=None)
    return "this CPU lacks" not in probe.stderr


def written_by(command: Sequence[object], **options: Any) -> dict[Entry, Written]:
    """Runs a build of write-values over every recorded entry."""
    entries = list(recorded())
    lines = [
        [entry.distribution, entry.dtype, entry.engine, *address.values(), *entry.settings.split()]
        for entry in entries
        for address in ADDRESSES
    ]
    requests = "".join(" ".join(map(str, line)) + "\n" for line in lines).encode()
    output = io.BytesIO(run(*command, input=requests, text=False, timeout=590, **options).stdout)
    results = {}
    for entry in entries:
        pieces = []
        for _ in ADDRESSES:
            size, sampler, samplers = map(int, output.readline().split())
            pieces.append(output.read(size))
        results[entry] = Written(hash_of(pieces), sampler, samplers)
    return results


def changed(hashes: Mapping[Entry, str]) -> list[Entry]:
    return [entry for entry, digest in recorded().items() if hashes[entry] != digest]


def changed_in(written: Mapping[Entry, Written]) -> list[Entry]:
    return changed({entry: result.hash for entry, result in written.items()})
