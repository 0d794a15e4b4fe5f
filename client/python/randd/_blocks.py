"""Reads a request block by block, and moves a cursor along with it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _catalogue, _native
from ._arguments import Size, unsigned
from ._client import Server, borrow
from ._dtypes import numpy_dtype
from ._layout import Box, Call, Layout, Streams, callers_indices
from ._memory import Lease, view


def read_blocks(
    cursor: _native.Cursor,
    server: Server,
    call: Call,
    dtype: str | None,
    count: Size,
    streams: Streams,
    box: Box,
) -> Iterator[NDArray[Any]]:
    count = call.epoch if count is None else count
    if call.arrays or streams is not None or box is not None or np.ndim(count):  # type: ignore[arg-type]
        layout, flags = call.lay_out(cursor.engine, count, streams, box), 0
    elif count is None:
        layout, flags = Layout((), 0), _native.ENDLESS
    else:  # it may be longer than an axis can be
        layout, flags = Layout((), unsigned("count", count)), 0
    what = call.request(dtype, layout, address=(flags,))
    if dtype is not None:
        numpy_dtype(dtype)  # fails now, and not after the first block has moved the generator

    def take_block(moves: int, passed: int) -> tuple[NDArray[Any] | None, int]:
        with cursor:
            if cursor.moves != moves:
                raise RuntimeError("the generator moved while its blocks were being read")
            cursor.locate(None)  # so that no signal handler moves it during the wait
            block, end = transfer.next_block(), layout.size
            cursor.served = served = transfer.served
            if block is not None and layout.is_consecutive:
                end = block[2] + block[1]
            if end > passed:
                cursor.advance(located, served, end)
        if block is None:
            return None, end
        shape = (block[1], *_catalogue.value_shape(located, served))
        return view(block[0], shape, numpy_dtype(served.dtype), lease, writable=False), end

    with callers_indices(call.shapes, layout.shape):
        with ExitStack() as stack, cursor:
            located, moves = cursor.locate(what), cursor.moves
            transfer = stack.enter_context(stack.enter_context(borrow(server)).start(located, None))
            # Each view holds the lease, so that even a stale view points to mapped memory.
            lease = Lease(stack.pop_all().close)
        passed = 0
        while True:
            values, end = cursor[take_block, (moves, passed), {}]
            if values is None:
                return
            moves, passed = moves + (end > passed), end
            yield values
