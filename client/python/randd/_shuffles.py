"""Methods that reorder items. Each order is a fresh epoch of the catalogue's permutation."""

from __future__ import annotations

import operator
from collections.abc import MutableSequence, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Size, integer, unsigned
from ._errors import RefusedError
from ._foreign import is_tensor
from ._sampler import JointOptions, Sampler, atomic
from ._warn import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


def items_of(x: ArrayLike) -> NDArray[Any]:
    """A plain array, except that a mask stays with its items."""
    return x if isinstance(x, np.ma.MaskedArray) else np.asarray(x)


def _axis_of(axis: int, ndim: int) -> int:
    if not -ndim <= (number := integer("axis", axis)) < ndim:
        raise getattr(np, "exceptions", np).AxisError(number, ndim)  # it moved in NumPy 1.25
    return number % ndim


def _check_writable(name: str, array: NDArray[Any]) -> None:
    if not array.flags.writeable:
        raise RefusedError(f"{name} is read-only")


class Shuffles(Sampler):
    def _orders(self, n: int, size: Size, **options: Unpack[JointOptions]) -> Any:
        return self._sample("permutation", {"n": n or 1}, size, "i64", (), None, n, **options)

    @atomic
    def permutation(self, x: ArrayLike, axis: int = 0, **options: Unpack[JointOptions]) -> Any:
        """A fresh permutation of range(x), or a copy of the array x that is shuffled along axis.

        Only a number takes the options. To read one permutation in batches, use draw.
        """
        if isinstance(x, int | np.integer):
            n = unsigned("x", max(x, 0), bits=63)
            return self._orders(n, n, **options)
        if options:
            raise TypeError(f"{min(options)} needs x to be an integer, not an array")
        return self._shuffled(items_of(x), axis)

    def _shuffled(self, items: NDArray[Any], axis: int) -> NDArray[Any]:
        axis = _axis_of(axis, items.ndim)
        n = items.shape[axis]
        shuffled: NDArray[Any] = items.take(self._orders(n, n), axis)
        return shuffled

    def _shuffle_tensor(self, x: Any, axis: int) -> None:
        lines = x.swapaxes(0, _axis_of(axis, x.ndim))
        lines[...] = lines[self._orders(len(lines), len(lines))]

    @atomic
    def shuffle(self, x: NDArray[Any] | MutableSequence[Any], axis: int = 0) -> None:
        """Puts x, in place, in the order that permutation(x, axis) gives."""
        n = len(x)
        if type(x) is list and axis == 0 and n > 1:
            x[:] = operator.itemgetter(*self._orders(n, n).tolist())(x)
        elif isinstance(x, np.ndarray):
            _check_writable("x", x)
            x[...] = self._shuffled(x, axis)
        elif is_tensor(x):
            self._shuffle_tensor(x, axis)
        else:
            if not isinstance(x, Sequence):
                warn(
                    f"a {type(x).__name__} is neither an array nor a Sequence. If its items are "
                    "views, a shuffle will repeat some of them: index it by permutation(len(x))"
                )
            if axis != 0:
                raise NotImplementedError("only an array can be shuffled along another axis")
            order = self._orders(n, n).tolist()
            if n > 1:
                for place, item in enumerate([x[index] for index in order]):
                    x[place] = item

    @atomic
    def permuted(
        self, x: ArrayLike, *, axis: int | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """x with each of its lines along axis shuffled separately. None shuffles all of it."""
        items = items_of(x)
        if out is None:
            out = np.empty_like(items)
        elif not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
        _check_writable("out", out)
        if out.shape != items.shape:
            raise RefusedError(f"out must have the same shape as x, {items.shape}, not {out.shape}")
        if not np.can_cast(items.dtype, out.dtype):
            raise TypeError(f"Cannot cast x's {items.dtype} to out's {out.dtype} without loss")
        if axis is None:
            out[...] = self._shuffled(items.ravel(), 0).reshape(items.shape)
            return out
        axis = _axis_of(axis, items.ndim)
        lines = np.moveaxis(items, axis, -1)
        orders = self._orders(lines.shape[-1], lines.shape)
        out[...] = np.moveaxis(np.take_along_axis(lines, orders, -1), -1, axis)
        return out
