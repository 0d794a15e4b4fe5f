"""Turns array-likes into parameters for each value and lists of streams, without losing a bit."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _catalogue
from ._arguments import Shape, hides_elements, masked_error, scalar, table
from ._errors import RefusedError
from ._foreign import Memory, describe, is_on_gpu, on_host

Numeric: TypeAlias = int | float | NDArray[Any] | Memory
Params: TypeAlias = Mapping[str, Any]

# What librandd reads in place, in the order in which other dtypes are tried against them.
_ELEMENTS = tuple(map(np.dtype, ("i4", "i8", "u8", "f4", "f8")))


def label(name: str, index: Sequence[int], shape: Shape) -> str:
    """Names the element of an array of this shape that broadcasts to index."""
    own = [at if length > 1 else 0 for at, length in zip(index[len(index) - len(shape) :], shape)]
    return f"{name}[{', '.join(map(str, own))}]" if own else name


def first_true(mask: NDArray[Any]) -> Shape | None:
    return tuple(map(int, np.unravel_index(mask.argmax(), mask.shape))) if mask.any() else None


def refuse_any(name: str, array: NDArray[Any], bad: NDArray[Any], rule: str) -> None:
    if (index := first_true(bad)) is not None:
        element = label(name, index, array.shape)
        raise RefusedError(f"{element}={array[index]} is out of range: {rule}")


def _python_number(number: Any) -> int | float:
    if isinstance(number, numbers.Integral | np.bool_) or float(number).is_integer():
        return int(number)
    return float(number)


def exact(array: Any) -> NDArray[Any]:
    """As Python's numbers, whose arithmetic neither wraps nor rounds where they are whole."""
    return np.asarray(np.vectorize(_python_number, [object])(np.asarray(array, object)))


def is_integer(objects: NDArray[Any], least: int, greatest: int) -> NDArray[np.bool_]:
    def test(number: object) -> bool:
        return isinstance(number, int) and least <= number <= greatest

    return np.asarray(np.vectorize(test, [bool])(objects))


def packed(objects: NDArray[Any]) -> NDArray[Any]:
    """In a dtype that holds all these Python numbers exactly, or else as they are."""
    for dtype in np.int64, np.uint64:
        if is_integer(objects, np.iinfo(dtype).min, np.iinfo(dtype).max).all():
            return objects.astype(dtype)
    reals = objects.astype(np.float64)
    return reals if (reals.astype(object) == objects).all() else objects


def _from_list(name: str, value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise RefusedError(f"{name} is not an array: {error}") from None
    if hides_elements(value, array.ndim):
        raise masked_error(name)
    # NumPy rounds large integers that are beside reals, or beside some of the other sign.
    may_be_rounded = array.dtype == np.float64 and (np.abs(array) >= 2**53).any()
    if array.dtype.kind in "biuf" and not may_be_rounded:
        return array
    objects = np.asarray(value, object)
    for index, element in np.ndenumerate(objects):
        scalar(label(name, index, objects.shape), element)
    return packed(exact(objects))


def numeric(name: str, value: Any) -> Numeric:
    """A number, or an array that librandd can read. A list that no dtype holds gives objects."""
    if type(value) is float or type(value) is int or type(value) is Memory:
        return value
    if not isinstance(value, np.ndarray | np.generic | list):
        if is_on_gpu(value) and (memory := describe(value)).shape:
            return memory
        value = on_host(value)  # a number has a run of its own, so even a GPU's must be read now
    if isinstance(value, np.ma.MaskedArray) and (value.ndim or value.mask):
        raise masked_error(name)
    if isinstance(value, list | tuple | range):
        array = _from_list(name, value)
        if array.dtype == object:
            return array
    else:
        array = np.asarray(value)
    if array.ndim == 0:
        return scalar(name, array)
    for dtype in _ELEMENTS:
        if np.can_cast(array.dtype, dtype):
            return array.astype(dtype, copy=False)
    if array.dtype.kind == "f":
        return array.astype(np.float64)  # a long double, which is rounded as a scalar too
    raise TypeError(f"{name} must hold integers or reals, not {array.dtype}")


def checked(distribution: str, params: Params, *, from_gpu: bool = True) -> dict[str, Any]:
    """Parameters under the catalogue's names, of any type, as a method would pass them on.

    from_gpu: whether a parameter for each value is copied to the host, as a table always is.
    """

    def check(name: str, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value
        is_table = _catalogue.parameter_type(distribution, name) == "array"
        value = on_host(value) if from_gpu or is_table else value
        if is_table and np.ndim(value):
            return table(name, value)
        return numeric(name, value)

    return {name: check(name, value) for name, value in params.items()}


def per_value(distribution: str, params: Params) -> dict[str, Any]:
    """Those of some checked parameters that have an element for each value. None holds objects."""
    arrays: dict[str, Any] = {}
    for name, value in params.items():
        if isinstance(value, Memory):
            arrays[name] = value
        if not isinstance(value, np.ndarray):
            continue
        kind = _catalogue.parameter_type(distribution, name)
        if value.dtype == object and kind == "integer":
            refuse_any(
                name, value, ~is_integer(value, -(2**63), 2**64 - 1), "it must be a 64-bit integer"
            )
            refuse_any(name, value, value >= 2**63, "no dtype holds it beside negative integers")
        if kind != "array":
            arrays[name] = value.astype(np.float64) if value.dtype == object else value
    return arrays


def stream_ids(name: str, value: Any) -> NDArray[np.uint64]:
    value = on_host(value)
    ids: Any = numeric(name, value)
    if not isinstance(ids, np.ndarray) or ids.ndim != 1:
        raise RefusedError(f"{name} must have one dimension, not {np.ndim(ids)}")
    if ids.size and isinstance(next(iter(value)), bool | np.bool_):
        raise TypeError(f"{name} must hold ids, not a mask: see np.flatnonzero")
    rule = "an id is an integer from 0 to 2**64 - 1"
    if ids.dtype.kind == "f":
        refuse_any(name, ids, ~(ids >= 0) | (ids != np.floor(ids)) | (ids >= 2.0**64), rule)
        bits = np.finfo(ids.dtype).nmant + 1
        refuse_any(name, ids, ids >= 2.0**bits, f"in {ids.dtype} it may have been rounded")
    else:
        refuse_any(
            name, ids, ~is_integer(ids, 0, 2**64 - 1) if ids.dtype == object else ids < 0, rule
        )
    return ids.view(np.uint64) if ids.dtype == np.int64 else ids.astype(np.uint64, copy=False)


def flat(array: NDArray[Any], shape: Shape, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """The array broadcast to shape, as librandd can borrow it while it writes to out."""
    if array.shape != shape:
        array = np.broadcast_to(array, shape)
    in_place = array.flags.c_contiguous and array.flags.aligned
    if not in_place or (out is not None and np.may_share_memory(array, out)):
        array = array.copy()
    return array.reshape(-1)
