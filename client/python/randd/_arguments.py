"""Checks Python's arguments and turns them into C's. ctypes alone would truncate them."""

from __future__ import annotations

import ctypes
import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _library as c
from ._errors import RefusedError

Shape: TypeAlias = tuple[int, ...]
Size: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

DTYPES = {f"{kind}{8 * width}": np.dtype(f"{kind}{width}") for kind in "fui" for width in (4, 8)}
_DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None


def unsigned(name: str, value: Any, minimum: int = 0, bits: int = 64) -> int:
    number = integer(name, value)
    if not minimum <= number < 1 << bits:
        raise RefusedError(f"{name} must be from {minimum} to 2**{bits} - 1, not {number}")
    return number


def text(name: str, value: str | None) -> bytes | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise RefusedError(f"{name} must not hold a NUL character")
    return value.encode()


def scalar(name: str, value: Any) -> int | float:
    """Integers stay integers, so that none loses bits."""
    if type(value) is float or type(value) is int:
        return value
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if np.ndim(value) != 0:
        raise TypeError(
            f"{name} must be one number, not an array: randd does not broadcast parameters. "
            "Draw once for each value of it, or scale and shift a standard draw."
        )
    raise TypeError(f"{name} must be a number, not {type(value).__name__}")


def vector(name: str, value: Any) -> NDArray[np.float64]:
    array = np.asarray(value, np.float64)
    if array.ndim != 1:
        raise RefusedError(f"{name} must have one dimension, not {array.ndim}")
    return array


def shape_of(size: Size) -> Shape:
    if size is None:
        return ()
    lengths = size if isinstance(size, Iterable) and np.ndim(size) else (size,)  # type: ignore[arg-type]
    return tuple(unsigned("size", length, bits=63) for length in lengths)


def dtype_name(dtype: DTypeLike) -> str:
    """Takes NumPy's spellings and randd's."""
    if isinstance(dtype, str) and dtype in DTYPES:
        return dtype
    if name := _DTYPE_NAMES.get(np.dtype(dtype)):
        return name
    known = ", ".join(map(str, _DTYPE_NAMES))
    raise TypeError(f"dtype must be one of {known}, in native byte order, not {np.dtype(dtype)}")


def _set_param(param: c.Param, name: str, value: Any) -> object:
    """Returns the array that param points to, if any, which the caller must keep alive."""
    param.name = text("a parameter's name", name)
    if isinstance(value, str):
        param.type, param.value.word = c.PARAM_WORD, text(name, value)
        return None
    if not isinstance(value, int | float) and np.ndim(value) != 0:
        array = np.ascontiguousarray(value, np.float64)
        param.type, param.value.array, param.length = c.PARAM_ARRAY, array.ctypes.data, array.size
        return array
    number = scalar(name, value)
    if isinstance(number, float) or not -(2**63) <= number < 2**64:
        param.type, param.value.real = c.PARAM_REAL, float(number)
    elif number < 0:
        param.type, param.value.integer = c.PARAM_INT, number
    else:
        param.type, param.value.unsigned_integer = c.PARAM_UINT, number
    return None


def make_request(
    distribution: str, params: Mapping[str, Any], dtype: str | None, **fields: Any
) -> c.Request:
    """The request owns its parameters. One whose value is None is left to its default."""
    given = [(name.removesuffix("_"), value) for name, value in params.items() if value is not None]
    array = (c.Param * len(given))()
    request = c.Request(
        size=ctypes.sizeof(c.Request),
        distribution=text("distribution", distribution),
        dtype=text("dtype", dtype),
        params=array,
        param_count=len(given),
        **fields,
    )
    request.arrays = [_set_param(param, *item) for param, item in zip(array, given)]
    return request
