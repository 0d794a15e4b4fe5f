"""Dask arrays whose values depend on neither chunking nor workers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from numpy.typing import DTypeLike, NDArray

from . import _catalogue
from ._arguments import Shape, Size
from ._arrays import Params, checked, numeric
from ._client import LOCAL, Server, borrow
from ._destination import wanted_dtype
from ._dtypes import numpy_dtype
from ._errors import RefusedError
from ._layout import Call, Layout, Shapes, callers_indices, common_shape
from ._native import MAX_AXES, Request
from ._rng import Generator

__all__ = ["draw"]

_ADDRESS_FIELDS = ("flags", "engine", "seed", "stream", "origin", "offset", "version")


@dataclass(frozen=True)
class _Values:
    """The address of a whole array, whose values are consecutive in C order."""

    distribution: str
    params: Params
    array_shapes: Shapes  # of the other parameters, which come in chunks
    dtype: str
    address: Mapping[str, Any]
    shape: Shape
    server: Server

    def chunk(self, *arrays: NDArray[Any], block_info: Mapping[Any, Any]) -> NDArray[Any]:
        out = np.empty(block_info[None]["chunk-shape"], numpy_dtype(self.dtype))
        bounds = block_info[None]["array-location"]
        axes = tuple((n, int(start), int(stop)) for n, (start, stop) in zip(self.shape, bounds))
        elements = checked(self.distribution, dict(zip(self.array_shapes, arrays)))
        # A chunk is one box, unless it has more axes than a box can have.
        outer = max(0, len(axes) - MAX_AXES)
        layout = Layout(
            out.shape[outer : len(axes)], math.prod(self.shape[outer:]), axes=axes[outer:]
        )
        for index in np.ndindex(out.shape[:outer]):
            corner = tuple(start + at for (_, start, _), at in zip(axes, index + (0,) * MAX_AXES))
            boxes_before = sum(
                corner[i] * math.prod(self.shape[i + 1 : outer]) for i in range(outer)
            )
            own = {name: array[index] for name, array in elements.items()}
            offset = self.address["offset"] + boxes_before * layout.size
            address = tuple({**self.address, "offset": offset}.values())
            call = Call(self.distribution, {**self.params, **own})
            request = call.request(self.dtype, layout, address=address)
            with callers_indices(self.array_shapes, (1,) * outer + layout.shape, corner):
                self._fill(request, out[(*index, ...)])
        return out

    def _fill(self, request: Request, out: NDArray[Any]) -> None:
        try:
            _fill(self.server, request, out)
        except RefusedError as error:
            # Release 1.0.0 made such chunks on its own daemons, which know no box.
            if error.status != "unsupported" or self.array_shapes:
                raise
            _fill(LOCAL, request, out)


def _fill(server: Server, request: Request, out: NDArray[Any]) -> None:
    with borrow(server) as client, client.start(request, out) as transfer:
        transfer.wait()


def _is_lazy(distribution: str, name: str, value: Any) -> bool:
    if not isinstance(value, dask.array.Array) or value.ndim == 0:
        return False
    if math.isnan(value.size):
        raise RefusedError(f"{name} has chunks of unknown size: see compute_chunk_sizes")
    return _catalogue.parameter_type(distribution, name) != "array"


def _check_elements(call: Call, dtype: str, address: Mapping[str, Any]) -> None:
    """Refuses a bad element now, unless the arrays broadcast to more than any of them holds."""
    shape = common_shape(call.shapes)
    if any(array.size == math.prod(shape) for array in call.arrays.values()):
        layout, own = Layout(shape, math.prod(shape)), Call(call.distribution, call.params)
        with callers_indices(call.shapes, shape), borrow(LOCAL) as client:
            client.shape(own.request(dtype, layout, address=tuple(address.values())))


def _in_chunks(array: Any, shape: Shape, cuts: tuple[Shape, ...]) -> Any:
    """Broadcasts chunk by chunk, so that no task holds more than its own part."""
    matched = zip(array.shape, cuts[len(cuts) - array.ndim :])
    own = tuple((1,) if length == 1 else cut for length, cut in matched)
    parts = (
        dask.array.from_array(array, own) if isinstance(array, np.ndarray) else array.rechunk(own)
    )
    return dask.array.broadcast_to(parts, shape, cuts).rechunk(cuts)


def draw(
    generator: Generator,
    distribution: str,
    size: Size = None,
    *,
    chunks: Any = "auto",
    dtype: DTypeLike | None = None,
    **params: Any,
) -> Any:
    """The lazy form of generator.draw: the same values, and the generator moves past them now.

    chunks is as for any Dask array of this size; a vector's axis is never cut. Each worker asks the
    generator's server for its own chunks. A parameter for each value may be a Dask array.
    """
    lazy = {name: value for name, value in params.items() if _is_lazy(distribution, name, value)}
    stand_ins = {name: numeric(name, np.empty(0, array.dtype)) for name, array in lazy.items()}
    given = checked(distribution, {name: params[name] for name in params if name not in lazy})
    # Copies, so that a later change to the caller's arrays cannot change the values.
    given = {name: each.copy() if np.ndim(each) else each for name, each in given.items()}
    call = Call(distribution, given | stand_ins)
    arrays = call.arrays | lazy
    shapes = call.shapes = {name: array.shape for name, array in arrays.items()}
    shape, count, *_ = call.lay_out(generator.engine, size, None, None)
    if chunks == "auto":
        chunks = next((array.chunks for array in lazy.values() if array.shape == shape), chunks)

    with generator._reserve(call, wanted_dtype(dtype), count) as (located, name, value_shape):
        address = {field: getattr(located, field) for field in _ADDRESS_FIELDS}
        if count and not lazy:
            _check_elements(call, name, address)
        value_dtype = np.dtype((numpy_dtype(name), value_shape))
        cuts = dask.array.core.normalize_chunks(chunks, shape, dtype=value_dtype)
        fixed = {key: value for key, value in given.items() if key not in arrays}
        values = _Values(distribution, fixed, shapes, name, address, shape, generator.server)
        parts = [_in_chunks(array, shape, cuts) for array in arrays.values()]
        return dask.array.map_blocks(
            values.chunk,
            *parts,
            name=f"randd-{distribution}-{tokenize(values, cuts, parts)}",
            chunks=cuts + tuple((length,) for length in value_shape),
            dtype=numpy_dtype(name),
            meta=np.empty((0,) * len(shape + value_shape), numpy_dtype(name)),
        )
