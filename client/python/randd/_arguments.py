"""Checks Python's arguments and turns them into C's. ctypes alone would truncate them."""

from __future__ import annotations

import ctypes
import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import RefusedError

Shape: TypeAlias = tuple[int, ...]
Size: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None
# Each axis of a box: the whole array's length, and the box's start and stop.
Axes: TypeAlias = tuple[tuple[int, int, int], ...]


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


def one_of(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise RefusedError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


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
        raise TypeError(f"{name} must be one number, not an array")
    raise TypeError(f"{name} must be a number, not {type(value).__name__}")


def vector(name: str, value: Any) -> NDArray[np.float64]:
    array = np.asarray(value, np.float64, order="C")
    if array.ndim != 1:
        raise RefusedError(f"{name} must have one dimension, not {array.ndim}")
    return array


def shape_of(size: Size) -> Shape:
    if size is None:
        return ()
    lengths = size if isinstance(size, Iterable) and np.ndim(size) else (size,)  # type: ignore[arg-type]
    return tuple(unsigned("size", length, bits=63) for length in lengths)


def set_param(param: c.Param, name: str, value: Any) -> None:
    """An array is borrowed, and must be contiguous and of a dtype that librandd reads."""
    param.name = text("a parameter's name", name.removesuffix("_"))
    if isinstance(value, str):
        param.type, param.value.word = c.PARAM_WORD, text(name, value)
        return
    if isinstance(value, np.ndarray):
        param.type = c.PARAM_ARRAYS[value.dtype.kind, value.itemsize]
        param.value.array, param.length = value.ctypes.data, value.size
        return
    number = scalar(name, value)
    if isinstance(number, float) or not -(2**63) <= number < 2**64:
        param.type, param.value.real = c.PARAM_REAL, float(number)
    elif number < 0:
        param.type, param.value.integer = c.PARAM_INT, number
    else:
        param.type, param.value.unsigned_integer = c.PARAM_UINT, number


def make_request(
    distribution: str,
    params: Mapping[str, Any],
    dtype: str | None,
    *,
    ids: NDArray[np.uint64] | None = None,
    axes: Axes = (),
    **fields: Any,
) -> c.Request:
    """The request keeps its arrays alive. A parameter that is None is left to its default."""
    given = [(name, value) for name, value in params.items() if value is not None]
    array = (c.Param * len(given))()
    for param, item in zip(array, given):
        set_param(param, *item)
    request = c.Request(
        size=ctypes.sizeof(c.Request),
        distribution=text("distribution", distribution),
        dtype=text("dtype", dtype),
        params=array,
        param_count=len(given),
        **fields,
    )
    if ids is not None:
        request.stream_ids, request.stream_id_count = ids.ctypes.data, ids.size
    if axes:
        request.box = (c.Axis * len(axes))(*(c.Axis(*axis) for axis in axes))
        request.axes = len(axes)
    request.borrows_from = given, ids
    return request
