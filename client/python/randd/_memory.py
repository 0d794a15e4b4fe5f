"""NumPy arrays over memory that librandd owns."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Shape
from ._client import free_with


class Lease:
    """Calls release when the last array over the memory, and every view of one, is gone."""

    def __init__(self, release: Callable[[], object]) -> None:
        free_with(self, release)

    def array(
        self, address: int | None, shape: Shape, dtype: np.dtype[Any], *, writable: bool
    ) -> NDArray[Any]:
        # NumPy takes no null pointer, even for an empty array.
        data = (address or dtype.itemsize, not writable)
        # A typestr cannot name bfloat16.
        interface = {"version": 3, "shape": shape, "typestr": f"<u{dtype.itemsize}", "data": data}
        return np.asarray(SimpleNamespace(__array_interface__=interface, lease=self)).view(dtype)
