"""The bounds of `integers` as arrays, where a top that is excluded may be past every dtype."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _foreign
from ._arrays import Numeric, exact, first_true, is_integer, label, packed
from ._errors import RefusedError
from ._layout import common_shape

_RANGES = {"i64": (-(2**63), 2**63), "u64": (0, 2**64)}


def plus_one(high: Numeric) -> Numeric:
    if isinstance(high, _foreign.Memory):
        return _foreign.plus_one(high)
    if not isinstance(high, np.ndarray):
        return high + 1
    if high.dtype.itemsize == 4:
        high = high.astype(f"{high.dtype.kind}8")
    if high.dtype.kind == "f":
        is_exact = not (np.abs(high) >= 2**53).any()
    else:
        is_exact = high.dtype != object and not (high == np.iinfo(high.dtype).max).any()
    return high + 1 if is_exact else packed(exact(high) + 1)


def needs_shift(high: Numeric, dtype: str) -> bool:
    """Whether high has 2^64, or has 2^63 beside integers that no dtype holds with it."""
    if isinstance(high, _foreign.Memory):
        return False
    tops = np.asarray(high)
    kinds = {"i64": "O", "u64": "Of"}.get(dtype, "")
    return tops.dtype.kind in kinds and bool((tops == float(_RANGES[dtype][1])).any())


def shifted(low: Numeric, high: Numeric, dtype: str) -> tuple[dict[str, Any], NDArray[np.uint64]]:
    """The same spans as i64 bounds that end at 2^63, and what to add to the values modulo 2^64.

    A value is low plus a function of the span, so the sums are the values that were asked for.
    """
    least, end = _RANGES[dtype]
    shapes = {"low": np.shape(low), "high": np.shape(high)}
    lows, highs = (np.broadcast_to(exact(each), common_shape(shapes)) for each in (low, high))
    fit = is_integer(lows, least, end) & is_integer(highs, least, end)
    if (index := first_true(~(fit & (lows < highs)))) is not None:
        bottom, top = (label(name, index, shape) for name, shape in shapes.items())
        raise RefusedError(
            f"integers: {top}={highs[index]} with {bottom}={lows[index]} is out of range: in "
            f"{dtype} they must be integers with {least} <= low < high <= {end}"
        )
    params = {"low": (2**63 - (highs - lows)).astype(np.int64), "high": 2**63}
    return params, ((highs - 2**63) % 2**64).astype(np.uint64)
