"""Between the catalogue's names of dtypes and NumPy's dtypes."""

from __future__ import annotations

import sys
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike


class TorchDType(Protocol):
    @property
    def is_floating_point(self) -> bool: ...


DType: TypeAlias = DTypeLike | TorchDType

_DTYPES: dict[str, np.dtype[Any]] = {
    **{f"f{8 * width}": np.dtype(f"f{width}") for width in (8, 4, 2)},
    **{f"{kind}{8 * width}": np.dtype(f"{kind}{width}") for kind in "iu" for width in (8, 4, 2, 1)},
    "bool": np.dtype(bool),
}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
# To NumPy, "i8" and "u8" count bytes. So a name from the catalogue must not go to dtype_name.
_OWN = {name: name for name in _DTYPES.keys() - {"i8", "u8"}} | {"bf16": "bf16", "bfloat16": "bf16"}
# The common spellings. The extension compares the names by address.
SPELLINGS: dict[Any, str] = {
    spelling: sys.intern(name)
    for spelling, name in (
        *_OWN.items(),
        *(
            (each, name)
            for dtype, name in _NAMES.items()
            for each in (dtype, dtype.type, dtype.name)
        ),
        *((kind, _NAMES[np.dtype(kind)]) for kind in (float, int, bool)),
    )
}
# Each one's code and bits.
DLPACK_TYPES = {
    **{name: ("iuf...b".index(dtype.kind), 8 * dtype.itemsize) for name, dtype in _DTYPES.items()},
    "bf16": (4, 16),
}
# What each is read as, when it is a parameter for each value.
ELEMENT_DTYPES = dict.fromkeys(DLPACK_TYPES, "i32") | {"f16": "f32", "bf16": "f32", "u32": "i64"}
ELEMENT_DTYPES |= {name: name for name in ("f64", "f32", "i64", "u64")}


def dtype_name(dtype: Any) -> str:
    """Takes NumPy's spellings, PyTorch's dtypes and randd's names."""
    if not isinstance(dtype, list | dict | tuple) and (name := SPELLINGS.get(dtype)):
        return name
    if type(dtype).__module__ == "torch":
        name = SPELLINGS[dtype] = dtype_name(str(dtype).removeprefix("torch."))
        return name
    dtype = np.dtype(dtype)
    if name := SPELLINGS.get(dtype):
        return name
    if dtype.name == "bfloat16" and dtype.isnative:
        return "bf16"
    known = ", ".join(map(str, _NAMES))
    raise TypeError(f"dtype must be one of {known} and bfloat16, in native byte order, not {dtype}")


def torch_name(name: str) -> str:
    """NumPy's too, such as float32 for f32."""
    return "bfloat16" if name == "bf16" else _DTYPES[name].name


def numpy_dtype(name: str) -> np.dtype[Any]:
    """For a name from the catalogue."""
    if name != "bf16":
        return _DTYPES[name]
    try:
        import ml_dtypes
    except ImportError as error:
        raise ImportError(
            "NumPy has no bfloat16, so randd uses that of ml_dtypes: pip install ml_dtypes"
        ) from error
    bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return bfloat16
