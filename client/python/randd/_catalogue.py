"""What the binding needs to know of engines and distributions, as librandd describes them."""

import ctypes
import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _library as c
from ._client import Client, Server
from ._library import lib


def _until_null(array: Any) -> Iterator[Any]:
    return itertools.takewhile(bool, (array[index] for index in itertools.count()))


class _Catalogue(NamedTuple):
    unseeded: set[bytes]
    vectors: set[tuple[bytes, bytes]]  # each distribution, with each of its engines
    parameter_types: dict[tuple[str, str], str]


@functools.cache
def _describe() -> _Catalogue:
    client = Client(Server("local"))
    info = ctypes.POINTER(c.ServerInfo)()
    client.check(lib.randd_describe(client.handle, info))
    engines = [entry.contents for entry in _until_null(info.contents.engines)]
    distributions = [entry.contents for entry in _until_null(info.contents.distributions)]
    return _Catalogue(
        {engine.name for engine in engines if not engine.seeded},
        {
            (d.name, engine)
            for d in distributions
            if d.is_vector
            for engine in _until_null(d.engines)
        },
        {
            (d.name.decode(), parameter.contents.name.decode()): parameter.contents.type.decode()
            for d in distributions
            for parameter in _until_null(d.parameters)
        },
    )


def is_seeded(engine: bytes | None) -> bool:
    return engine not in _describe().unseeded


def parameter_type(distribution: str, name: str) -> str | None:
    """real, integer, word or array. None for what librandd will refuse."""
    return _describe().parameter_types.get((distribution, name.removesuffix("_")))


def value_shape(request: c.Request, reply: c.Reply) -> tuple[int, ...]:
    """A vector keeps its axis even when it has one element."""
    is_vector = reply.dims > 1 or (request.distribution, request.engine) in _describe().vectors
    return (reply.dims,) if is_vector else ()
