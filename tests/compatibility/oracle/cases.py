"""What the oracle is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

Answer = bytes | None  # None: refused


@dataclass(frozen=True)
class Case:
    """Lines for replay-calls, which are hashed together."""

    lines: Sequence[str]
    # For a case that was corrected after 1.0.0: lines for that release, and what turns its answers
    # to those into the right ones.
    stand_in: tuple[Sequence[str], Callable[[list[Answer]], list[Answer]]] | None = None


@dataclass(frozen=True)
class Group:
    """One row of oracle.tsv."""

    name: str
    cases: Sequence[Case]


def request_line(
    name: str,
    dtype: str,
    engine: str,
    address: Iterable[int],
    keys: Iterable[str],
    row: Any,
    options: Iterable[str] = (),
) -> str:
    """address is the seed, stream, streams, origin, offset and count."""

    def text(value: Any) -> str:
        return "".join(f"{x}," for x in value) if isinstance(value, list) else str(value)

    settings = (f"{key}={text(value)}" for key, value in zip(keys, row))
    return " ".join([name, dtype, engine, *map(str, address), *options, *settings])
