"""Checks Python's arguments and turns them into C's. The extension would wrap them."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import RefusedError
from ._foreign import Memory, on_host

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


def text(name: str, value: str | None) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise RefusedError(f"{name} must not hold a NUL character")
    return value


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


def hides_elements(value: Any, axes: int) -> bool:
    """Whether it has a mask that np.asarray would drop, also on the rows of a list."""
    if isinstance(value, list | tuple):
        return axes > 1 and any(hides_elements(row, axes - 1) for row in value)
    return bool(np.ma.is_masked(value))


def masked_error(name: str) -> TypeError:
    return TypeError(f"{name} must not be a masked array: say what fills it, with filled()")


def table(name: str, value: Any) -> NDArray[np.float64]:
    """Reals as librandd reads them. A cast alone would drop a mask or an imaginary part."""
    array = np.asarray(on_host(value))
    if array is not value and hides_elements(value, array.ndim):
        raise masked_error(name)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} must not be complex")
    reals = np.asarray(array, np.float64, order="C")
    return reals if reals.flags.aligned else reals.copy()


def sized(name: str, value: Any) -> Any:
    """For a vector in whose place NumPy takes a number to be of the wrong type."""
    try:
        len(value)
    except TypeError:
        raise TypeError(f"{name} must be a sequence, not {type(value).__name__}") from None
    return value


def vector(name: str, value: Any) -> NDArray[np.float64]:
    array = table(name, value)
    if array.ndim != 1:
        raise RefusedError(f"{name} must have one dimension, not {array.ndim}")
    return array


def shape_of(size: Size) -> Shape:
    if size is None:
        return ()
    if type(size) is int and 0 <= size < 2**63:
        return (size,)
    lengths = size if isinstance(size, Iterable) and np.ndim(size) else (size,)  # type: ignore[arg-type]
    return tuple(unsigned("size", length, bits=63) for length in lengths)


def _param(name: str, value: Any) -> tuple[str | None, Any]:
    """An array is borrowed, and must be contiguous and of a dtype that librandd reads."""
    if isinstance(value, str):
        value = text(name, value)
    elif isinstance(value, Memory):
        value = value.address, math.prod(value.shape), value.dtype, value
    elif not isinstance(value, np.ndarray):
        number = scalar(name, value)
        value = number if -(2**63) <= number < 2**64 else float(number)
    return text("a parameter's name", name.removesuffix("_")), value


def make_request(
    distribution: str,
    params: Mapping[str, Any],
    dtype: str | None,
    *,
    ids: NDArray[np.uint64] | None = None,
    axes: Axes = (),
    count: int = 0,
    streams: int = 0,
    address: tuple[Any, ...] = (),
) -> _native.Request:
    """The request keeps its arrays alive. A parameter that is None is left to its default.

    address: as many as are wanted of flags, engine, seed, stream, origin, offset and version.
    """
    given: Any = tuple([_param(name, value) for name, value in params.items() if value is not None])
    return _native.Request(distribution, dtype, given, ids, axes, count, streams, *address)
