"""Dask arrays whose values depend on neither chunking nor workers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from ._arguments import DTYPES, Shape, Size, dtype_name, make_request, shape_of, unsigned
from ._client import Server, Transfer, borrow
from ._generator import Generator

__all__ = ["draw"]

# To draw and drop this many elements costs about as much as one more request.
_REQUEST_ELEMENTS = 1 << 14
_MAX_SCRATCH_ELEMENTS = 1 << 22
_ADDRESS_FIELDS = ("engine", "seed", "stream", "origin", "version")


@dataclass(frozen=True)
class _Values:
    """The address of a whole array, whose values are consecutive in C order."""

    distribution: str
    params: Mapping[str, Any]
    dtype: str
    address: Mapping[str, Any]
    offset: int
    shape: Shape
    value_shape: Shape
    server: Server

    def chunk(self, block_info: Mapping[Any, Any]) -> NDArray[Any]:
        bounds = block_info[None]["array-location"][: len(self.shape)]
        strides = tuple(math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape)))
        out = np.empty(block_info[None]["chunk-shape"], DTYPES[self.dtype])
        if out.size:
            first = sum(int(start) * stride for (start, _), stride in zip(bounds, strides))
            self._fill_box(out, first, strides)
        return out

    def _fill_box(self, out: NDArray[Any], first: int, strides: Shape) -> None:
        """Draws the whole span of the box if little of it is wasted, and else splits the box."""
        extents, dims = out.shape[: len(strides)], math.prod(self.value_shape)
        span = 1 + sum((extent - 1) * stride for extent, stride in zip(extents, strides))
        if span * dims == out.size:
            self._fill_run(out, first, span)
            return
        axis = next(axis for axis, extent in enumerate(extents) if extent > 1)
        runs = math.prod(extents[:-1])
        if span * dims <= min(out.size + runs * _REQUEST_ELEMENTS, _MAX_SCRATCH_ELEMENTS):
            scratch = np.empty((span, *self.value_shape), out.dtype)
            self._fill_run(scratch, first, span)
            steps = tuple(stride * scratch.strides[0] for stride in strides)
            out[...] = as_strided(scratch, out.shape, steps + scratch.strides[1:])
            return
        half = extents[axis] // 2
        front, back = np.split(out, [half], axis)
        self._fill_box(front, first, strides)
        self._fill_box(back, first + half * strides[axis], strides)

    def _fill_run(self, out: NDArray[Any], first: int, count: int) -> None:
        fields = {"offset": self.offset + first, "count": count, **self.address}
        request = make_request(self.distribution, self.params, self.dtype, **fields)
        with borrow(self.server) as client, Transfer(client, request, out) as transfer:
            transfer.wait()


def draw(
    generator: Generator,
    distribution: str,
    size: Size,
    *,
    chunks: Any = "auto",
    dtype: DTypeLike | None = None,
    **params: Any,
) -> Any:
    """The lazy form of generator.draw: the same values, and the generator moves past them now.

    chunks is as for any Dask array of this size; a vector's axis is never cut. Each worker asks the
    generator's server for its own chunks.
    """
    shape = shape_of(size)
    # Copies, so that a later change to the caller's arrays cannot change the values.
    params = {name: np.array(value) if np.ndim(value) else value for name, value in params.items()}
    count = unsigned("the number of values", math.prod(shape))
    what = make_request(
        distribution, params, None if dtype is None else dtype_name(dtype), count=count
    )
    with generator._reserve(what) as (located, name, value_shape):
        value_dtype = np.dtype((DTYPES[name], value_shape))
        cuts = dask.array.core.normalize_chunks(chunks, shape, dtype=value_dtype)
        address = {field: getattr(located, field) for field in _ADDRESS_FIELDS}
        offset, server = located.offset, generator.server
        values = _Values(distribution, params, name, address, offset, shape, value_shape, server)
        return dask.array.map_blocks(
            values.chunk,
            name=f"randd-{distribution}-{tokenize(values, cuts)}",
            chunks=cuts + tuple((length,) for length in value_shape),
            dtype=DTYPES[name],
            meta=np.empty((0,) * len(shape + value_shape), DTYPES[name]),
        )
