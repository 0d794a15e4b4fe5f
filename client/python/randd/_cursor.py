"""A place in a stream, kept by librandd so that it moves as in every other language."""

from __future__ import annotations

import ctypes

from . import _library as c
from ._arguments import text
from ._client import free_with
from ._errors import error_for
from ._library import lib


class Cursor:
    """A randd_cursor, for one thread at a time."""

    def __init__(self, **options: object) -> None:
        given = c.CursorOptions(size=ctypes.sizeof(c.CursorOptions), **options)
        self._handle = lib.randd_cursor_open(None, given)
        if not self._handle:
            raise MemoryError
        free_with(self, lib.randd_cursor_close, self._handle)
        self.moves = 0

    def _check(self, status: int) -> None:
        if status != c.OK:
            raise error_for(status, lib.randd_cursor_message(self._handle))

    def place(self) -> c.Request:
        place = c.Request(size=ctypes.sizeof(c.Request))
        self._check(lib.randd_cursor_place(self._handle, place))
        return place

    def locate(self, what: c.Request) -> c.Request:
        located = c.Request(size=ctypes.sizeof(c.Request))
        self._check(lib.randd_cursor_locate(self._handle, what, located))
        located.borrows_from = what
        return located

    def advance(self, located: c.Request, reply: c.Reply, count: int) -> None:
        self._check(lib.randd_cursor_advance(self._handle, located, reply, count))
        self.moves += 1

    def checkpoint(self) -> str:
        checkpoint = ctypes.c_char_p()
        self._check(lib.randd_checkpoint(self._handle, checkpoint))
        return (checkpoint.value or b"").decode()

    def restore(self, checkpoint: str) -> None:
        self._check(lib.randd_restore(self._handle, text("checkpoint", checkpoint) or b""))
        self.moves += 1
