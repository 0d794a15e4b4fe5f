"""A position in a stream. librandd keeps it, so that it advances alike in every language."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any

from . import _library as c
from ._arguments import text
from ._client import free_with
from ._errors import RefusedError, error_for
from ._library import lib

# librandd's single-value calls, with their parameters and the defaults of those.
_NEXT: dict[tuple[str, str], tuple[Any, dict[str, int | None]]] = {
    ("uniform", "f64"): (lib.randd_next_uniform, {"low": 0, "high": 1}),
    ("normal", "f64"): (lib.randd_next_normal, {"mean": 0, "stddev": 1}),
    ("exponential", "f64"): (lib.randd_next_exponential, {"scale": 1}),
    ("gamma", "f64"): (lib.randd_next_gamma, {"shape": None, "scale": 1}),
    ("integers", "i64"): (lib.randd_next_integer, {"low": 0, "high": None}),
    ("poisson", "i64"): (lib.randd_next_poisson, {"lambda_": None}),
}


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

    def state(self) -> c.Request:
        state = c.Request(size=ctypes.sizeof(c.Request))
        self._check(lib.randd_cursor_place(self._handle, state))
        return state

    def locate(self, what: c.Request) -> c.Request:
        located = c.Request(size=ctypes.sizeof(c.Request))
        self._check(lib.randd_cursor_locate(self._handle, what, located))
        located.borrows_from = what
        return located

    def advance(self, located: c.Request, reply: c.Reply, count: int) -> None:
        self._check(lib.randd_cursor_advance(self._handle, located, reply, count))
        self.moves += 1

    def next(self, distribution: str, dtype: str, params: Mapping[str, Any]) -> int | float | None:
        """One value, made in-process. None if no single-value call takes these parameters."""
        function, defaults = _NEXT.get((distribution, dtype), (None, {}))
        given = defaults | {name: value for name, value in params.items() if value is not None}
        if function is None or len(given) != len(defaults):
            return None
        for value in given.values():
            is_real = type(value) is float and distribution != "integers"
            if not (is_real or (type(value) is int and abs(value) <= 2**53)):
                return None
        result = ctypes.c_double() if dtype == "f64" else ctypes.c_int64()
        self._check(function(self._handle, *given.values(), result))
        self.moves += 1
        return result.value

    def seek(self, what: c.Request | None, origin: int, offset: int) -> None:
        self._check(lib.randd_cursor_seek(self._handle, what, origin, offset))
        self.moves += 1

    def get_rng(self) -> bytearray:
        rng = (ctypes.c_uint64 * (c.RNG_BYTES // 8))()
        self._check(lib.randd_cursor_get_rng(self._handle, rng))
        return bytearray(rng)

    def set_rng(self, rng: bytes) -> None:
        if len(rng) != c.RNG_BYTES:
            raise RefusedError(f"a randd_rng has {c.RNG_BYTES} bytes, and this has {len(rng)}")
        self._check(lib.randd_cursor_set_rng(self._handle, rng))
        self.moves += 1

    def checkpoint(self) -> str:
        checkpoint = ctypes.c_char_p()
        self._check(lib.randd_checkpoint(self._handle, checkpoint))
        return (checkpoint.value or b"").decode()

    def restore(self, checkpoint: str) -> None:
        self._check(lib.randd_restore(self._handle, text("checkpoint", checkpoint) or b""))
        self.moves += 1
