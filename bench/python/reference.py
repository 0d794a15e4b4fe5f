"""What the Python package's timed calls are checked against: one plain draw from `local`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import randd

SEED = 42


def normals(count: int, dtype: Any, offset: int = 0) -> NDArray[Any]:
    rng = randd.Generator(SEED, server="local")
    rng.seek(offset, "normal", dtype=dtype)
    values: NDArray[Any] = rng.draw("normal", count, dtype=dtype)
    return values


def require_same(values: NDArray[Any], expected: NDArray[Any]) -> None:
    bits = f"u{expected.itemsize}"
    if not np.array_equal(values.ravel().view(bits), expected.view(bits)):
        raise ValueError("wrong bytes: the values differ from what local gives")
