"""`integers`, whose top is excluded and so may be past every dtype, and `bytes`."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _foreign
from ._arguments import Size, unsigned
from ._arrays import Numeric, exact, first_true, is_integer, label, numeric, packed
from ._destination import wanted_dtype
from ._device import cuda_ordinal
from ._dtypes import DType
from ._errors import RefusedError
from ._layout import common_shape
from ._sampler import Options, OutPlacement, Sampler, atomic

if TYPE_CHECKING:
    from typing_extensions import Unpack

_RANGES = {"i64": (-(2**63), 2**63), "u64": (0, 2**64)}


def _plus_one(high: Numeric) -> Numeric:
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


def _needs_shift(high: Numeric, dtype: str) -> bool:
    """Whether high has 2^64, or has 2^63 beside integers that no dtype holds with it."""
    if isinstance(high, _foreign.Memory):
        return False
    tops = np.asarray(high)
    kinds = {"i64": "O", "u64": "Of"}.get(dtype, "")
    return tops.dtype.kind in kinds and bool((tops == float(_RANGES[dtype][1])).any())


def _shifted(low: Numeric, high: Numeric, dtype: str) -> tuple[dict[str, Any], NDArray[np.uint64]]:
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


def _need_host_memory(options: Options, dtype: str) -> None:
    in_array = isinstance(options.get("out"), np.ndarray | None)
    if not in_array or cuda_ordinal(options.get("device")) is not None:
        raise RefusedError(f"these bounds reach the top of {dtype}, and so need host memory")


class Integers(Sampler):
    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DType = np.int64,
        endpoint: bool = False,
        **options: Unpack[OutPlacement],
    ) -> Any:
        """Integers from low up to high, or from 0 up to low. Only endpoint includes the top."""
        first, end = (0, low) if high is None else (low, high)
        if type(first) is int and type(end) is int and -(2**63) <= first < end < 2**63:
            params = {"low": first, "high": end + 1 if endpoint else end}
            return self._cursor[self, "integers", params, size, "i64", options, dtype, None]
        bottom, top = numeric("low", first), numeric("low" if high is None else "high", end)
        top = _plus_one(top) if endpoint else top
        return self._integers(bottom, top, size, {"dtype": dtype, **options})

    @atomic
    def _integers(self, low: Numeric, high: Numeric, size: Size, options: Options) -> Any:
        if isinstance(low, int | float) and low < -(2**63):
            raise RefusedError(f"low must be at least -2**63, not {low}")
        dtype = wanted_dtype(options["dtype"], options.get("out")) or "i64"
        params = {"low": low, "high": high}
        if not (isinstance(low, int | float) and isinstance(high, int | float)):
            if _needs_shift(high, dtype):
                return self._shifted_integers(low, high, size, dtype, options)
            # These came from lists that no dtype holds, and would not pass a second check.
            if any(isinstance(each, np.ndarray) and each.dtype == object for each in (low, high)):
                return self._sample("integers", params, size, "i64", **options)
        elif dtype == "u64" and high == 2**64 and low == 0:
            return self._cursor[self, "bits", {}, size, "u64", options]
        elif dtype == "u64" and high == 2**64 and 0 < low < high and low == int(low):
            _need_host_memory(options, dtype)
            values = self._integers(int(low) - 1, 2**64 - 1, size, options)
            values += 1 if isinstance(values, int) else np.uint64(1)
            return values
        return self._cursor[self, "integers", params, size, "i64", options]

    def _shifted_integers(
        self, low: Numeric, high: Numeric, size: Size, dtype: str, options: Options
    ) -> Any:
        _need_host_memory(options, dtype)
        params, shift = _shifted(_foreign.on_host(low), high, dtype)
        values = self._sample("integers", params, size, "i64", (), shift, **options)
        if dtype == "u64":
            # A scalar call gives bits for the whole range. The same two words make this value, with
            # the low one added to the high one.
            np.subtract(values, values << 32, out=values, where=params["low"] == -(2**63))
        return values

    @atomic
    def bytes(self, length: SupportsIndex) -> builtins.bytes:
        """The engine's next 32-bit words, low byte first. They are not for keys or tokens."""
        count = unsigned("length", length, bits=63)
        words: NDArray[np.uint32] = self._cursor[self, "bits", {}, (count + 3) // 4, "u32", {}]
        return words.tobytes()[:count]
