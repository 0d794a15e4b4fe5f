"""NumPy arrays over memory that librandd or another library owns."""

import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Shape


class Lease:
    """Calls release when it is collected. Not at exit: threads may still run."""

    def __init__(self, release: Callable[[], object]) -> None:
        weakref.finalize(self, release).atexit = False


def view(
    address: int, shape: Shape, dtype: np.dtype[Any], owner: object, *, writable: bool
) -> NDArray[Any]:
    """It keeps owner alive, and so does every view of it."""
    # NumPy takes no null pointer, even for an empty array.
    data = (address or dtype.itemsize, not writable)
    # A typestr cannot name bfloat16.
    interface = {"version": 3, "shape": shape, "typestr": f"<u{dtype.itemsize}", "data": data}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner)).view(dtype)
