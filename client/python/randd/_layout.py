"""Which values a call asks for, by its size, streams and box, and the request that says so."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import EllipsisType
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _catalogue, _foreign, _native
from ._arguments import Axes, Shape, Size, make_request, shape_of, unsigned
from ._arrays import Params, flat, label, numeric, per_value, stream_ids
from ._errors import BoxError, RefusedError
from ._foreign import Memory, on_host
from ._warn import warn

_Index: TypeAlias = slice | SupportsIndex | EllipsisType
Box: TypeAlias = _Index | tuple[_Index, ...] | None
Streams: TypeAlias = int | ArrayLike | None
Shapes: TypeAlias = Mapping[str, Shape]


def _range_of(index: Any, axis: int, length: int) -> tuple[int, int]:
    if isinstance(index, slice):
        start, stop, step = index.indices(length)
        if step != 1:
            raise BoxError(f"a box takes no steps, and axis {axis} has the step {step}")
        return start, max(start, stop)
    if isinstance(index, bool | np.bool_) or not isinstance(index, SupportsIndex) or np.ndim(index):  # type: ignore[arg-type]
        raise TypeError(f"a box takes slices, integers and ..., not {type(index).__name__}")
    at = operator.index(index)
    if not -length <= at < length:
        raise BoxError(f"the box's index {at} is out of bounds for axis {axis} with size {length}")
    return at % length, at % length + 1


def _cut(whole: Shape, box: Box) -> tuple[Axes, Shape]:
    """The box's axes, and the shape that NumPy would give for it."""
    indices: list[Any] = list(box) if isinstance(box, tuple) else [box]
    gaps = [at for at, index in enumerate(indices) if index is ...]
    if len(gaps) > 1:
        raise BoxError("a box can have only one ellipsis")
    if (given := len(indices) - len(gaps)) > len(whole):
        raise BoxError(f"the box has {given} indices, but size is {whole}")
    gap = gaps[0] if gaps else given
    indices[gap : gap + 1] = [slice(None)] * (len(whole) - given)
    axes = [(n, *_range_of(index, axis, n)) for axis, (index, n) in enumerate(zip(indices, whole))]
    kept = [axis for axis, index in zip(axes, indices) if isinstance(index, slice)]
    return tuple(axes), tuple(stop - start for _, start, stop in kept)


def _listed(shapes: Shapes) -> str:
    return " and ".join(f"{name.removesuffix('_')} of shape {own}" for name, own in shapes.items())


def common_shape(shapes: Shapes) -> Shape:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        raise RefusedError(f"cannot broadcast {_listed(shapes)} together") from None


def check_broadcast(shapes: Shapes, shape: Shape, hint: str = "") -> None:
    for name, own in shapes.items():
        if len(own) > len(shape) or any(a not in (1, b) for a, b in zip(own[::-1], shape[::-1])):
            raise RefusedError(
                f"cannot broadcast {_listed({name: own})} to the values' shape, {shape}{hint}"
            )


@contextmanager
def callers_indices(shapes: Shapes, shape: Shape, corner: Shape = ()) -> Iterator[None]:
    """librandd counts the elements of shape, from corner. A refusal should name the caller's."""

    def rename(match: re.Match[str]) -> str:
        own = shapes.get(match[1]) or shapes.get(f"{match[1]}_")
        if own is None:
            return match[0]
        index = np.add(np.unravel_index(int(match[2]), shape), corner or 0)
        return label(match[1], index.tolist(), own)

    try:
        yield
    except RefusedError as error:
        # A GPU reports a bad element late, and then it is not one of this call's.
        if shapes and not str(error).startswith("in an earlier fill"):
            error.args = (re.sub(r"(\w+)\[(\d+)\]", rename, str(error)),)
        raise


class Layout(NamedTuple):
    shape: Shape  # of the result, without a vector's axis
    size: int  # the values of each stream that a generator moves past
    streams: int = 0  # 0: one, or as many as ids
    ids: NDArray[np.uint64] | None = None
    axes: Axes = ()

    @property
    def is_consecutive(self) -> bool:
        return self.streams <= 1 and self.ids is None and not self.axes


class Call:
    """A distribution with its checked parameters."""

    def __init__(self, distribution: str, params: Params) -> None:
        self.distribution, self.params = distribution, params
        self.arrays = per_value(distribution, params)
        self.shapes = {name: array.shape for name, array in self.arrays.items()}

    @property
    def on_gpu(self) -> list[Memory]:
        return [array for array in self.arrays.values() if isinstance(array, Memory)]

    @property
    def epoch(self) -> int | None:
        """A permutation's n. None for other distributions, and for an n that librandd refuses."""
        n = self.params.get("n") if self.distribution == "permutation" else None
        return int(n) if isinstance(n, int | float) and 1 <= n <= 2**63 else None

    def lay_out(
        self, engine: str, size: Size, streams: Streams, box: Box, out_shape: Shape | None = None
    ) -> Layout:
        """With no size, the result's shape is out's, a whole permutation's, or the parameters'."""
        if self.arrays and _catalogue.takes_dims(engine, self.distribution):
            raise RefusedError(
                f"on sobol, {next(iter(self.arrays))} must be a number, not an array: draw "
                "standard points, and then scale or shift them"
            )
        ids, consecutive, hint = None, 0, ""
        axes: Axes = ()
        rows: Shape = ()
        streams = streams if streams is None else on_host(streams)
        if isinstance(streams, list | tuple | range) or (streams is not None and np.ndim(streams)):
            ids = stream_ids("streams", streams)
            rows = ids.shape
        elif streams is not None:
            consecutive = unsigned("streams", streams, minimum=1)
            rows = (consecutive,)
        if size is not None:
            whole = shape_of(size)
        elif self.epoch and (out_shape is None or box is not None):
            whole = (self.epoch,)
        elif box is not None:
            raise RefusedError("a box needs size, the shape of the whole array")
        elif out_shape is not None:
            whole = out_shape[len(rows) :]
        else:
            whole = common_shape(self.shapes)[len(rows) :] if self.shapes else ()
            hint = "; with no size, the parameters' first axis is that of the streams"
        lacks_dims = len(whole) > 1 and self.params.get("dims") is None
        if lacks_dims and _catalogue.takes_dims(engine, self.distribution):
            raise RefusedError(
                f"on sobol, the shape {whole} needs dims: each row would be consecutive points of "
                "one dimension, which are far from independent. For points with "
                f"{whole[-1]} coordinates, give dims={whole[-1]} and leave that axis out of size"
            )
        if lacks_dims and math.prod(whole[1:]) > 1 and re.match("curand-.*sobol", engine):
            warn(
                f"on {engine}, each row of the shape {whole} is consecutive points of one "
                f"dimension, which is not a Sobol set. For points with {whole[-1]} coordinates, "
                f"give draw dims={whole[-1]} and leave that axis out of size"
            )
        row_shape = whole
        if box is not None:
            axes, row_shape = _cut(whole, box)
            hint = "; parameters have the box's shape"
        check_broadcast(self.shapes, rows + row_shape, hint)
        count = unsigned("the number of values", math.prod(whole))
        return Layout(rows + row_shape, count, consecutive, ids, axes)

    def _flatten(self, shape: Shape, out: NDArray[Any] | Memory | None) -> None:
        for name, array in self.arrays.items():
            if isinstance(array, Memory) and isinstance(out, Memory):
                self.arrays[name] = _foreign.flat(array, shape, out)
            else:
                host = numeric(name, on_host(array))
                self.arrays[name] = flat(np.asarray(host), shape, _on_host_only(out))

    def request(
        self,
        dtype: str | None,
        layout: Layout,
        out: NDArray[Any] | Memory | None = None,
        address: tuple[Any, ...] = (),
    ) -> _native.Request:
        """It borrows each array that librandd can read as it is, and that out does not overlap.

        Others are replaced by copies, so a call makes only one such request.
        """
        self._flatten(layout.shape, out)
        ids = layout.ids
        return make_request(
            self.distribution,
            {**self.params, **self.arrays},
            dtype,
            ids=None if ids is None else flat(ids, ids.shape, _on_host_only(out)),
            axes=layout.axes,
            count=layout.size,
            streams=layout.streams,
            address=address,
        )

    def empty_request(self, dtype: str | None, passing: int = 0) -> _native.Request:
        """A request in the same run that makes no values, but may pass over some."""
        arrays = dict.fromkeys(self.arrays, np.empty(0))
        axes = ((passing, 0, 0),) if passing else ()
        params = {**self.params, **arrays}
        return make_request(self.distribution, params, dtype, axes=axes, count=passing)


def _on_host_only(out: NDArray[Any] | Memory | None) -> NDArray[Any] | None:
    return None if isinstance(out, Memory) else out
