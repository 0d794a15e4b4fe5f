"""Where a request's values go: a new array, the caller's on the host or a GPU, or a daemon's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _foreign, _native
from ._arguments import Shape
from ._client import Server, borrow
from ._device import DeviceArray, cuda_ordinal
from ._dtypes import DLPACK_TYPES, DType, dtype_name, numpy_dtype, torch_name
from ._errors import RefusedError
from ._foreign import Memory
from ._memory import view
from ._reply import Served


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsCudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


Out: TypeAlias = NDArray[Any] | SupportsDLPack | SupportsCudaArray | None
Target: TypeAlias = NDArray[Any] | Memory | None


def target_of(out: Out) -> Target:
    return out if out is None or isinstance(out, np.ndarray) else _foreign.describe_out(out)


def wanted_dtype(dtype: DType | None, out: Out | Target = None) -> str | None:
    name = None if dtype is None else dtype_name(dtype)
    if out is None or (name and isinstance(out, np.ndarray)):
        return name
    if isinstance(out, np.ndarray):
        return dtype_name(out.dtype)
    # Some of NumPy's methods have these as defaults, and they give way to a tensor's own.
    if name in (None, "f64", "i64"):
        return (out if isinstance(out, Memory) else _foreign.describe(out)).dtype
    return name


def _check(out: NDArray[Any] | Memory, shape: Shape, dtype: str) -> None:
    if isinstance(out, Memory):
        own, is_usable = out.dtype, out.is_dense and out.is_writable
    else:
        own, is_usable = dtype_name(out.dtype), out.flags.c_contiguous and out.flags.writeable
    if own != dtype:
        raise TypeError(f"out has dtype {torch_name(own)}, but dtype is {torch_name(dtype)}")
    if out.shape != shape:
        raise RefusedError(f"out has shape {out.shape}, but the values have shape {shape}")
    if not is_usable:
        raise RefusedError("out must be C-contiguous and writable")


class Destination:
    """Its values are the result, once it is filled."""

    def __init__(self, shape: Shape, dtype: str, out: Target = None, device: object = None) -> None:
        self._shape, self._dtype, self._ordinal = shape, dtype, cuda_ordinal(device)
        if out is not None:
            if self._ordinal is not None:
                raise RefusedError("out says where the values go, so it takes no CUDA device")
            _check(out, shape, dtype)
        elif self._ordinal is None:
            out = np.empty(shape, numpy_dtype(dtype))
        self.values: Any = out.source if isinstance(out, Memory) else out
        if isinstance(out, Memory) and out.device is None:
            bits = np.dtype(f"u{DLPACK_TYPES[dtype][1] // 8}")
            out = view(out.address, shape, bits, out, writable=True)
        # An array is on the host, and a Memory on a GPU.
        self.target = out

    def fill(
        self, server: Server, request: _native.Request, on_gpu: Sequence[Memory] = ()
    ) -> Served:
        """on_gpu are the request's parameters that are there."""
        if isinstance(self.target, Memory):
            served = _launch(request, self.target, on_gpu)
            _foreign.note_fill(self.values)
            return served
        if self._ordinal is None:
            with borrow(server) as client, client.start(request, self.target) as transfer:
                _foreign.note_fill(self.values)
                return transfer.wait()
        _native.refuse_capture(_foreign.current_stream(self._ordinal))
        _native.release_dropped()
        with borrow(server) as client, client.start(request, self._ordinal) as transfer:
            served = transfer.wait()
            memory = transfer.take_memory()
        self.values = DeviceArray(memory, self._shape, self._dtype, self._ordinal)
        return served


def _launch(request: _native.Request, out: Memory, params: Sequence[Memory]) -> Served:
    assert out.device is not None
    others = {each.stream for each in params if each.device == out.device} - {out.stream}
    for stream in others:
        _native.order_streams(stream, out.stream, out.device)
    served = _native.cuda_fill(request, out.address, _foreign.nbytes(out), out.stream)
    # Their owners may now change or free them.
    for stream in others:
        _native.order_streams(out.stream, stream, out.device)
    return served


def cuda_check() -> None:
    """Waits until the GPU has checked all parameters in its memory, and raises for a bad one."""
    _native.cuda_check()
