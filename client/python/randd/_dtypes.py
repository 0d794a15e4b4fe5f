"""Between the catalogue's names of dtypes and NumPy's dtypes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

_DTYPES: dict[str, np.dtype[Any]] = {
    **{f"f{8 * width}": np.dtype(f"f{width}") for width in (8, 4, 2)},
    **{f"{kind}{8 * width}": np.dtype(f"{kind}{width}") for kind in "iu" for width in (8, 4, 2, 1)},
    "bool": np.dtype(bool),
}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
# To NumPy, "i8" and "u8" count bytes. So a name from the catalogue must not go to dtype_name.
_SPELLINGS = {name: name for name in _DTYPES.keys() - {"i8", "u8"}}
_SPELLINGS |= {"bf16": "bf16", "bfloat16": "bf16"}


def dtype_name(dtype: DTypeLike) -> str:
    """Takes NumPy's spellings and randd's."""
    if isinstance(dtype, str) and dtype in _SPELLINGS:
        return _SPELLINGS[dtype]
    dtype = np.dtype(dtype)
    if name := _NAMES.get(dtype):
        return name
    if dtype.name == "bfloat16" and dtype.isnative:
        return "bf16"
    known = ", ".join(map(str, _NAMES))
    raise TypeError(f"dtype must be one of {known} and bfloat16, in native byte order, not {dtype}")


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
