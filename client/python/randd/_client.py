"""Connections, which all the generators of a process share, and transfers on them."""

from __future__ import annotations

import ctypes
import functools
import math
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

from numpy.typing import NDArray

from . import _library as c
from ._arguments import integer, text, unsigned
from ._errors import RefusedError, error_for
from ._library import lib

# Python handles Ctrl-C between waits.
_WAIT_MS = 50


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
        if not 0 <= integer("threads", self.threads) <= c.MAX_THREADS:
            raise RefusedError(f"threads must be from 0 to {c.MAX_THREADS}, not {self.threads}")


@dataclass(frozen=True)
class Reply:
    """How a draw was served. fell_back: in-process, because no listed daemon could be reached."""

    server: str
    backend: str
    transport: str
    portable: bool
    curand_version: int
    failovers: int
    fell_back: bool


def read_reply(reply: c.Reply) -> Reply:
    return Reply(
        server=reply.server.decode(errors="replace"),
        backend=reply.backend.decode(),
        transport=c.TRANSPORTS[reply.transport],
        portable=bool(reply.portable),
        curand_version=reply.curand_version,
        failovers=reply.failovers,
        fell_back=bool(reply.fell_back),
    )


def _options(server: Server) -> c.Options:
    if server.transport not in c.TRANSPORTS[:3]:
        raise RefusedError(f"transport must be auto, socket or shm, not {server.transport!r}")
    options = c.Options(
        size=ctypes.sizeof(c.Options),
        transport=c.TRANSPORTS.index(server.transport),
        flags=c.STRIPE if server.stripe else 0,
        threads=server.threads,
    )
    for name in ("connect_timeout", "silence_timeout", "failover_timeout"):
        if (seconds := getattr(server, name)) is not None:
            milliseconds = unsigned(f"{name} in ms", math.ceil(seconds * 1000), minimum=1, bits=32)
            setattr(options, f"{name}_ms", milliseconds)
    for name in ("tls_ca", "tls_cert", "tls_key"):
        if (path := getattr(server, name)) is not None:
            setattr(options, name, text(name, os.fspath(path)))
    return options


def free_with(owner: object, free: Callable[..., object], *arguments: object) -> Callable[[], Any]:
    """Frees when owner is collected or the result is called. Not at exit: threads may still run."""
    finalizer = weakref.finalize(owner, free, *arguments)
    finalizer.atexit = False
    return finalizer


class Client:
    """A randd_client, for one thread at a time."""

    def __init__(self, server: Server) -> None:
        self.handle = lib.randd_open(text("server", server.address), _options(server))
        if not self.handle:
            raise MemoryError
        free_with(self, lib.randd_close, self.handle)

    def check(self, status: int) -> int:
        if status > c.END:
            raise error_for(status, lib.randd_message(self.handle))
        return status

    def shape(self, request: c.Request) -> c.Reply:
        """Valid until the client's next call."""
        reply = ctypes.POINTER(c.Reply)()
        self.check(lib.randd_shape(self.handle, request, reply))
        return reply.contents


def _close_transfer(handle: ctypes.c_void_p, *_in_use: object) -> None:
    lib.randd_transfer_close(handle)


class Transfer:
    """A randd_transfer, for a `with` block: a fill of out, or else a read."""

    def __init__(self, client: Client, request: c.Request, out: NDArray[Any] | None = None) -> None:
        self._client, self._handle = client, ctypes.c_void_p()
        # If Ctrl-C comes before __enter__, this still closes the transfer before its arrays go.
        self._close = free_with(self, _close_transfer, self._handle, client, request, out)
        if out is None:
            status = lib.randd_start_read(client.handle, request, self._handle)
        else:
            memory = (out.ctypes.data, out.nbytes)
            status = lib.randd_start_fill(client.handle, request, *memory, self._handle)
        client.check(status)

    def __enter__(self) -> Transfer:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def reply(self) -> c.Reply:
        reply: c.Reply = lib.randd_transfer_reply(self._handle).contents
        return reply

    def wait(self) -> None:
        while self._client.check(lib.randd_wait(self._handle, _WAIT_MS)) == c.AGAIN:
            pass

    def next_block(self) -> c.Block | None:
        block = ctypes.POINTER(c.Block)()
        status = c.AGAIN
        while status == c.AGAIN:
            status = self._client.check(lib.randd_next_block(self._handle, _WAIT_MS, block))
        return None if status == c.END else block.contents


_idle: dict[Server, list[Client]] = {}


@functools.lru_cache
def _with_address(server: Server, address: str) -> Server:
    return replace(server, address=address)


@contextmanager
def borrow(server: Server) -> Iterator[Client]:
    """Lends a client to this thread alone. It takes no lock, which a fork could leave held."""
    if server.address is None and (address := os.environ.get("RANDD_SERVER")):
        server = _with_address(server, address)
    idle = _idle.setdefault(server, [])
    try:
        client = idle.pop()
    except IndexError:
        client = Client(server)
    # After an exception the client is dropped: a transfer that it interrupted may still be open.
    yield client
    idle.append(client)
