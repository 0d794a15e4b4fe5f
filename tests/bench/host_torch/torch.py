"""As much of PyTorch as the rows of tensors use, in host memory.

With $HOST_TORCH_SPOIL set, a tensor's last element is wrong when it is read back.
"""

import os
from types import SimpleNamespace
from typing import Any

import numpy as np

__version__ = "host"
cuda = SimpleNamespace(is_available=lambda: True, synchronize=lambda: None)


class Tensor:
    """None is made, so randd takes the arrays below through DLPack."""


class HostArray:
    def __init__(self, values: Any) -> None:
        self.values = np.asarray(values, np.float32)

    def __dlpack__(self, **options: Any) -> Any:
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self.values.__dlpack_device__()

    def __mul__(self, _other: object) -> "HostArray":
        return self

    __add__ = __matmul__ = __mul__

    def cpu(self) -> "HostArray":
        return self

    def numpy(self) -> Any:
        self.values.flat[-1] += "HOST_TORCH_SPOIL" in os.environ
        return self.values


def full(shape: tuple[int, ...], value: float, device: str) -> HostArray:
    return HostArray(np.full(shape, value))


def randn(*shape: int, device: str = "", out: HostArray | None = None) -> HostArray:
    out = out or HostArray(np.empty(shape, np.float32))
    out.values.fill(0)
    return out


empty = randn
