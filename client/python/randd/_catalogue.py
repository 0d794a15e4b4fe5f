"""What the binding needs to know of engines and distributions, as librandd describes them."""

import ctypes
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from . import _library as c
from ._client import Client, Server
from ._library import lib


def _until_null(array: Any) -> Iterator[Any]:
    return itertools.takewhile(bool, (array[index] for index in itertools.count()))


@functools.cache
def _describe() -> tuple[set[bytes], set[tuple[bytes, bytes]]]:
    client = Client(Server("local"))
    info = ctypes.POINTER(c.ServerInfo)()
    client.check(lib.randd_describe(client.handle, info))
    engines = [entry.contents for entry in _until_null(info.contents.engines)]
    distributions = [entry.contents for entry in _until_null(info.contents.distributions)]
    return (
        {engine.name for engine in engines if not engine.seeded},
        {
            (d.name, engine)
            for d in distributions
            if d.is_vector
            for engine in _until_null(d.engines)
        },
    )


def is_seeded(engine: bytes | None) -> bool:
    return engine not in _describe()[0]


def value_shape(request: c.Request, reply: c.Reply) -> tuple[int, ...]:
    """A vector keeps its axis even when it has one element."""
    is_vector = reply.dims > 1 or (request.distribution, request.engine) in _describe()[1]
    return (reply.dims,) if is_vector else ()
