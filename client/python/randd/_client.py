"""Connections, which all the generators of a process share."""

from __future__ import annotations

import functools
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Literal

from . import _native
from ._arguments import integer, text, unsigned
from ._errors import RefusedError
from ._reply import TRANSPORTS
from ._reply import Reply as Reply  # pickles from release 1.0.0 look for it here

# A server's spare connections close after one to two such times without use.
_IDLE_SECONDS = 1.0


@dataclass(frozen=True)
class Server:
    """Where to draw, for when an address alone is not enough. None is librandd's default.

    address: a comma list of unix:PATH, HOST:PORT, tls:HOST:PORT and local.
    stripe: spread large draws over all the listed daemons. Timeouts are in seconds.
    threads: how many share a large draw, each with a connection of its own; 0 and 1 start none.
    """

    address: str | None = None
    transport: Literal["auto", "socket", "shm"] = "auto"
    stripe: bool = False
    connect_timeout: float | None = None
    silence_timeout: float | None = None
    failover_timeout: float | None = None
    tls_ca: str | os.PathLike[str] | None = None
    tls_cert: str | os.PathLike[str] | None = None
    tls_key: str | os.PathLike[str] | None = None
    # Pickles from release 1.0.0 lack it, and get this default.
    threads: int = 1

    def __post_init__(self) -> None:
        text("server", self.address)
        if not 0 <= integer("threads", self.threads) <= _native.MAX_THREADS:
            raise RefusedError(
                f"threads must be from 0 to {_native.MAX_THREADS}, not {self.threads}"
            )


LOCAL = Server("local")


def _open(server: Server) -> _native.Client:
    if server.transport not in TRANSPORTS[:3]:
        raise RefusedError(f"transport must be auto, socket or shm, not {server.transport!r}")

    def milliseconds(name: str) -> int:
        if (seconds := getattr(server, name)) is None:
            return 0
        return unsigned(f"{name} in ms", math.ceil(seconds * 1000), minimum=1, bits=32)

    def path(name: str) -> str | None:
        return None if (given := getattr(server, name)) is None else text(name, os.fspath(given))

    return _native.Client(
        server.address,
        TRANSPORTS.index(server.transport),
        _native.STRIPE if server.stripe else 0,
        server.threads,
        *map(milliseconds, ("connect_timeout", "silence_timeout", "failover_timeout")),
        *map(path, ("tls_ca", "tls_cert", "tls_key")),
    )


@functools.lru_cache
def _with_address(server: Server, address: str) -> Server:
    return replace(server, address=address)


def _resolved(server: Server) -> Server:
    address = server.address is None and os.environ.get("RANDD_SERVER")
    return _with_address(server, address) if address else server


@functools.lru_cache
def _is_local(server: Server) -> bool:
    return _open(server).keeps_small_fills_local()


def keeps_small_draws_local(server: Server) -> bool:
    try:
        return _is_local(_resolved(server))
    except (TypeError, ValueError, OverflowError):
        return False  # the first draw reports it


# With the time at which each came back, the latest last.
_idle: dict[Server, list[tuple[float, _native.Client]]] = {}
_closer: threading.Thread | None = None


def _has_spares() -> bool:
    return any(len(idle) > 1 for idle in list(_idle.values()))


def _close_spares() -> None:
    """Leaves each server's latest client."""
    global _closer
    while _has_spares():
        time.sleep(_IDLE_SECONDS)
        for idle in list(_idle.values()):
            limit = time.monotonic() - _IDLE_SECONDS
            del idle[: sum(since < limit for since, _ in idle[:-1])]
    _closer = None
    if _has_spares():  # one came back just now, and found this thread alive
        _start_closer()


def _start_closer() -> None:
    global _closer
    if _closer is None or not _closer.is_alive():
        _closer = closer = threading.Thread(target=_close_spares, name="randd idle", daemon=True)
        with suppress(RuntimeError):  # Python is exiting
            closer.start()


@contextmanager
def borrow(server: Server) -> Iterator[_native.Client]:
    """Lends a client to this thread alone. It takes no lock, which a fork could leave held."""
    server = _resolved(server)
    idle = _idle.setdefault(server, [])
    try:
        _, client = idle.pop()
    except IndexError:
        client = _open(server)
    try:
        yield client
    finally:
        # Ctrl-C can leave a transfer open in a traceback, to be closed on any thread.
        if not client.transfers:
            idle.append((time.monotonic(), client))
            if len(idle) > 1:
                _start_closer()
