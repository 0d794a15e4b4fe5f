"""Values in GPU memory, handed on through DLPack or the CUDA array interface."""

from __future__ import annotations

import ctypes
import re
from typing import Any

import numpy as np

from ._arguments import Shape
from ._dtypes import numpy_dtype
from ._errors import RefusedError
from ._library import lib
from ._memory import Lease

_DL_CUDA = 2
# Where the DLDevice is in a DLManagedTensor and in a DLManagedTensorVersioned.
_DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}
# From there to the DLDataType's code.
_TYPE_CODE_OFFSET = 12
# Not every NumPy exports these. Each goes as an integer of its width, and then gets its own code.
_STAND_INS: dict[str, tuple[str, int | None]] = {"bf16": ("u16", 4), "bool": ("u8", 6)}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def cuda_ordinal(device: object) -> int | None:
    """None for the CPU. A torch.device will do."""
    if device is None or str(device) == "cpu":
        return None
    if match := re.fullmatch(r"cuda(?::(\d{1,4}))?", str(device)):
        return int(match[1] or 0)
    raise RefusedError(f'device must be "cpu", "cuda" or "cuda:N", not {device!r}')


def _release(handle: ctypes.c_void_p) -> None:
    # A consumer may drop a tensor while kernels that read it are still queued, so wait for them.
    # If the wait fails, the context is lost and they will never run.
    lib.randd_device_wait(handle)
    lib.randd_device_release(handle)


class DeviceArray:
    """Finished values on a GPU, for torch.from_dlpack, cupy.from_dlpack and their kin.

    The memory is reused only after this and every tensor made from it are gone.
    """

    def __init__(self, handle: ctypes.c_void_p, shape: Shape, dtype: str, ordinal: int) -> None:
        self.shape, self._dtype, self._ordinal = shape, dtype, ordinal
        carried, self._type_code = _STAND_INS.get(dtype, (dtype, None))
        # This array is never read. It exists for NumPy's DLPack export, whose deleter is safe on
        # any thread and at exit, unlike one written in Python.
        self._carrier = Lease(lambda: _release(handle)).array(
            lib.randd_device_pointer(handle), shape, numpy_dtype(carried), writable=True
        )

    @property
    def dtype(self) -> np.dtype[Any]:
        """For bfloat16, only this needs ml_dtypes."""
        return numpy_dtype(self._dtype)

    @property
    def device(self) -> str:
        return f"cuda:{self._ordinal}"

    def __repr__(self) -> str:
        dtype = "bfloat16" if self._dtype == "bf16" else self.dtype
        return f"DeviceArray(shape={self.shape}, dtype={dtype}, device={self.device!r})"

    def __reduce__(self) -> Any:
        raise TypeError("a DeviceArray cannot be copied or pickled: make a tensor of it first")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._dtype == "bf16":
            raise AttributeError("the CUDA array interface has no bfloat16: use DLPack")
        data = (self._carrier.ctypes.data if self._carrier.size else 0, False)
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
        try:
            capsule = self._carrier.__dlpack__(max_version=max_version)
        except TypeError:  # before NumPy 2.1
            capsule = self._carrier.__dlpack__()
        name = _capsule_name(capsule)
        address = _capsule_pointer(capsule, name) + _DEVICE_OFFSETS[name]
        (ctypes.c_int32 * 2).from_address(address)[:] = [_DL_CUDA, self._ordinal]
        if self._type_code is not None:
            ctypes.c_uint8.from_address(address + _TYPE_CODE_OFFSET).value = self._type_code
        return capsule
