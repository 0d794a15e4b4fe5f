"""The catalogue, as the daemon of the build describes it."""

import functools
from contextlib import redirect_stdout
from typing import Any

from .daemon import Daemon

NARROW_DTYPES = ("f16", "bf16", "bool", "u8", "i8", "u16", "i16")


@functools.cache
def catalogue() -> Any:
    # A Daemon prints its log when it ends.
    with redirect_stdout(None), Daemon("--backend", "cpu") as daemon, daemon.connect() as wire:
        return wire.catalogue()


def portable_entries() -> dict[str, Any]:
    return {entry.name: entry for entry in catalogue().distributions if "philox" in entry.engines}


def sobol_entries() -> dict[str, Any]:
    return {entry.name: entry for entry in catalogue().distributions if "sobol" in entry.engines}


def wide_dtypes(entry: Any) -> list[str]:
    """Those that samplers make, and that <randd/sample.h> has."""
    return [dtype for dtype in entry.dtypes if dtype not in NARROW_DTYPES]
