"""Where a request's values go: a new array, the caller's, or GPU memory."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _library as c
from ._arguments import Shape
from ._client import Client, Transfer
from ._device import DeviceArray, cuda_ordinal
from ._dtypes import dtype_name, numpy_dtype
from ._errors import RefusedError
from ._library import lib

Out = NDArray[Any] | None


def wanted_dtype(dtype: DTypeLike | None, out: Out = None) -> str | None:
    if out is not None and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if dtype is None:
        return None if out is None else dtype_name(out.dtype)
    return dtype_name(dtype)


class Destination:
    def __init__(self, shape: Shape, dtype: str, out: Out, device: object) -> None:
        self._shape, self._dtype, self._ordinal = shape, dtype, cuda_ordinal(device)
        if out is None:
            self._out = np.empty(shape, numpy_dtype(dtype)) if self._ordinal is None else None
            return
        if self._ordinal is not None:
            raise RefusedError("out is host memory, so it cannot be given with a CUDA device")
        if out.dtype != numpy_dtype(dtype):
            raise TypeError(f"out has dtype {out.dtype}, but dtype is {numpy_dtype(dtype)}")
        if out.shape != shape:
            raise RefusedError(f"out has shape {out.shape}, but the values have shape {shape}")
        if not (out.flags.c_contiguous and out.flags.writeable):
            raise RefusedError("out must be C-contiguous and writable")
        self._out = out

    def fill(self, client: Client, request: c.Request, served: Callable[[c.Reply], None]) -> Any:
        """Gives the values. served is told how, once they are complete."""
        if self._ordinal is None:
            with Transfer(client, request, self._out) as transfer:
                transfer.wait()
                served(transfer.reply)
            return self._out
        handle = ctypes.c_void_p()
        client.check(lib.randd_device_fill(client.handle, request, self._ordinal, handle))
        array = DeviceArray(handle, self._shape, self._dtype, self._ordinal)
        served(lib.randd_last_reply(client.handle).contents)
        return array
