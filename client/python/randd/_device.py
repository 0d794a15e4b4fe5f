"""Values in a daemon's GPU memory, handed on through DLPack or the CUDA array interface."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from . import _native
from ._arguments import Shape
from ._dtypes import DLPACK_TYPES, numpy_dtype, torch_name
from ._errors import RefusedError
from ._foreign import current_device

_DL_CUDA = 2


def cuda_ordinal(device: object) -> int | None:
    """None for the CPU. A torch.device will do."""
    if device is None or str(device) == "cpu":
        return None
    if match := re.fullmatch(r"cuda(?::(\d{1,4}))?", str(device)):
        return int(match[1]) if match[1] else current_device()
    raise RefusedError(f'device must be "cpu", "cuda" or "cuda:N", not {device!r}')


class DeviceArray:
    """Finished values on a GPU, for torch.from_dlpack, cupy.from_dlpack and their kin.

    The memory is reused only after this and every tensor made from it are gone.
    """

    def __init__(
        self, memory: _native.DeviceMemory, shape: Shape, dtype: str, ordinal: int
    ) -> None:
        self._memory, self.shape, self._dtype, self._ordinal = memory, shape, dtype, ordinal

    @property
    def dtype(self) -> np.dtype[Any]:
        """For bfloat16, only this needs ml_dtypes."""
        return numpy_dtype(self._dtype)

    @property
    def device(self) -> str:
        return f"cuda:{self._ordinal}"

    def __repr__(self) -> str:
        dtype = torch_name(self._dtype)
        return f"DeviceArray(shape={self.shape}, dtype={dtype}, device={self.device!r})"

    def __reduce__(self) -> Any:
        raise TypeError("a DeviceArray cannot be copied or pickled: make a tensor of it first")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._dtype == "bf16":
            raise AttributeError("the CUDA array interface has no bfloat16: use DLPack")
        data = (self._memory.address if math.prod(self.shape) else 0, False)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": data}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DL_CUDA, self._ordinal

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The values are complete, so no stream has to wait."""
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError(f"a DeviceArray is only shared, on {self.device}, and never copied")
        is_versioned = max_version is not None and max_version[0] >= 1
        code = DLPACK_TYPES[self._dtype]
        return self._memory.to_dlpack(self.shape, code, self._ordinal, is_versioned)
