"""Reads golden-hashes.tsv, and hashes the values that its entries name."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FILE = Path(__file__).with_name("golden-hashes.tsv")

# A hash covers the values at each of these, in turn. They can never change.
FIELDS = ("seed", "stream", "streams", "origin", "offset", "count")
ADDRESSES = [
    dict(zip(FIELDS, (42, 0, 1, 0, 0, 4096))),
    dict(zip(FIELDS, (0xFEDCBA9876543210, 2**50 + 2**32 - 2, 3, 2**61 + 3, 2**34 - 101, 203))),
]
ENGINES = ("philox", "xorwow", "mrg32k3a")
NO_HASH = "-"


@dataclass(frozen=True)
class Entry:
    distribution: str
    dtype: str
    settings: str  # NAME=VALUE words, as randc takes them
    engine: str

    def parameters(self) -> dict[str, Any]:
        pairs = (setting.split("=") for setting in self.settings.split())
        return {name: parse(text) for name, text in pairs}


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


def changed(hashes: Mapping[Entry, str]) -> list[Entry]:
    return [entry for entry, digest in recorded().items() if hashes[entry] != digest]
