"""Other libraries' arrays: PyTorch's, CuPy's, and any with DLPack or the CUDA array interface.

Neither library is imported here. An object of one can only come from a program that has done so.
"""

from __future__ import annotations

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._dtypes import DLPACK_TYPES, ELEMENT_DTYPES, dtype_name, numpy_dtype, torch_name
from ._errors import RefusedError

_Shape = tuple[int, ...]
_DL_HOSTS = (1, 3)  # pageable and pinned
_DL_GPUS = (2, 13)  # device and managed
_DL_NAMES = {code: name for name, code in DLPACK_TYPES.items()}
# DLPack and the array interface write 1 for the stream that CUDA's calls also know as 0.
_DEFAULT_STREAM = 1


class Memory(NamedTuple):
    """An array as librandd needs it. The extension reads the fields by position."""

    address: int
    shape: _Shape
    dtype: str  # the catalogue's name
    device: int | None  # None on the host
    stream: int  # on which its library now queues work
    is_dense: bool  # C-contiguous
    is_writable: bool
    source: Any
    keeper: Any = None


def _is_torch(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _is_cupy(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("cupy"), "ndarray", ()))


def is_tensor(value: object) -> bool:
    return _is_torch(value) or _is_cupy(value)


def _started_torch() -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


def tracing_compiler() -> Any:
    """torch.compiler while it is tracing the caller, and otherwise None."""
    compiler: Any = getattr(sys.modules.get("torch"), "compiler", None)
    return compiler if hasattr(compiler, "is_compiling") and compiler.is_compiling() else None


def current_device() -> int:
    # PyTorch puts off telling CUDA of a device until it has work for it.
    return int(torch.cuda.current_device()) if (torch := _started_torch()) else _native.device_of(0)


def current_stream(device: int) -> int:
    """For an array that does not say: PyTorch's, else CuPy's, else CUDA's default."""
    if (torch := _started_torch()) and (stream := torch.cuda.current_stream(device).cuda_stream):
        return int(stream)
    cupy = sys.modules.get("cupy")
    return int(cupy.cuda.get_current_stream(device).ptr) if cupy else 0


def is_on_gpu(value: Any) -> bool:
    if _is_torch(value):
        return bool(value.is_cuda)
    if hasattr(value, "__dlpack_device__"):
        return value.__dlpack_device__()[0] in _DL_GPUS
    return hasattr(value, "__cuda_array_interface__")


def _in_c_order(shape: _Shape, strides: _Shape | None, step: int) -> bool:
    for length, stride in zip(reversed(shape), reversed(strides or ())):
        if length > 1 and stride != step:
            return 0 in shape
        step *= length
    return True


def _from_torch(tensor: Any) -> Memory:
    device, stream = None, 0
    if tensor.is_cuda:
        device = tensor.get_device()
        # torch.cuda.current_stream takes longer than the launch.
        stream = sys.modules["torch"]._C._cuda_getCurrentRawStream(device)
    address = tensor.data_ptr()
    if (device is None and not tensor.is_cpu) or (not address and tensor.numel()):
        raise TypeError(
            f"a {type(tensor).__name__} on {tensor.device} has no CPU or CUDA memory of its own"
        )
    is_dense = tensor.is_contiguous() and not tensor.is_neg()
    dtype = dtype_name(tensor.dtype)
    return Memory(address, tuple(tensor.shape), dtype, device, stream, is_dense, True, tensor)


def _from_cupy(array: Any) -> Memory:
    device, dtype, is_dense = array.device.id, dtype_name(array.dtype), array.flags.c_contiguous
    stream = sys.modules["cupy"].cuda.get_current_stream(device).ptr
    return Memory(array.data.ptr, array.shape, dtype, device, stream, is_dense, True, array)


def _from_interface(array: Any, interface: dict[str, Any]) -> Memory:
    if interface.get("mask") is not None:
        raise TypeError("a masked CUDA array cannot be used")
    (address, is_read_only), shape = interface["data"], tuple(interface["shape"])
    dtype = np.dtype(interface["typestr"])
    device = _native.device_of(address or 0)
    stream = interface.get("stream") or current_stream(device)
    is_dense = _in_c_order(shape, interface.get("strides"), dtype.itemsize)
    stream = 0 if stream == _DEFAULT_STREAM else stream
    name = dtype_name(dtype)
    return Memory(address or 0, shape, name, device, stream, is_dense, not is_read_only, array)


def _from_dlpack(array: Any) -> Memory:
    kind, number = array.__dlpack_device__()
    if kind not in _DL_HOSTS + _DL_GPUS:
        raise TypeError(
            f"a {type(array).__name__} on DLPack's device {kind} is not on a CPU or CUDA"
        )
    device, stream, options = None, 0, dict[str, Any]()
    if kind in _DL_GPUS:
        device, stream = int(number), current_stream(number)
        _native.refuse_capture(stream)
        options = {"stream": stream or _DEFAULT_STREAM}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # a producer from before DLPack 1.0
        capsule = array.__dlpack__(**options)
    address, shape, strides, code, is_writable = _native.read_dlpack(capsule)
    if code not in _DL_NAMES:
        raise TypeError(f"randd has no dtype with DLPack's code and bits {code}")
    is_dense = _in_c_order(shape, strides, 1)
    name = _DL_NAMES[code]
    return Memory(address, shape, name, device, stream, is_dense, is_writable, array, capsule)


def describe(array: Any) -> Memory:
    if _is_torch(array):
        return _from_torch(array)
    if _is_cupy(array):
        return _from_cupy(array)
    # The interface names the owner's stream, but has no bfloat16.
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is not None and "V" not in interface["typestr"]:
        return _from_interface(array, interface)
    if hasattr(array, "__dlpack__"):
        return _from_dlpack(array)
    raise TypeError(
        "out must be a NumPy array, or have DLPack or the CUDA array interface, and is a "
        f"{type(array).__name__}"
    )


def describe_out(array: Any) -> Memory:
    """The same for an array that is about to be overwritten."""
    if not _is_torch(array):
        return describe(array)
    if array.requires_grad and sys.modules["torch"].is_grad_enabled():
        raise RefusedError("out requires a gradient: fill it under torch.no_grad()")
    return _from_torch(array)


def note_fill(array: Any) -> None:
    """Autograd then refuses a backward pass that needs what was there before."""
    if _is_torch(array) and not array.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(array)


def _own_library(memory: Memory, advice: str) -> Any:
    """Gives the module, with which the caller is about to queue work."""
    _native.refuse_capture(memory.stream)
    if is_tensor(memory.source):
        return sys.modules["torch" if _is_torch(memory.source) else "cupy"]
    raise RefusedError(f"randd cannot make or copy a {type(memory.source).__name__}: {advice}")


def on_host(value: Any) -> Any:
    """Another library's array as NumPy's. From a GPU it is copied, which waits for its stream."""
    array = value.source if isinstance(value, Memory) else value
    if isinstance(array, np.ndarray | np.generic | list | tuple | int | float):
        return array
    if is_on_gpu(array):
        _native.refuse_capture(describe(array).stream)
        if _is_cupy(array):
            return array.get()
        if not hasattr(array, "__array__"):
            raise RefusedError(
                f"randd cannot copy a {type(array).__name__}: copy it to the host or, if it is a "
                "parameter for each value, give out"
            )
    if _is_torch(array):
        is_bfloat16 = array.dtype == sys.modules["torch"].bfloat16
        return (array.float() if is_bfloat16 else array).detach().cpu().numpy()
    if hasattr(array, "__dlpack__"):
        return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)
    return np.asarray(array) if isinstance(value, Memory) else array


def _converted(memory: Memory, shape: _Shape, dtype: str) -> Any:
    advice = (
        f"as a parameter it must be C-contiguous, in {dtype}, apart from out and of shape {shape}"
    )
    library, array = _own_library(memory, advice), memory.source
    if _is_torch(array):
        return _empty(library, memory, shape, dtype).copy_(array.detach())
    with array.device:
        return library.broadcast_to(array, shape).astype(numpy_dtype(dtype), order="C")


def _empty(library: Any, like: Memory, shape: _Shape, dtype: str) -> Any:
    if _is_torch(like.source):
        kind = getattr(library, torch_name(dtype))
        return library.empty(shape, dtype=kind, device=like.source.device)
    with like.source.device:
        return library.empty(shape, numpy_dtype(dtype))


def empty_like(like: Memory, shape: _Shape, dtype: str) -> Memory | None:
    """A new array on the same device, if its library is PyTorch or CuPy."""
    if not is_tensor(like.source):
        return None
    return describe(_empty(_own_library(like, ""), like, shape, dtype))


def plus_one(memory: Memory) -> Memory:
    """Of integers. The greatest of 64 bits wraps, and is then refused as a top."""
    if memory.dtype not in ("i32", "i64", "u8", "i8", "u16", "i16", "u32", "bool"):
        raise RefusedError(f"with endpoint, a top on a GPU cannot be in {memory.dtype}")
    return describe(_converted(memory, memory.shape, "i64") + 1)


def nbytes(memory: Memory) -> int:
    return math.prod(memory.shape) * DLPACK_TYPES[memory.dtype][1] // 8


def flat(memory: Memory, shape: _Shape, out: Memory) -> Memory:
    """A parameter broadcast to shape, as a kernel can read it while it writes to out."""
    dtype = ELEMENT_DTYPES[memory.dtype]
    is_apart = not -nbytes(memory) < memory.address - out.address < nbytes(out)
    in_place = memory.is_dense and math.prod(memory.shape) == math.prod(shape) and is_apart
    return (
        memory if in_place and dtype == memory.dtype else describe(_converted(memory, shape, dtype))
    )
