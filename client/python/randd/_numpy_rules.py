"""How NumPy reads arguments, where randd.Generator reads them otherwise."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _catalogue
from ._arguments import Size, hides_elements, shape_of, table
from ._arrays import numeric
from ._dtypes import dtype_name, numpy_dtype
from ._errors import RefusedError
from ._foreign import Memory, is_on_gpu, on_host
from ._joint import EXCESS
from ._layout import common_shape
from ._warn import warn

# The parameters whose sign NumPy checks, so that it refuses -0.0.
_SIGNED = {"scale", "stddev", "shape", "nonc", "kappa"}
_LISTS = list, tuple, range
_ON_HOST = float, int, np.ndarray, *_LISTS


def are_in_host_memory(*values: Any) -> bool:
    """Only then may their elements be read here."""
    others = (value for value in values if not isinstance(value, _ON_HOST))
    return not any(isinstance(value, Memory) or is_on_gpu(value) for value in others)


def _unmasked(value: Any) -> Any:
    """A mask that hides nothing can go. Any other stays, to be refused."""
    return value.data if isinstance(value, np.ma.MaskedArray) and not value.mask.any() else value


def as_reals(name: str, value: Any) -> Any:
    """Anything that has a float, or a list of such things."""
    if isinstance(value, np.ndarray):
        value = _unmasked(value)
        return float(value) if not value.ndim and value.dtype.kind in "biuf" else value
    if isinstance(value, str | bytes | numbers.Complex) or not are_in_host_memory(value):
        return float(value) if isinstance(value, numbers.Real) else value
    if isinstance(value, _LISTS) or np.ndim(value := on_host(value)):
        return table(name, value)
    return float(value)


def as_integers(name: str, value: Any, *, cuts_arrays: bool = False) -> Any:
    """Reals are cut toward 0. In an array they are a TypeError, unless cuts_arrays."""
    if isinstance(value, str | bytes) or not are_in_host_memory(value):
        return value
    array = np.asarray(value := on_host(value))
    if hides_elements(value, array.ndim):
        return value
    if array.dtype.kind in "biu":
        return array if array.ndim else int(value)
    if array.dtype.kind not in "fO":
        return value
    if isinstance(value, np.ndarray) and not cuts_arrays:
        if array.dtype == object or (array != np.floor(array)).any():
            raise TypeError(f"{name} must hold integers, not {array.dtype}")
        return array
    if array.dtype.kind == "f" and array.ndim and (np.abs(array.astype(np.float64)) < 2**53).all():
        return array.astype(np.int64)
    # One at a time, since large integers are rounded in an array of reals.
    exact = np.frompyfunc(int, 1, 1)(np.asarray(value, object))
    return exact.tolist() if array.ndim else exact


def as_int64(name: str, value: Any) -> Any:
    read = as_integers(name, value)
    if isinstance(read, int) and not -(2**63) <= read < 2**63:
        raise OverflowError(f"{name} must fit in int64, and is {read}")
    return read


def as_parameters(distribution: str, params: Mapping[str, Any]) -> dict[str, Any]:
    read = dict(params)
    for name, value in params.items():
        kind = _catalogue.parameter_type(distribution, name)
        if kind == "integer":
            read[name] = as_int64(name, value)
        elif kind == "real":
            read[name] = number = as_reals(name, value)
            is_zero = name in _SIGNED and isinstance(number, float) and number == 0
            if is_zero and math.copysign(1, number) < 0:
                raise RefusedError(f"{distribution}: {name}=-0.0 is out of range: it is negative")
    return read


def check_dtype(dtype: Any, default_dtype: str) -> None:
    """A dtype of the wrong kind is a TypeError, where the catalogue would refuse it."""
    if dtype is not None and ("f" in dtype_name(dtype)) != ("f" in default_dtype):
        kind = "a real" if "f" in default_dtype else "an integer"
        raise TypeError(f"dtype must be {kind} type, not {dtype!r}")


def integer_type(dtype: Any) -> Any:
    """The type of one value of integers."""
    if dtype is int or dtype is bool:
        return dtype
    if getattr(dtype, "byteorder", str(dtype)[:1]) == ">":
        raise RefusedError(f"dtype must have the native byte order, and is {dtype}")
    check_dtype(dtype, "i64")
    return np.int64 if dtype is None else numpy_dtype(dtype_name(dtype)).type


def check_order(low: Any, high: Any, endpoint: bool) -> None:
    """Names an empty range of integers in NumPy's terms."""
    if not are_in_host_memory(low, high):
        return
    bounds = (0, low) if high is None else (low, high)
    first, last = (np.asarray(each, object) for each in bounds)
    if np.any(first > last if endpoint else first >= last):
        rules = ("low >= high", "low > high") if first.any() else ("high <= 0", "high < 0")
        raise RefusedError(f"integers: there is none to draw where {rules[bool(endpoint)]}")


def uniform_bounds(low: Any, high: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    bounds = {"low": numeric("low", low), "high": numeric("high", high)}
    common_shape({name: np.shape(each) for name, each in bounds.items()})
    first, last = (np.asarray(each, np.float64) for each in bounds.values())
    with np.errstate(all="ignore"):
        if not np.isfinite(last - first).all():
            raise OverflowError("uniform: high - low must be finite")
    return first, last


def with_weibull_of_zero(params: dict[str, Any]) -> dict[str, Any]:
    """NumPy defines the shape 0 to give 0, as the scale 0 does."""
    shape = np.asarray(numeric("a", params["shape"]))
    if not np.any(is_zero := (shape == 0) & ~np.signbit(shape)):
        return params
    scale = np.asarray(numeric("scale", params["scale"]))
    return {"shape": np.where(is_zero, 1, shape), "scale": scale * np.where(is_zero, 0, 1)}


def in_fortran_order(
    size: Size, params: Mapping[str, Any], options: Mapping[str, Any]
) -> NDArray[Any] | None:
    """An out that is so. NumPy fills it as it lies in memory, if no parameter is an array."""
    out = options.get("out")
    if not isinstance(out, np.ndarray) or out.flags.c_contiguous or not out.flags.f_contiguous:
        return None
    if any(map(np.ndim, params.values())):
        raise RefusedError("Supplied output array must be C-contiguous if a parameter is an array")
    is_plain = all(value is None for name, value in options.items() if name not in ("out", "dtype"))
    return out if is_plain and (size is None or shape_of(size) == out.shape) else None


def check_narrow_pvals(pvals: Any) -> None:
    """NumPy allows nothing for the rounding of float32 numbers."""
    if not (isinstance(pvals, np.ndarray) and pvals.dtype.char in "ef" and pvals.ndim):
        return
    if (pvals[..., :-1].sum(-1, np.float64) > 1 + EXCESS).any():
        raise RefusedError(
            "sum(pvals[:-1]) is above 1 once the pvals array is cast to 64-bit floating point: "
            "cast it first, and then normalise it"
        )


def check_size(size: Size, params: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    shapes = {name: each.shape for name, each in params.items() if isinstance(each, np.ndarray)}
    if size is None or not shapes or options.keys() & {"streams", "box"}:
        return
    shape, common = shape_of(size), common_shape(shapes)
    if common_shape({"size": shape, "the parameters": common}) != shape:
        raise RefusedError(f"Output size {shape} is too small for parameters of shape {common}")


def check_covariance(cov: NDArray[np.float64], check_valid: str, tol: float, method: str) -> None:
    """NumPy's complaints. They use LAPACK, and so have no part in the values."""
    if method == "cholesky":
        np.linalg.cholesky(cov)
    elif check_valid != "ignore":
        variances, axes = np.linalg.eigh(cov)
        if method == "eigh":
            is_valid = bool((variances >= -tol).all())
        else:
            is_valid = np.allclose(axes * np.abs(variances) @ axes.T, cov, rtol=tol, atol=tol)
        if not is_valid:
            message = f"cov is not symmetric positive-semidefinite to within tol={tol}"
            if check_valid == "raise":
                raise RefusedError(message)
            warn(message, RuntimeWarning)
